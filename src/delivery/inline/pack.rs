//! Puts each carried object inside its step, and keeps a copy of the ciphertext that the next run needs.

use std::collections::HashMap;

use crate::api::carrier;
use crate::api::flux::NEVER_SUBSTITUTE;
use crate::krm::{self, Host, Identity};
use crate::layout::{ItemId, Role, annotation};
use crate::plan::{Cluster, Destination};
use crate::secrets::SealedItem;
use crate::yaml::Node;

pub fn into_steps(items: Vec<SealedItem>, cluster: &Cluster, host: Host) -> Vec<SealedItem> {
    let mut carried: HashMap<String, Vec<Node>> = HashMap::new();
    let mut packed = Vec::new();
    for item in items {
        let is_unused_secret = item.destination == Destination::Nothing
            && Identity::of(item.object()).is("", "Secret");
        if item.carrier.is_none() && !is_unused_secret {
            packed.push(item);
            continue;
        }
        if host.keeps_output && !item.path.is_empty() {
            packed.push(stored_copy(&item, cluster));
        }
        if let Some(step) = item.carrier.clone() {
            carried.entry(step).or_default().push(item.into_object());
        }
    }
    for item in &mut packed {
        if let Role::StepKustomization { step } = item.id.role()
            && let Some(objects) = carried.remove(step)
        {
            carrier::pack(item.object_mut(), objects);
            // A Kustomization that applies this one must leave the `${...}` of its objects alone.
            krm::annotation::set(item.object_mut(), NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1);
        }
    }
    packed
}

/// A generated Secret as local config, from which the next run takes its ciphertext.
fn stored_copy(item: &SealedItem, cluster: &Cluster) -> SealedItem {
    let identity = Identity::of(item.object());
    let built = (item.id != ItemId::KEY).then_some(&identity);
    let id = ItemId::of_stored(built);

    let mut copy = item.clone();
    let object = copy.object_mut();
    object.entry("metadata").set("name", cluster.layout.stored_secret(built));
    krm::annotation::set(object, annotation::ID, id.as_str());
    krm::annotation::set(object, krm::annotation::LOCAL_CONFIG, "true");
    copy.id = id;
    copy.destination = Destination::Nothing;
    copy
}
