//! Each step has a generated folder, and `bootstrap-cluster apply` runs the steps. There is no hub.

mod limits;

use super::method::Delivery;
use super::{removal, step_objects};
use crate::diagnostic::{Diagnostic, list_of};
use crate::layout::Role;
use crate::package::{Difference, Stored};
use crate::plan::{Cluster, Destination, Payload, PendingItem, Plan, Prerequisite, SyncedFolder};

pub struct Direct;

impl Delivery for Direct {
    fn adapt(&self, plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.extend(plan.steps.iter().flat_map(|step| limits::check(step, &plan.steps)));
        // The flux program pulls from a mirror with the user's own login.
        plan.items.retain(|item| item.destination != Destination::HubPart);
    }

    fn items(&self, plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<PendingItem> {
        let steps = plan.steps.iter().filter(|step| !matches!(step.payload, Payload::Chart(_)));
        steps.flat_map(|step| step_objects::items(step, &plan.cluster, diagnostics)).collect()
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
