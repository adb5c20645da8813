//! What one version of a folder asks of each cluster.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::syncs::{Finder, SyncState};
use super::workloads::Workloads;
use crate::api::meta::Resource;
use crate::cli::claim;
use crate::cli::planned::PlannedPackage;
use crate::krm::Identity;
use crate::package::{Package, fingerprint};
use crate::pipeline::PlannedCluster;
use crate::plan::{
    Cluster, Content, Destination, Inventory, Origin, Pending, Plan, Secret, Target,
};
use crate::yaml::Node;

type Objects = Vec<(Target, Identity, Node)>;

#[derive(Default)]
pub struct Snapshot {
    /// By [`qualified`] name, until [`shorten_names`] has run.
    pub clusters: IndexMap<String, ClusterState>,
    /// The user's own objects on the hub, by package.
    pub hub: BTreeMap<String, Workloads>,
    /// Whether it is the version before the change.
    pub is_old: bool,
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
    pub fn add(&mut self, PlannedPackage { package, path, clusters, .. }: PlannedPackage<'_>) {
        let is_old = self.is_old;
        let listed = package.listed_files.iter().filter(|file| !package.is_generated_file(file));
        self.hub.insert(
            path.to_owned(),
            Workloads::of(&package.build_of(listed.map(String::as_str)), package, path),
        );
        let built: Mutex<HashMap<String, Option<Arc<Workloads>>>> = Mutex::default();
        let (cache, nothing) = (
            || built.lock().unwrap_or_else(PoisonError::into_inner),
            Arc::new(Workloads::default()),
        );
        let workloads_of = |folder: String| {
            if !package.has_user_files_below(&folder) {
                return package.sees_folder(&folder).then(|| Arc::clone(&nothing));
            }
            let known = cache().get(&folder).cloned();
            known.unwrap_or_else(|| {
                let workloads = package
                    .sees_folder(&folder)
                    .then(|| Arc::new(Workloads::of(&package.build(&folder), package, path)));
                cache().insert(folder, workloads.clone());
                workloads
            })
        };
        let states = clusters
            .into_par_iter()
            .map(|PlannedCluster { plan, pending, mut inventory, history, .. }| {
                if is_old {
                    prefer_stored(&mut inventory, history.stored);
                }
                let objects = objects_of(&pending, &plan.cluster, package);
                let syncs = Finder { cluster: &plan.cluster, package, workloads_of: &workloads_of }
                    .find(&inventory.syncs);
                let public_keys = plan.cluster.public_keys(package, pending.has_generated_key);
                let steps = plan
                    .steps
                    .iter()
                    .filter(|_| !plan.cluster.layout.delivery.has_hub)
                    .map(|step| claim::digest(step, &plan.cluster, package))
                    .collect();
                (
                    qualified(&plan.cluster.name, path),
                    ClusterState { plan, objects, inventory, syncs, public_keys, steps },
                )
            })
            .collect::<Vec<_>>();
        self.clusters.extend(states);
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
    for item in pending.items.iter().filter(|item| item.destination != Destination::Profile) {
        let object = match &item.content {
            Content::Object(object) => object.to_node(),
            Content::Secret(secret) if !item.content.is_generated_key() => {
                sealed_summary(secret, cluster, package)
            }
            _ => continue,
        };
        if let Some(target) = item.destination.target() {
            objects.push((target, Identity::of(&object), object));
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
