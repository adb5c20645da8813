//! What removing, moving or repointing one of the cluster's Kustomizations does to its workloads.

use super::config::Flux;
use crate::api::flux::{
    CREATE_ONLY, KustomizationSpec, NAMESPACE, deletion_prunes, has_marker, is_flux_group,
};
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::meta::Spec;
use crate::diagnostic::Diagnostic;
use crate::layout::{Part, Role};
use crate::package::Stored;
use crate::sections::section::Removal;
use crate::yaml::Node;

const KEEP_WORKLOADS: &str = "to keep them, first commit `prune: false` on its entry";

pub fn notices(section: Option<&Flux>, removal: &Removal<'_>) -> Vec<Diagnostic> {
    let Removal { cluster, difference, package } = removal;
    let mut removed = difference
        .removed
        .iter()
        .filter(|old| KustomizationSpec::describes(&old.identity) && is_on_cluster(old));
    let Some(section) = section else {
        let is_at_risk =
            removed.any(|old| Part::Cluster.includes(&old.id) && deletion_prunes(&old.object));
        return Vec::from_iter(is_at_risk.then(|| folder_remains(removal)).flatten());
    };
    let mut notices: Vec<Diagnostic> = removed
        .filter_map(|old| match difference.current.contains(&old.identity) {
            _ if old.id.is_in_sync_step() && !cluster.layout.has_hub() => None,
            true => moved(old, &cluster.name),
            false => Some(pruned(old, &cluster.name)),
        })
        .collect();
    let is_root = |(old, _): &&(Stored, Node)| {
        old.id.is_in_sync_step()
            && is_flux_group(&old.identity.group)
            && old.identity.name == cluster.layout.root()
    };
    // A generated folder has the same objects wherever it is.
    let stays_generated = || {
        let mut ids = package.generated_for(&cluster.name).filter_map(|(_, item)| item.id());
        section.user_folder(&cluster.layout).is_none()
            && ids.any(|id| id.role() == Role::ClusterObject)
    };
    let changes = difference.replaced.iter().filter(is_root).filter(|_| !stays_generated());
    notices.extend(changes.filter_map(|(old, new)| repointed(&old.object, new, &cluster.name)));
    let is_member = |(old, _): &&(Stored, Node)| {
        KustomizationSpec::describes(&old.identity)
            && is_on_cluster(old)
            && old.identity.name != cluster.layout.root()
    };
    notices.extend(
        difference
            .replaced
            .iter()
            .filter(is_member)
            .filter_map(|(old, new)| changed(old, new))
            .map(|found| found.about(&cluster.name)),
    );
    notices.extend(emptied_folder(section, removal));
    notices.extend(difference.removed.iter().filter_map(|old| abandoned_operator(old, removal)));
    notices
}

/// The user's folder may be the very one that was generated until now.
fn emptied_folder(
    section: &Flux,
    Removal { cluster, package, difference }: &Removal<'_>,
) -> Option<Diagnostic> {
    let folder = cluster.layout.in_package(&section.user_folder(&cluster.layout)?);
    let was_generated = difference.removed.iter().any(|old| old.id.role() == Role::ClusterObject);
    (was_generated && folder == cluster.layout.cluster_folder() && !package.has_user_files_below(&folder)).then(|| {
        let cause = format!("{} keeps syncing {folder}, which is no longer generated, and Flux fails on a missing folder", cluster.name);
        Diagnostic::warning(cause, "put your manifests there")
    })
}

fn is_on_cluster(old: &Stored) -> bool {
    Part::Cluster.includes(&old.id) || old.id.is_in_sync_step()
}

