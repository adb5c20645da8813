//! Each step is a Flux Kustomization on the hub that carries its objects, so the hub needs no
//! access to Git.

mod pack;
mod secret_steps;
#[cfg(test)]
mod tests;

use super::method::Delivery;
use super::{hub, hub_prerequisites, step_objects};
use crate::api::kustomize::{Patch, Selector};
use crate::api::meta::Spec;
use crate::api::source::OciRepositorySpec;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Host;
use crate::layout::{ItemId, Layout};
use crate::plan::{
    Cluster, Destination, Origin, Payload, PendingItem, Plan, Prerequisite, Step, SyncedFolder,
};
use crate::secrets::SealedItem;

pub struct Inline;

impl Delivery for Inline {
    fn adapt(&self, plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
        if !plan.cluster.part.includes_hub() {
            let cause = "with `delivery: inline`, the hub part has everything";
            diagnostics.push(Diagnostic::new(Code::UNSUPPORTED, cause, "remove it").at("part"));
        }
        secret_steps::split(plan, diagnostics);
        // With nothing to carry, a step would apply its source as it is.
        for step in plan.steps.iter_mut().filter(|step| is_empty(step)) {
            step.patches.push(Patch::delete(Selector::everything()));
        }
    }

    fn items(&self, plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<PendingItem> {
        let cluster = &plan.cluster;
        let flux_step = plan.cluster.layout.flux_step();
        // The patches need a source with one Namespace, and Flux's manifests are one.
        let mut items = hub::items(plan, |_| (hub::source_of(flux_step, cluster), String::new()));
        let carried =
            plan.steps.iter().flat_map(|step| step_objects::items(step, cluster, diagnostics));
        let carried: Vec<PendingItem> = carried.map(|item| carry(item, &cluster.layout)).collect();
        let source_id = ItemId::hub(OciRepositorySpec::KIND, flux_step);
        let needs_source = !carried.is_empty() || plan.steps.iter().any(is_empty);
        if needs_source && items.iter().all(|item| item.id != source_id) {
            let field = "delivery".into();
            items.insert(0, hub::artifact_source(&plan.flux_artifact, flux_step, &field, cluster));
        }
        items.extend(carried);
        items
    }

    fn pack(&self, items: Vec<SealedItem>, cluster: &Cluster, host: Host) -> Vec<SealedItem> {
        pack::into_steps(items, cluster, host)
    }

    fn synced_folders(&self, _cluster: &Cluster) -> Vec<SyncedFolder> {
        Vec::new()
    }

    fn prerequisites(&self, plan: &Plan) -> Vec<Prerequisite> {
        hub_prerequisites::list(plan)
    }
}

fn is_empty(step: &Step) -> bool {
    matches!(&step.payload, Payload::Objects(objects) if objects.is_empty())
}

fn carry(item: PendingItem, layout: &Layout) -> PendingItem {
    let path = match item.content.secret().map(|secret| (&secret.origin, secret)) {
        Some((Origin::Generate { .. }, _)) => layout.stored_key_file(),
        Some((Origin::Build(_), secret)) => layout.stored_secret_file(&secret.identity()),
        _ => String::new(),
    };
    let destination = item.destination.target().map_or(Destination::Nothing, Destination::Carried);
    PendingItem { path, destination, ..item }
}
