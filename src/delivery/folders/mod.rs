//! Each step is a Flux Kustomization on the hub, which applies a generated folder from Git.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::dependencies::Dependencies;
use super::method::Delivery;
use super::{hub, hub_prerequisites, step_objects};
use crate::api::core::Namespace;
use crate::api::flux::source_path;
use crate::diagnostic::Diagnostic;
use crate::plan::{Cluster, Destination, PendingItem, Plan, Prerequisite, Step, SyncedFolder};

pub struct Folders;

impl Delivery for Folders {
    fn items(&self, plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<PendingItem> {
        let Cluster { hub, layout, .. } = &plan.cluster;
        let folder_of = |step: &Step| {
            (hub.source.clone(), layout.in_repository(&layout.step_folder(&step.name)))
        };
        let mut items = hub::items(plan, folder_of);
        for (step, dependencies) in plan.steps.iter().zip(Dependencies::of_each(plan)) {
            for name in dependencies.own_namespaces {
                items.push(step_objects::object_item(
                    Arc::new(Namespace::if_missing(name)),
                    step,
                    &plan.cluster,
                ));
            }
            items.extend(step_objects::in_folder(step, &plan.cluster, diagnostics));
        }
        items
    }

    fn synced_folders(&self, cluster: &Cluster) -> Vec<SyncedFolder> {
        Vec::from_iter(SyncedFolder::of_steps(cluster))
    }

    fn prerequisites(&self, plan: &Plan) -> Vec<Prerequisite> {
        let mut list = hub_prerequisites::list(plan);
        if !plan.steps.is_empty() {
            list.push(package_sync(plan));
        }
        list
    }
}

fn package_sync(Plan { cluster, items, .. }: &Plan) -> Prerequisite {
    let mut hub_part = items.iter().filter(|item| item.destination == Destination::HubPart);
    let has_secret = hub_part.any(|item| item.content.secret().is_some());
    Prerequisite::PackageSync {
        namespace: cluster.hub.namespace.clone(),
        source: cluster.hub.source.clone(),
        path: source_path(&cluster.layout.in_repository("")),
        decryption: has_secret.then(|| cluster.hub.decryption.clone()),
        service_account: cluster.hub.service_account.clone(),
    }
}
