//! The table of deliveries. To add one, add its line here.

use super::direct::Direct;
use super::folders::Folders;
use super::inline::Inline;
use super::method::Delivery;
use crate::diagnostic::Diagnostic;
use crate::krm::Host;
use crate::layout::DeliveryKind;
use crate::package::Difference;
use crate::plan::Cluster;
use crate::secrets::SealedCluster;

pub fn delivery_of(cluster: &Cluster) -> &'static dyn Delivery {
    match cluster.layout.delivery.kind {
        DeliveryKind::Folders => &Folders,
        DeliveryKind::Inline => &Inline,
        DeliveryKind::Direct => &Direct,
    }
}

/// Turns a cluster's sealed items into those that are written.
pub fn pack(sealed: SealedCluster, cluster: &Cluster, host: Host) -> SealedCluster {
    SealedCluster { items: delivery_of(cluster).pack(sealed.items, cluster, host), ..sealed }
}

/// Says what stays behind of the steps that a render removes.
pub fn removal_notes(cluster: &Cluster, difference: &Difference) -> Vec<Diagnostic> {
    delivery_of(cluster).removal_notes(cluster, difference)
}
