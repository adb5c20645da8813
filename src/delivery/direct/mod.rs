//! Each step has a generated folder, and `bootstrap-cluster apply` runs the steps. There is no hub.

mod limits;

use std::collections::HashSet;

use super::method::Delivery;
use super::{removal, step_objects};
use crate::diagnostic::{Diagnostic, list_of};
use crate::krm::{Host, Identity};
use crate::layout::Role;
use crate::package::{Difference, Stored};
use crate::plan::{
    Cluster, CopiedObject, Destination, Origin, Payload, PendingItem, Plan, Prerequisite,
    SyncedFolder,
};
use crate::secrets::SealedItem;

pub struct Direct;

impl Delivery for Direct {
    fn adapt(&self, plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.extend(plan.steps.iter().flat_map(|step| limits::check(step, &plan.steps)));
        // The flux program pulls from a mirror with the user's own login.
        plan.items.retain(|item| item.destination != Destination::HubPart);
    }

    fn items(&self, plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<PendingItem> {
        let steps = plan.steps.iter().filter(|step| !matches!(step.payload, Payload::Chart(_)));
        let mut items = Vec::new();
        for step in steps {
            let from_env =
                step.secrets().iter().filter(|secret| matches!(secret.origin, Origin::Env(_)));
            let copies =
                step.objects().iter().filter(|object| object.downcast::<CopiedObject>().is_some());
            let unwritten: HashSet<Identity> = from_env
                .map(|secret| secret.identity())
                .chain(copies.map(|object| object.identity()))
                .collect();
            for mut item in step_objects::items(step, &plan.cluster, diagnostics) {
                // `apply` takes these from where they are.
                if item.content.identity().is_some_and(|identity| unwritten.contains(&identity)) {
                    item.destination = Destination::Carried(step.target);
                    item.path.clear();
                }
                items.push(item);
            }
        }
        items
    }

    fn pack(&self, mut items: Vec<SealedItem>, _cluster: &Cluster, _host: Host) -> Vec<SealedItem> {
        items.retain(|item| !item.destination.is_carried());
        items
    }

    fn synced_folders(&self, cluster: &Cluster) -> Vec<SyncedFolder> {
        Vec::from_iter(SyncedFolder::of_steps(cluster))
    }

    fn prerequisites(&self, plan: &Plan) -> Vec<Prerequisite> {
        Vec::from_iter(plan.root_folder.clone().map(Prerequisite::RootFolder))
    }

    fn removal_notes(&self, cluster: &Cluster, difference: &Difference) -> Vec<Diagnostic> {
        let mut notices = removal::notes(cluster, difference);
        let stays = |old: &&Stored| {
            matches!(old.id.role(), Role::StepObject { .. })
                && !difference.current.contains(&old.identity)
        };
        let left: Vec<_> =
            difference.removed.iter().filter(stays).map(|old| &old.identity).collect();
        if !left.is_empty() && notices.is_empty() {
            notices.push(Diagnostic::note(format!(
                "`apply` deletes nothing, so {} keeps {}. Delete by hand what you no longer need.",
                cluster.name,
                list_of(&left)
            )));
        }
        notices
    }
}
