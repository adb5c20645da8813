//! What an Azure Flux configuration syncs.

use crate::api::azure::{DETACH_ON_DELETE, FluxConfigurationSpec};
use crate::api::flux_build::BuildSettings;
use crate::api::meta::Spec;
use crate::api::views::revision_of;
use crate::krm::{ObjectExt, path};
use crate::plan::{Cluster, Generated, Holder, Inventory, Repository, Sync};
use crate::yaml::Node;

const FIELD: &str = "aks.kustomizations";

/// Two objects with one name in Azure are the same configuration.
fn holder_id(configuration: &str) -> String {
    format!("the Azure Flux configuration {configuration}")
}

pub fn sync_id(configuration: &str, entry: &str) -> String {
    format!("{entry} in {}", holder_id(configuration))
}

pub fn is_detached(object: &Node) -> bool {
    object.annotation(DETACH_ON_DELETE.0) == Some(DETACH_ON_DELETE.1)
}

pub fn take(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
    let is_configuration = |each: &&Generated| FluxConfigurationSpec::describes(&each.identity);
    let Some(Generated { object, .. }) = objects.iter().find(is_configuration) else { return };
    let name = object["spec"]["azureName"].text();
    let git = &object["spec"]["gitRepository"];
    let revision = revision_of(&git["repositoryRef"]);
    let repository = Repository::at(git["url"].text(), &revision, cluster.fleet_url.as_deref());
    let mut members = Vec::new();
    for (entry, spec) in object["spec"]["kustomizations"].entries() {
        let prunes = spec["prune"].is_true();
        members.push(entry.to_string());
        inventory.syncs.push(Sync {
            id: sync_id(name, entry),
            name: entry.to_string(),
            repository: repository.clone(),
            path: path::join("", spec["path"].text()),
            prunes,
            prunes_on_removal: prunes && !is_detached(object),
            holder: Some(holder_id(name)),
            after: spec["dependsOn"].items().iter().map(|each| each.text().to_owned()).collect(),
            settings: Some(BuildSettings::of(spec, "")),
            field: FIELD.into(),
            ..Sync::default()
        });
    }
    // An entry that is uninstalled may leave.
    let suffix = sync_id(name, "");
    members.extend(
        inventory.uninstalled.iter().filter_map(|id| id.strip_suffix(&suffix)).map(str::to_owned),
    );
    inventory.holders.push(Holder {
        id: holder_id(name),
        members,
        is_protected: false,
        effect: "Azure would delete its workloads",
        remedy: "keep the entry and its name, or set `uninstall: true` on it",
        field: FIELD.into(),
    });
}
