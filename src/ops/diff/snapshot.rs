//! What one version of a folder asks of each cluster.

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::path::PathBuf;

use foldhash::quality::FixedState;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::api::meta::Resource;
use crate::krm::{Identity, path};
use crate::ops::build::Site;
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
    /// The folder that the user named.
    pub folder: PathBuf,
    /// By [`qualified`] name, until [`shorten_names`] has run.
    pub clusters: IndexMap<String, ClusterState>,
    /// By package.
    pub hubs: BTreeMap<String, Site>,
    /// By its path from the folder that the user named.
    pub generated_files: BTreeMap<String, GeneratedFile>,
}

#[derive(Default, PartialEq)]
pub struct GeneratedFile {
    /// Empty if it belongs to the whole package.
    pub cluster: String,
    digests: Vec<u64>,
}

pub struct ClusterState {
    pub plan: Plan,
    /// The generated objects. A sealed Secret has a digest in place of its values.
    pub objects: Objects,
    pub inventory: Inventory,
    pub site: Site,
    /// The ids of the syncs whose files are missing, or are left out of the root's build.
    pub hidden_syncs: Vec<String>,
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// The file of its generated key, from the folder that the user named.
    pub key_file: Option<String>,
    /// Without a hub, the digest of each step.
    pub steps: Vec<Option<String>>,
}

impl Snapshot {
    pub fn of(mut at: PlannedPackage<'_>, side: Side) -> Snapshot {
        let hubs = Site::of_hub(&at).map(|site| (at.path.to_owned(), site)).into_iter().collect();
        let states = std::mem::take(&mut at.clusters).into_par_iter().map(|planned| {
            (qualified(&planned.cluster().name, at.path), ClusterState::of(planned, side, &at))
        });
        Snapshot {
            clusters: states.collect::<Vec<_>>().into_iter().collect(),
            hubs,
            generated_files: generated_files(&at),
            ..Snapshot::default()
        }
    }

    pub fn join(packages: Vec<Snapshot>) -> Snapshot {
        let mut all = Snapshot::default();
        for package in packages {
            all.clusters.extend(package.clusters);
            all.hubs.extend(package.hubs);
            all.generated_files.extend(package.generated_files);
        }
        all
    }
}

impl ClusterState {
    pub fn is_running(&self) -> bool {
        !self.plan.cluster.is_absent()
    }

    fn of(mut planned: PlannedCluster, side: Side, at: &PlannedPackage<'_>) -> ClusterState {
        if side == Side::Old {
            prefer_stored(&mut planned.inventory, std::mem::take(&mut planned.history.stored));
        }
        let site = Site::of_cluster(&planned, planned.inventory.syncs.clone(), at);
        let package = at.package;
        let mut steps = Vec::new();
        if !planned.cluster().layout.delivery.has_hub {
            steps.extend(
                planned.plan.steps.iter().map(|step| record::digest(step, &planned, package)),
            );
        }
        let PlannedCluster { plan, pending, inventory, .. } = planned;
        let cluster = &plan.cluster;
        ClusterState {
            objects: objects_of(&pending, cluster, package),
            site,
            hidden_syncs: hidden_syncs(&inventory, cluster, package),
            public_keys: cluster.public_keys(package, pending.has_generated_key),
            key_file: package
                .generated_key_of(&cluster.name)
                .map(|key| path::join(at.path, &key.path)),
            inventory,
            steps,
            plan,
        }
    }
}

fn hidden_syncs(inventory: &Inventory, cluster: &Cluster, package: &Package<'_>) -> Vec<String> {
    let root = package.build(&cluster.layout.cluster_folder());
    let is_hidden =
        |file: &String| !root.files.contains(file) || package.disk.is_source_ignored(file);
    let hidden = inventory.syncs.iter().filter(|sync| sync.file.as_ref().is_some_and(is_hidden));
    hidden.map(|sync| sync.id.clone()).collect()
}

fn generated_files(at: &PlannedPackage<'_>) -> BTreeMap<String, GeneratedFile> {
    let mut files: BTreeMap<String, GeneratedFile> = BTreeMap::new();
    for item in at.package.items.iter().filter(|item| item.is_generated() || item.marks.is_listing)
    {
        let file = files.entry(path::join(at.path, &item.path)).or_default();
        file.digests.push(FixedState::default().hash_one(item.text));
        if let Some(owner) = &item.marks.owner {
            file.cluster = owner.cluster.to_string();
        }
    }
    files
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
