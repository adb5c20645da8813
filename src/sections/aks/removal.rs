//! What stays in Azure and on the hub when a configuration or the whole section is removed.

use super::inventory::is_detached;
use crate::api::azure::{DETACH_ON_DELETE, ExtensionSpec, FluxConfigurationSpec};
use crate::api::meta::Spec;
use crate::diagnostic::{Diagnostic, shell_word};
use crate::package::Stored;
use crate::sections::section::Removal;
use crate::yaml::Node;

pub fn notes(
    is_enabled: bool,
    Removal { cluster, difference, .. }: &Removal<'_>,
) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    for (old, new) in &difference.replaced {
        if ExtensionSpec::describes(&old.identity) {
            notes.extend(renamed_extension(&old.object, new));
        }
    }
    for old in &difference.removed {
        if !FluxConfigurationSpec::describes(&old.identity)
            && !ExtensionSpec::describes(&old.identity)
        {
            continue;
        }
        // A step that stays in its namespace prunes its old object. Any other is orphaned.
        if !is_enabled || old.identity.namespace != cluster.hub.namespace {
            notes.push(left_on_hub(old));
        } else if is_detached(&old.object) {
            notes.push(left_in_azure(&old.object));
        }
    }
    notes
}

fn renamed_extension(old: &Node, new: &Node) -> Option<Diagnostic> {
    let name = old["spec"]["azureName"].text();
    if name == new["spec"]["azureName"].text() {
        return None;
    }
    Some(Diagnostic::note(format!(
        "The extension is renamed, which Azure Service Operator refuses once it has created it. If the cluster is up, set `aks.extensionName` to `{name}`."
    )))
}

fn left_in_azure(configuration: &Node) -> Diagnostic {
    let name = shell_word(configuration["spec"]["azureName"].text());
    let delete = format!(
        "az k8s-configuration flux delete --name {name} --cluster-type managedClusters -g GROUP -c CLUSTER"
    );
    Diagnostic::note(format!(
        "The configuration {name} stays in Azure, and keeps syncing next to the new one. `{delete}` deletes it, together with the workloads of each Kustomization that prunes."
    ))
}

fn left_on_hub(Stored { identity, object, .. }: &Stored) -> Diagnostic {
    let kubectl = format!("kubectl -n {}", identity.namespace);
    let resource = format!("{}.{} {}", identity.kind.to_lowercase(), identity.group, identity.name);
    let mut command = format!("{kubectl} delete {resource}");
    if !is_detached(object) {
        let (key, value) = DETACH_ON_DELETE;
        command = format!("{kubectl} annotate --overwrite {resource} {key}={value} && {command}");
    }
    Diagnostic::note(format!(
        "{identity} stays on the hub, and keeps managing its Azure resource. To remove it and keep that resource, run `{command}` once the hub has applied this change."
    ))
}
