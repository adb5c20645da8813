//! Generated objects that have left the config, and stay in Git so that they stay suspended.

use std::sync::Arc;

use crate::api::flux::{CREATE_ONLY, KustomizationSpec};
use crate::api::helm::{HelmReleaseSpec, HelmRepositorySpec};
use crate::api::meta::{Resource, Spec};
use crate::krm::{Identity, annotation};
use crate::layout::Role;
use crate::plan::{Content, Destination, Generated, Payload, PendingItem, Plan, Step, Target};
use crate::yaml::Node;

pub const RELEASES_STEP: &str = "removed-charts";

/// Deleting a HelmRelease uninstalls its release, and one that is left alone keeps upgrading it. The
/// step also lets a later render see which chart the release has.
pub fn releases(stored: &[Generated], plan: &Plan) -> Option<Step> {
    let cluster = &plan.cluster;
    let is_planned = |release: &Identity| {
        plan.steps.iter().any(|step| match &step.payload {
            Payload::Chart(chart) => {
                release.namespace == cluster.hub.namespace
                    && release.name == chart.hub_name(&cluster.layout)
            }
            _ => false,
        })
    };
    let mut removed: Vec<&Generated> =
        stored.iter().filter(|each| HelmReleaseSpec::describes(&each.identity)).collect();
    removed.retain(|release| !release.is_uninstalling() && !is_planned(&release.identity));
    removed.sort_by_key(|release| (&release.identity.namespace, &release.identity.name));
    let mut objects: Vec<Arc<dyn Resource>> = Vec::new();
    for release in removed {
        let is_its_repository = |each: &&Generated| {
            HelmRepositorySpec::describes(&each.identity)
                && (&each.identity.namespace, &each.identity.name)
                    == (&release.identity.namespace, &release.identity.name)
        };
        for each in stored.iter().find(is_its_repository).into_iter().chain([release]) {
            let mut object = suspended(&each.object);
            annotation::all_mut(&mut object).remove(CREATE_ONLY.0);
            objects.push(Arc::new(object));
        }
    }
    if objects.is_empty() {
        return None;
    }
    let step = Step::new(RELEASES_STEP, "charts", &[], Payload::Objects(objects));
    Some(Step { target: Target::Hub, requires: Vec::new(), prune: false, ..step })
}

/// The root of a retired cluster keeps running, and learns of the retirement from its own folder.
pub fn cluster_folder(stored: &[Generated]) -> Vec<PendingItem> {
    let keep = |each: &Generated| {
        let mut object = each.object.clone();
        if KustomizationSpec::describes(&each.identity) {
            object = suspended(&object);
            object.entry("spec").set("deletionPolicy", "Orphan");
        }
        PendingItem {
            id: each.id.clone(),
            path: each.file.clone(),
            destination: Destination::ClusterPart,
            field: "cluster.state".into(),
            content: Content::object(object),
        }
    };
    stored.iter().filter(|each| each.id.role() == Role::ClusterObject).map(keep).collect()
}

fn suspended(object: &Node) -> Node {
    let mut object = object.clone();
    object.entry("spec").set("suspend", true);
    object
}
