//! What one version of a folder asks of each cluster.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

use super::syncs::{Finder, Sync};
use super::workloads::Workloads;
use crate::api::meta::Resource;
use crate::cli::claim;
use crate::cli::planned::PlannedPackage;
use crate::krm::Identity;
use crate::package::{Package, fingerprint};
use crate::parallel;
use crate::pipeline::PlannedCluster;
use crate::plan::{Cluster, Content, Destination, Origin, Pending, Plan, Secret, Target};
use crate::yaml::Node;

type Objects = Vec<(Target, Identity, Node)>;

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
    pub syncs: IndexMap<String, Sync>,
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// Without a hub, the digest of each step.
    pub steps: Vec<Option<String>>,
}

impl Snapshot {
    pub fn add(&mut self, PlannedPackage { package, path, clusters, .. }: PlannedPackage<'_>) {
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
        let states = parallel::map(clusters, |PlannedCluster { plan, pending, .. }| {
            let (objects, syncs) = objects_and_syncs(
                &pending,
                &Finder { plan: &plan, package, workloads_of: &workloads_of },
            );
            let public_keys = plan.cluster.public_keys(package, pending.has_generated_key);
            let steps = plan
                .steps
                .iter()
                .filter(|_| !plan.cluster.layout.has_hub())
                .map(|step| claim::digest(step, &plan.cluster, package))
                .collect();
            (
                qualified(&plan.cluster.name, path),
                ClusterState { plan, objects, syncs, public_keys, steps },
            )
        });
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

fn objects_and_syncs(pending: &Pending, finder: &Finder<'_>) -> (Objects, IndexMap<String, Sync>) {
    let items = pending.items.iter().filter(|item| item.destination != Destination::Profile);
    let objects = items.filter_map(|item| match &item.content {
        Content::Object(object) => Some((item, object.to_node())),
        Content::Secret(secret) if !item.content.is_generated_key() => {
            Some((item, sealed_summary(secret, &finder.plan.cluster, finder.package)))
        }
        _ => None,
    });
    let objects: Vec<_> = objects.collect();
    let syncs = finder.find(&objects);
    let applied = objects.into_iter().filter_map(|(item, object)| {
        Some((item.destination.target()?, Identity::of(&object), object))
    });
    (applied.collect(), syncs)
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