fn changed(Stored { identity, object, .. }: &Stored, new: &Node) -> Option<Diagnostic> {
    let (old, new) = (&object["spec"], &new["spec"]);
    if !old["postBuild"].is_null() && new["postBuild"].is_null() {
        let cause = format!(
            "{identity} no longer fills in variables, so each `${{NAME}}` in its manifests is applied as it is"
        );
        return Some(Diagnostic::warning(
            cause,
            "check that none is left, or set `substitute` again",
        ));
    }
    let fields =
        [("path", "path"), ("sourceRef", "source"), ("targetNamespace", "targetNamespace")];
    let (_, key) = fields.into_iter().find(|(key, _)| old[key] != new[key])?;
    // A default profile's path follows `fleet.path`, and its files move with the package.
    (new["prune"].text() == "true" && new["deletionPolicy"].is_null()).then(|| {
        let cause = format!(
            "the `{key}` of {identity} changes, so Flux prunes whatever is only in the old one"
        );
        Diagnostic::warning(cause, "`bootstrap-cluster diff` says what that is")
    })
}

fn abandoned_operator(old: &Stored, removal: &Removal<'_>) -> Option<Diagnostic> {
    (FluxInstanceSpec::describes(&old.identity) && !removal.difference.current.contains(&old.identity)).then(|| {
        let cause = format!("Flux Operator stays on {} and keeps applying Flux, and deleting its FluxInstance uninstalls Flux", removal.cluster.name);
        let pause = format!("kubectl -n {NAMESPACE} annotate fluxinstance {} {}", old.identity.name, flux_operator::PAUSE);
        Diagnostic::warning(cause, format!("run `{pause}` there before you commit"))
    })
}

fn pruned(Stored { identity, object, .. }: &Stored, cluster: &str) -> Diagnostic {
    let subject = format!("{identity} is removed");
    let warning = match deletion_prunes(object) {
        true => Diagnostic::warning(
            format!(
                "{subject}, so its workloads from {} will be deleted",
                object["spec"]["path"].text()
            ),
            KEEP_WORKLOADS,
        ),
        false => Diagnostic::warning(
            format!("{subject}, and its objects stay"),
            "delete by hand what you no longer need",
        ),
    };
    warning.about(cluster)
}

/// The old owner may prune it before the new one has taken it over.
fn moved(Stored { identity, object, .. }: &Stored, cluster: &str) -> Option<Diagnostic> {
    deletion_prunes(object).then(|| {
        let cause = format!(
            "{identity} moves between the root Kustomization of {cluster} and the hub, so its workloads from {} may be deleted and created again",
            object["spec"]["path"].text()
        );
        Diagnostic::warning(cause, KEEP_WORKLOADS)
    })
}

/// `old` and `new` are the root source or the root Kustomization.
fn repointed(old: &Node, new: &Node, cluster: &str) -> Option<Diagnostic> {
    let places = ["path", "url"].map(|key| (old["spec"][key].text(), new["spec"][key].text()));
    let (from, to) = places.into_iter().find(|(from, to)| from != to)?;
    let warning = match has_marker(new, CREATE_ONLY) {
        true if !has_marker(old, CREATE_ONLY) => Diagnostic::error(
            format!(
                "the hub would stop updating the root before it has moved {cluster} from {from} to {to}"
            ),
            "make this change with `flux.owner: hub`, and set `cluster` in a later commit",
        ),
        true => Diagnostic::warning(
            format!(
                "the root Kustomization is only created, so a running {cluster} keeps syncing {from}"
            ),
            "change it in that folder too",
        ),
        false => Diagnostic::warning(
            format!(
                "{cluster} now syncs {to} in place of {from}, so the workloads that only {from} has will be deleted"
            ),
            format!("to keep them, first commit them to {to}"),
        ),
    };
    Some(if new["spec"]["url"].is_null() { warning.at("flux.sync") } else { warning })
}

/// The root Kustomization fails if its folder is missing, but prunes if any file keeps it in Git.
fn folder_remains(Removal { cluster, package, .. }: &Removal<'_>) -> Option<Diagnostic> {
    let folder = cluster.layout.cluster_folder();
    let items =
        package.below(&folder).filter(|item| !item.is_generated()).map(|item| item.path.as_str());
    let unread = package.unread_below(&folder);
    let file = items.chain(unread).min()?;
    let error = Diagnostic::error(
        format!(
            "this file would keep {folder} in Git, so the cluster would prune its Kustomizations and their workloads"
        ),
        "move it out of that folder in the same commit",
    );
    Some(error.at(if cluster.is_absent() { "cluster.state" } else { "flux" }).in_file(file))
}
