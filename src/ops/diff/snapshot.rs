//! What one version of a folder asks of each cluster.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::syncs::{Finder, SyncState};
use super::workloads::{Folders, Workloads};
use crate::api::meta::Resource;
use crate::krm::Identity;
use crate::ops::live::record;
use crate::ops::load::PlannedPackage;
use crate::package::{Package, fingerprint};
use crate::plan::{
    Cluster, Content, Destination, Inventory, Origin, Pending, Plan, PlannedCluster, Secret, Target,
};
use crate::yaml::Node;

/// An object that a step creates and the cluster then keeps up to date is here once, as the latter.
type Objects = IndexMap<(Target, Identity), Node>;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

#[derive(Default)]
pub struct Snapshot {
    /// By [`qualified`] name, until [`shorten_names`] has run.
    pub clusters: IndexMap<String, ClusterState>,
    /// The user's own objects on the hub, by package.
    pub hub: BTreeMap<String, Workloads>,
}

pub struct ClusterState {
    pub plan: Plan,
    /// The generated objects. A sealed Secret has a digest in place of its values.
    pub objects: Objects,

    pub inventory: Inventory,
    pub syncs: IndexMap<String, SyncState>,
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// Without a hub, the digest of each step.
    pub steps: Vec<Option<String>>,
}

impl Snapshot {
    pub fn of(
        PlannedPackage { package, path, clusters, .. }: PlannedPackage<'_>,
        side: Side,
    ) -> Snapshot {
        let listed = package.listed_files.iter().filter(|file| !package.is_generated_file(file));
        let of_hub = Workloads::of(&package.build_of(listed.map(String::as_str)), package, path);
        let folders = Folders::new(package, path);
        let states = clusters.into_par_iter().map(|planned| {
            (qualified(&planned.cluster().name, path), ClusterState::of(planned, side, &folders))
        });
        Snapshot {
            clusters: states.collect::<Vec<_>>().into_iter().collect(),
            hub: BTreeMap::from([(path.to_owned(), of_hub)]),
        }
    }

    pub fn join(packages: Vec<Snapshot>) -> Snapshot {
        let mut all = Snapshot::default();
        for package in packages {
            all.clusters.extend(package.clusters);
            all.hub.extend(package.hub);
        }
        all
    }
}

impl ClusterState {
    fn of(planned: PlannedCluster, side: Side, folders: &Folders<'_>) -> ClusterState {
        let PlannedCluster { plan, pending, mut inventory, history } = planned;
        let cluster = &plan.cluster;
        let package = folders.package;
        if side == Side::Old {
            prefer_stored(&mut inventory, history.stored);
        }
        let mut steps = Vec::new();
        if !cluster.layout.delivery.has_hub {
            steps.extend(plan.steps.iter().map(|step| record::digest(step, cluster, package)));
        }
        ClusterState {
            objects: objects_of(&pending, cluster, package),
            syncs: Finder { cluster, folders }.find(&inventory.syncs),
            public_keys: cluster.public_keys(package, pending.has_generated_key),
            inventory,
            steps,
            plan,
        }
    }
}

fn qualified(cluster: &str, package: &str) -> String {
    format!("{cluster} in {}", if package.is_empty() { "." } else { package })
}

/// Drops the package from each name, unless two packages of one version have that name.
pub fn shorten_names(mut versions: [&mut Snapshot; 2]) {
    let mut repeated = HashSet::new();
    for version in &versions {
        let mut seen = HashSet::new();
        let names = version.clusters.values().map(|state| &state.plan.cluster.name);
        repeated.extend(names.filter(|name| !seen.insert(*name)).cloned());
    }
    let rename = |(long, state): (String, ClusterState)| {
        let name = &state.plan.cluster.name;
        (if repeated.contains(name) { long } else { name.clone() }, state)
    };
    for version in &mut versions {
        version.clusters = version.clusters.drain(..).map(rename).collect();
    }
}

/// The cluster has what was rendered, perhaps by an older release, and not what this one would plan.
fn prefer_stored(inventory: &mut Inventory, mut stored: Inventory) {
    inventory.syncs.retain(|sync| stored.sync(&sync.id).is_none());
    inventory.holders.retain(|holder| stored.holder(&holder.id).is_none());
    inventory.syncs.splice(..0, stored.syncs);
    inventory.holders.append(&mut stored.holders);
}

fn objects_of(pending: &Pending, cluster: &Cluster, package: &Package<'_>) -> Objects {
    let mut objects = Objects::new();
    if cluster.is_absent() {
        return objects;
    }
    for item in pending.items.iter().filter(|item| item.destination != Destination::Profile) {
        let object = match &item.content {
            Content::Object(object) => object.to_node(),
            Content::Secret(secret) if !item.content.is_generated_key() => {
                sealed_summary(secret, cluster, package)
            }
            _ => continue,
        };
        if let Some(target) = item.destination.target() {
            objects.insert((target, Identity::of(&object)), object);
        }
    }
    objects
}

fn sealed_summary(secret: &Secret, cluster: &Cluster, package: &Package<'_>) -> Node {
    let sources = secret
        .secret_sources()
        .into_iter()
        .filter_map(|(name, _)| cluster.find_secret_source(name, package));
    let digests =
        sources.map(|source| [fingerprint(&source["data"]), fingerprint(&source["stringData"])]);
    let settings =
        if let Origin::Build(recipe) = &secret.origin { recipe.settings.as_str() } else { "" };
    let mut object = secret.with_public_values().to_node();
    object.set("ciphertext", format!("{:?} {settings}", digests.collect::<Vec<_>>()));
    object
}
