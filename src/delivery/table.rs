//! The table of deliveries. To add one, add its line here.

use super::direct::Direct;
use super::folders::Folders;
use super::inline::Inline;
use super::method::Delivery;
use crate::layout::DeliveryKind;
use crate::plan::Cluster;

pub fn delivery_of(cluster: &Cluster) -> &'static dyn Delivery {
    match cluster.layout.delivery.kind {
        DeliveryKind::Folders => &Folders,
        DeliveryKind::Inline => &Inline,
        DeliveryKind::Direct => &Direct,
    }
}
