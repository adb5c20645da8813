//! Turns sealed items into the objects to write, with each carried one inside its step.

use std::collections::HashMap;

use crate::api::carrier;
use crate::api::flux::NEVER_SUBSTITUTE;
use crate::krm::{self, Host, Identity};
use crate::layout::{ItemId, Role, annotation};
use crate::plan::{Cluster, Destination};
use crate::secrets::SealedItem;
use crate::yaml::Node;

pub struct Outgoing {
    pub id: ItemId,
    pub path: String,
    pub destination: Destination,
    pub object: Node,
}

pub fn of(items: Vec<SealedItem>, cluster: &Cluster, host: Host) -> Vec<Outgoing> {
    let mut carried: HashMap<String, Vec<Node>> = HashMap::new();
    let mut outgoing = Vec::with_capacity(items.len());
    for item in items {
        let (destination, step) = (item.destination, item.carrier.clone());
        let (id, path, mut object) = item.into_parts();
        krm::annotation::set(&mut object, annotation::CLUSTER, &cluster.name);
        krm::annotation::set(&mut object, annotation::ID, id.as_str());
        let item = Outgoing { id, path, destination, object };
        if let Some(step) = step {
            let is_kept = !item.path.is_empty() && host.keeps_output;
            outgoing.extend(is_kept.then(|| stored_copy(&item, cluster)));
            carried.entry(step).or_default().push(item.object);
        } else if destination == Destination::Nothing
            && !cluster.layout.delivery.has_step_folders
            && Identity::of(&item.object).is("", "Secret")
        {
            outgoing.extend((host.keeps_output).then(|| stored_copy(&item, cluster)));
        } else {
            outgoing.push(item);
        }
    }
    for Outgoing { id, object, .. } in &mut outgoing {
        if let Role::StepKustomization { step } = id.role()
            && let Some(objects) = carried.remove(step)
        {
            carrier::pack(object, objects);
            // A Kustomization that applies this one must leave the `${...}` of its objects alone.
            krm::annotation::set(object, NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1);
        }
    }
    outgoing
}

/// A generated Secret as local config, from which the next run takes its ciphertext.
fn stored_copy(item: &Outgoing, cluster: &Cluster) -> Outgoing {
    let (mut object, identity) = (item.object.clone(), Identity::of(&item.object));
    let built = (item.id != ItemId::KEY).then_some(&identity);
    let id = ItemId::of_stored(built);
    object.entry("metadata").set("name", cluster.layout.stored_secret(built));
    krm::annotation::set(&mut object, annotation::ID, id.as_str());
    krm::annotation::set(&mut object, krm::annotation::LOCAL_CONFIG, "true");
    Outgoing { id, path: item.path.clone(), destination: Destination::Nothing, object }
}
