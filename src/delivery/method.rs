//! What a delivery has to implement.

use super::removal;
use crate::diagnostic::Diagnostic;
use crate::krm::Host;
use crate::package::Difference;
use crate::plan::{Cluster, PendingItem, Plan, Prerequisite, SyncedFolder};
use crate::secrets::SealedItem;

pub trait Delivery {
    /// Rearranges the steps that it cannot deliver as they are, and reports what it cannot express.
    fn adapt(&self, _plan: &mut Plan, _diagnostics: &mut Vec<Diagnostic>) {}

    /// The items that carry the plan's steps.
    fn items(&self, plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<PendingItem>;

    /// Turns the sealed items into those that are written.
    fn pack(&self, items: Vec<SealedItem>, _cluster: &Cluster, _host: Host) -> Vec<SealedItem> {
        items
    }

    /// The generated folders that this delivery applies.
    fn synced_folders(&self, cluster: &Cluster) -> Vec<SyncedFolder>;

    fn prerequisites(&self, plan: &Plan) -> Vec<Prerequisite>;

    /// Says what stays behind when steps, or the whole cluster, are removed.
    fn removal_notes(&self, cluster: &Cluster, difference: &Difference) -> Vec<Diagnostic> {
        removal::notes(cluster, difference)
    }
}
