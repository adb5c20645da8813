//! What Azure does when a Kustomization, a configuration or the whole section is removed.

use crate::api::azure::{DETACH_ON_DELETE, ExtensionSpec, FluxConfigurationSpec};
use crate::api::meta::Spec;
use crate::diagnostic::{Diagnostic, list_of, shell_word};
use crate::krm::annotation;
use crate::package::Stored;
use crate::sections::section::Removal;
use crate::yaml::Node;

pub fn notices(
    is_enabled: bool,
    Removal { cluster, difference, .. }: &Removal<'_>,
) -> Vec<Diagnostic> {
    let is_configuration = |item: &Stored| FluxConfigurationSpec::describes(&item.identity);
    let replaced = difference.replaced.iter().filter(|(old, _)| is_configuration(old));
    let mut notices: Vec<Diagnostic> = replaced
        .filter_map(|(old, new)| {
            deleted_workloads(&old.object, new, &cluster.name, "first commit `prune: false`")
        })
        .collect();
    let renamed =
        difference.replaced.iter().filter(|(old, _)| ExtensionSpec::describes(&old.identity));
    notices.extend(renamed.filter_map(|(old, new)| renamed_extension(&old.object, new)));
    let removed = difference
        .removed
        .iter()
        .filter(|item| is_configuration(item) || ExtensionSpec::describes(&item.identity));
    for item in removed {
        let object = &item.object;
        // A step that stays in its namespace prunes its old object. Any other is orphaned.
        notices.extend(match is_enabled && item.identity.namespace == cluster.hub.namespace {
            true if is_detached(object) => Some(left_in_azure(object)),
            true => deleted_workloads(
                object,
                &Node::Null,
                &cluster.name,
                "first commit a render without the rename, which detaches the Azure resource",
            ),
            false => Some(left_on_hub(item, object)),
        });
    }
    notices
}

fn is_detached(object: &Node) -> bool {
    annotation::get(object, DETACH_ON_DELETE.0) == Some(DETACH_ON_DELETE.1)
}

fn deleted_workloads(old: &Node, new: &Node, cluster: &str, remedy: &str) -> Option<Diagnostic> {
    let removed = old["spec"]["kustomizations"].entries().iter().filter(|(name, entry)| {
        entry["prune"].text() == "true" && new["spec"]["kustomizations"][name].is_null()
    });
    let names: Vec<&str> = removed.map(|(name, _)| name.as_ref()).collect();
    (!names.is_empty()).then(|| {
        let cause = format!("the workloads of {} will be deleted from {cluster}", list_of(&names));
        Diagnostic::warning(cause, format!("to keep them, {remedy}")).at("aks.kustomizations")
    })
}

fn renamed_extension(old: &Node, new: &Node) -> Option<Diagnostic> {
    let name = old["spec"]["azureName"].text();
    (name != new["spec"]["azureName"].text()).then(|| {
        let cause = "Azure Service Operator refuses to rename an extension that it has created";
        Diagnostic::warning(cause, format!("if the cluster is up, set this field to `{name}`"))
            .at("aks.extensionName")
    })
}

fn left_in_azure(configuration: &Node) -> Diagnostic {
    let name = shell_word(configuration["spec"]["azureName"].text());
    let delete = format!(
        "az k8s-configuration flux delete --name {name} --cluster-type managedClusters -g GROUP -c CLUSTER"
    );
    Diagnostic::warning(
        format!("the configuration {name} stays in Azure, and keeps syncing next to the new one"),
        format!(
            "`{delete}` deletes it, together with the workloads of each Kustomization that prunes"
        ),
    )
    .at("aks.name")
}

fn left_on_hub(item: &Stored, object: &Node) -> Diagnostic {
    let identity = &item.identity;
    let (kubectl, resource) = (
        format!("kubectl -n {}", identity.namespace),
        format!("{}.{} {}", identity.kind.to_lowercase(), identity.group, identity.name),
    );
    let (key, value) = DETACH_ON_DELETE;
    let detach = match is_detached(object) {
        true => String::new(),
        false => format!("{kubectl} annotate --overwrite {resource} {key}={value} && "),
    };
    Diagnostic::warning(
        format!("{identity} stays on the hub, and keeps managing its Azure resource"),
        format!(
            "to remove it and keep that resource, run `{detach}{kubectl} delete {resource}` once the hub has applied this change"
        ),
    )
}
