//! What stays behind when the cluster's folder or Flux Operator is no longer generated.

use crate::api::flux::{CREATE_ONLY, NAMESPACE, has_marker};
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::meta::Spec;
use crate::diagnostic::Diagnostic;
use crate::layout::Role;
use crate::package::Stored;
use crate::sections::section::Removal;

pub fn notes(removal: &Removal<'_>) -> Vec<Diagnostic> {
    if !removal.plan.has_root() {
        return Vec::new();
    }
    let removed = removal.difference.removed.iter();
    let mut notes = Vec::from_iter(removed.filter_map(|old| abandoned_operator(old, removal)));
    notes.extend(emptied_folder(removal));
    notes
}

/// The user's folder may be the very one that was generated until now.
fn emptied_folder(
    Removal { plan, cluster, package, difference }: &Removal<'_>,
) -> Option<Diagnostic> {
    let folder = cluster.layout.in_package(&format!("/{}", plan.root_folder.as_ref()?.path));
    let was_generated = difference.removed.iter().any(|old| old.id.role() == Role::ClusterObject);
    if !was_generated
        || folder != cluster.layout.cluster_folder()
        || package.has_user_files_below(&folder)
    {
        return None;
    }
    Some(Diagnostic::note(format!(
        "{} keeps syncing {folder}, which is no longer generated. Flux fails on a missing folder, so put your manifests there.",
        cluster.name
    )))
}

fn abandoned_operator(old: &Stored, removal: &Removal<'_>) -> Option<Diagnostic> {
    // One that was only created has been the cluster's own all along.
    if !FluxInstanceSpec::describes(&old.identity)
        || has_marker(&old.object, CREATE_ONLY)
        || removal.difference.current.contains(&old.identity)
    {
        return None;
    }
    let pause = format!(
        "kubectl -n {NAMESPACE} annotate fluxinstance {} {}",
        old.identity.name,
        flux_operator::PAUSE
    );
    Some(Diagnostic::note(format!(
        "Flux Operator stays on {} and keeps applying Flux, and deleting its FluxInstance uninstalls Flux. Run `{pause}` there before you commit.",
        removal.cluster.name
    )))
}
