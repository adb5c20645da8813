//! What `apply` and `status` ask of a running cluster or hub.

pub mod fault;
pub mod history;
pub mod key;
pub mod label;
pub mod origin;
pub mod profiles;
pub mod record;
pub mod release;
pub mod remedy;
pub mod revision;
pub mod routine;
pub mod wanted;

use std::collections::HashSet;

use crate::api::health;
use crate::api::meta::stub;
use crate::krm::Identity;
use crate::package::{Item, Package};
use crate::plan::{Content, PlannedCluster, Readiness, Step};
use crate::yaml::Node;

/// The objects of a step: those that are rendered, and those that only the plan has.
pub fn objects_of(step: &Step, planned: &PlannedCluster, package: &Package<'_>) -> Vec<Node> {
    let mut objects = Vec::new();
    for item in planned.pending.items.iter().filter(|item| item.destination.is_carried()) {
        if let Content::Object(object) = &item.content
            && item.id.step_of_object() == Some(&step.name)
        {
            objects.push(object.to_node());
        }
    }
    let rendered = package.below(&planned.cluster().layout.step_folder(&step.name));
    objects.extend(
        rendered
            .filter(|item| !item.is_local_config && !item.identity.name.is_empty())
            .map(Item::object),
    );
    objects
}

/// The objects that must be healthy for the step to be ready.
pub fn awaited(step: &Step, objects: &[Node]) -> Vec<Node> {
    match &step.readiness {
        Readiness::Applied => Vec::new(),
        Readiness::AllHealthy => objects
            .iter()
            .filter(|object| !Identity::of(object).is("", "Secret"))
            .cloned()
            .collect(),
        Readiness::Healthy(checks) => checks
            .iter()
            .map(|check| stub(&check.api_version, &check.kind, &check.namespace, &check.name))
            .collect(),
    }
}

/// Those of `objects` that do not exist. The server fills in the namespace of one that names none.
pub fn missing<'o>(objects: &[&'o Node], live: &[Node]) -> Vec<&'o Node> {
    let anywhere = |identity: Identity| Identity { namespace: "".into(), ..identity };
    let exact: HashSet<Identity> = live.iter().map(Identity::of).collect();
    let anywhere_present: HashSet<Identity> = exact.iter().cloned().map(anywhere).collect();
    let is_present = |identity: Identity| {
        exact.contains(&identity)
            || anywhere_present.contains(&identity)
            || exact.contains(&anywhere(identity))
    };
    objects.iter().copied().filter(|object| !is_present(Identity::of(object))).collect()
}

/// One line for each of `objects` that is missing from `live`, or is not healthy.
pub fn problems(objects: &[Node], live: &[Node]) -> Vec<String> {
    let absent = lost(objects, live)
        .into_iter()
        .map(|object| format!("{} does not exist", Identity::of(object)));
    absent.chain(live.iter().filter_map(health::describe)).collect()
}

/// Those of `objects` that should exist once they have been applied, and do not.
pub fn lost<'o>(objects: &'o [Node], live: &[Node]) -> Vec<&'o Node> {
    missing(&Vec::from_iter(objects.iter().filter(|object| !health::removes_itself(object))), live)
}
