//! All items of one cluster, and the checks that hold for every delivery.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::table::delivery_of;
use super::{chart, hub_limits, kept, output_patches};
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::api::helm::{HelmReleaseSpec, HelmRepositorySpec};
use crate::api::meta::Spec;
use crate::api::source::is_left_out_of_sources;
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::layout::{self, Part, Role};
use crate::plan::{Cluster, Content, Destination, Generated, Pending, PendingItem, Plan, Secret};

/// Fits the plan to the cluster's delivery, and returns the items of the part that the run generates.
/// `stored` are the cluster's objects from the last render.
pub fn deliver(
    plan: &mut Plan,
    stored: &[Generated],
    diagnostics: &mut Vec<Diagnostic>,
) -> Pending {
    let delivery = delivery_of(&plan.cluster);
    if plan.cluster.layout.delivery.has_hub {
        diagnostics.extend(plan.steps.iter().flat_map(hub_limits::check));
        diagnostics.extend(hub_limits::check_release_names(&plan.steps));
        diagnostics.extend(chart::handover_note(plan, stored));
        plan.steps.extend(kept::releases(stored, plan));
    }
    delivery.adapt(plan, diagnostics);
    let cluster = &plan.cluster;

    let mut items = delivery.items(plan, diagnostics);
    items.extend_from_slice(&plan.items);
    let used_patches = output_patches::apply(&mut items, cluster, diagnostics);
    diagnostics.extend(unknown_part(cluster, &items));
    check_one_owner(&items, diagnostics);
    diagnostics.extend(left_out_of_source(cluster, &items));
    let has_generated_key = items.iter().any(|item| item.content.is_generated_key());

    let is_included =
        |item: &PendingItem| item.destination.is_carried() || cluster.part.includes(&item.id);
    let (mut items, of_other_parts): (Vec<_>, Vec<_>) = items.into_iter().partition(is_included);
    if cluster.is_absent() {
        items.extend(kept::cluster_folder(stored));
    }
    let unused = of_other_parts
        .iter()
        .filter_map(|item| item.content.secret())
        .flat_map(Secret::secret_sources);
    Pending {
        items,
        has_generated_key,
        unused_secret_sources: unused.map(|(name, _)| name.to_owned()).collect(),
        synced_folders: [plan.synced_folders.clone(), delivery.synced_folders(cluster)].concat(),
        prerequisites: delivery.prerequisites(plan),
        used_patches,
    }
}

/// The objects that install a plan's charts. On a host that keeps no output, they stand in for the
/// stored ones of a retired cluster, which have to be suspended.
pub fn releases_of(mut plan: Plan) -> Vec<Generated> {
    let mut objects = Generated::planned(&deliver(&mut plan, &[], &mut Vec::new()).items);
    objects.retain(|each| {
        HelmReleaseSpec::describes(&each.identity) || HelmRepositorySpec::describes(&each.identity)
    });
    objects
}

/// A folder cannot be renamed as a file can, since a Kustomization points at it.
fn left_out_of_source(cluster: &Cluster, items: &[PendingItem]) -> Option<Diagnostic> {
    if !cluster.layout.delivery.has_cluster_folder {
        return None;
    }
    let in_package = items.iter().find(|item| {
        item.destination != Destination::Nothing && is_left_out_of_sources(&item.path)
    });
    let (path, field) = match (in_package, cluster.layout.in_repository("")) {
        (_, package) if is_left_out_of_sources(&package) => (package, "fleet.path".into()),
        (item, _) => (item?.path.clone(), item?.field.clone()),
    };
    let cause =
        format!("Flux's sources leave out {path}, because of the name of one of its folders");
    Some(Diagnostic::new(Code::HIDDEN_FILE, cause, "choose another name").at(field))
}

fn unknown_part(cluster: &Cluster, items: &[PendingItem]) -> Option<Diagnostic> {
    let Part::Step(wanted) = &cluster.part else {
        return None;
    };
    let steps = items.iter().filter_map(|item| match item.id.role() {
        Role::StepObject { step } => Some(step),
        _ => None,
    });
    let steps: IndexSet<&str> = steps.collect();
    (!cluster.is_absent() && !steps.contains(wanted.as_str())).then(|| {
        let cause = "no step with this name has a folder of objects";
        Diagnostic::new(Code::UNKNOWN_NAME, cause, did_you_mean(wanted, steps)).at("part")
    })
}

/// Whether a step only creates the object, and so does the other, or that is the cluster's own sync.
fn can_share(first: &PendingItem, second: &PendingItem) -> bool {
    let only_creates = |item: &PendingItem| matches!(&item.content, Content::Object(object) if has_marker(&object.to_node(), CREATE_ONLY));
    only_creates(first) && (second.destination == Destination::ClusterPart || only_creates(second))
}

/// Two Kustomizations that apply the same object overwrite each other on every reconciliation.
fn check_one_owner(items: &[PendingItem], diagnostics: &mut Vec<Diagnostic>) {
    let mut owners = HashMap::new();
    for item in items {
        // It replaces a Secret that is only created elsewhere.
        if item.id.step_of_object() == Some(layout::KEY_UPDATE_STEP) {
            continue;
        }
        let Some(place) = item.destination.target().zip(item.content.identity()) else {
            continue;
        };
        let Some((place, first)) = owners.remove_entry(&place) else {
            owners.insert(place, item);
            continue;
        };
        // An entry with a duplicate name has an error already, and gets no more for its objects.
        if !can_share(first, item) && diagnostics.iter().all(|known| known.field != item.field) {
            let target = place.0.label();
            let identity = &place.1;
            let cause = format!(
                "{identity} would be applied to the {target} twice, from here and from `{}`",
                first.field
            );
            diagnostics.push(
                Diagnostic::new(Code::TWO_OWNERS, cause, "rename or remove one of them")
                    .at(&item.field),
            );
        }
        owners.insert(place, first);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::core::Namespace;
    use crate::api::meta::ObjectMeta;
    use crate::plan::{Payload, Step};

    fn plan() -> Plan {
        let step = |name, field| {
            Step::new(
                name,
                field,
                &[],
                Payload::object(Namespace { metadata: ObjectMeta::new("apps", "") }),
            )
        };
        Plan::example(vec![step("a", "first"), step("b", "second")])
    }

    #[test]
    fn an_object_in_two_steps_is_reported_at_the_second() {
        let mut errors = Vec::new();
        deliver(&mut plan(), &[], &mut errors);
        assert_eq!(
            errors.iter().map(|error| error.field.to_string()).collect::<Vec<_>>(),
            ["second"]
        );
    }

    #[test]
    fn a_part_keeps_only_its_own_items() {
        let mut plan = plan();
        plan.cluster.part = Part::Step("b".into());
        let pending = deliver(&mut plan, &[], &mut Vec::new());
        let paths: Vec<_> = pending.items.iter().map(|item| &item.path).collect();
        assert_eq!(paths, ["bootstrap/edge/b/apps.yaml"]);
    }
}
