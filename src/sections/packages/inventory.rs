//! What the staged packages and the RootSync sync.

use crate::api::config_sync::RootSyncSpec;
use crate::api::meta::Spec;
use crate::api::source::OciRepositorySpec;
use crate::api::views::KustomizationView;
use crate::krm::{ObjectExt, path};
use crate::layout::{Layout, Role, annotation};
use crate::plan::{Cluster, Generated, Inventory, Repository, Sync};

/// The steps of two clusters are different objects, even if one cluster takes over from the other.
pub fn sync_id(cluster: &str, step: &str) -> String {
    format!("the step {step} of {cluster}")
}

pub fn sync_name(step: &str) -> String {
    format!("the step {step}")
}

pub fn take(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
    let mut staged = Vec::new();
    let mut fleet_sources = Vec::new();
    for each in objects {
        if RootSyncSpec::describes(&each.identity) {
            inventory.syncs.push(root_sync(each, cluster));
        }
        let Role::StepKustomization { step } = each.id.role() else { continue };
        let view = KustomizationView::of(&each.object);
        let owner = each.object.annotation(annotation::CLUSTER).unwrap_or(&cluster.name);
        let is_its_source = |source: &Generated| {
            OciRepositorySpec::describes(&source.identity)
                && source.id.role() == Role::OtherHubObject
                && source.identity.name == view.source.name
        };
        // Any other step applies a generated folder, or an artifact with a generated source.
        if view.path.ends_with(&Layout::standard(owner).step_folder(step)) {
            fleet_sources.push(view.source);
        } else if !objects.iter().any(is_its_source) {
            staged.push((owner, step, each));
        }
    }
    for (owner, step, Generated { object, field, .. }) in staged {
        let reference = KustomizationView::of(object).source;
        let repository = Repository {
            source: reference.name.to_owned(),
            is_fleet: reference.equals(&cluster.hub.source, &cluster.hub.namespace)
                || fleet_sources.contains(&reference),
            ..Repository::default()
        };
        inventory.syncs.push(Sync {
            id: sync_id(owner, step),
            name: sync_name(step),
            field: field.clone(),
            ..Sync::of_kustomization(object, repository)
        });
    }
}

fn root_sync(Generated { identity, object, field, .. }: &Generated, cluster: &Cluster) -> Sync {
    let git = &object["spec"]["git"];
    Sync {
        id: identity.to_string(),
        name: identity.to_string(),
        repository: Repository::at(
            git["repo"].text(),
            git["branch"].text(),
            cluster.fleet_url.as_deref(),
        ),
        path: path::join("", git["dir"].text()),
        prunes: true,
        field: field.clone(),
        ..Sync::default()
    }
}
