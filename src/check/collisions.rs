//! Finds clusters that would share an object, a file or a kubeconfig.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::api::flux::KubeConfigReference;
use crate::diagnostic::{Code, Diagnostic, FieldPath, Locate};
use crate::krm::{Host, Identity, path};
use crate::layout::{self, ItemId};
use crate::merge::{hub_items, other_clusters};
use crate::package::Package;
use crate::plan::{Fleet, Payload, Pending, PendingItem, PlannedCluster, Target};

/// What one cluster must have to itself.
struct OwnedObjects {
    cluster: String,
    is_absent: bool,
    location: Arc<dyn Locate>,
    has_hub_part: bool,
    objects: Vec<Identity>,
    files: Vec<String>,
    /// The folders that its config names for it to sync.
    synced_folders: Vec<(String, FieldPath)>,
    /// The Helm releases that it installs.
    releases: Vec<String>,
    has_root: bool,
    /// With its namespace.
    kubeconfig: (String, KubeConfigReference),
}

impl OwnedObjects {
    fn of(PlannedCluster { plan, pending, .. }: &PlannedCluster, host: Host) -> OwnedObjects {
        let cluster = &plan.cluster;
        let mut files: Vec<&String> = pending
            .items
            .iter()
            .map(|item| &item.path)
            .filter(|file| host.has_files && !file.is_empty())
            .collect();
        files.dedup();
        OwnedObjects {
            cluster: cluster.name.clone(),
            location: Arc::clone(&cluster.location),
            has_hub_part: cluster.part.includes_hub(),
            objects: shared_objects(pending, host),
            files: files.into_iter().cloned().collect(),
            is_absent: cluster.is_absent(),
            synced_folders: plan
                .synced_folders
                .iter()
                .filter_map(|folder| Some((folder.path.clone(), folder.entry.clone()?)))
                .collect(),
            releases: plan
                .steps
                .iter()
                .filter_map(|step| match &step.payload {
                    Payload::Chart(chart) => Some(chart.release.clone()),
                    _ => None,
                })
                .collect(),
            has_root: plan.has_root(),
            kubeconfig: (cluster.hub.namespace.clone(), cluster.hub.kubeconfig.clone()),
        }
    }
}

/// Compares the clusters of a run with each other, and with the package's other clusters.
pub fn check(fleet: &Fleet, package: &Package<'_>) -> Vec<Diagnostic> {
    let clusters: &Vec<_> =
        &fleet.clusters.par_iter().map(|each| OwnedObjects::of(each, package.host)).collect();
    let others = other_clusters(package, clusters.iter().map(|owned| &owned.cluster));
    let mut errors = shared_items(clusters, &others, package);
    errors.extend(shared_kubeconfigs(clusters, &others, package));
    errors.extend(shared_keys(clusters, package));
    errors.extend(foreign_folders(clusters, package));
    errors
}

/// Names are joined with `-`, so the step `b-c` of the cluster `a` is the step `c` of `a-b`.
fn shared_items(
    clusters: &[OwnedObjects],
    others: &[&str],
    package: &Package<'_>,
) -> Vec<Diagnostic> {
    let mut objects: HashMap<&Identity, &str> = HashMap::new();
    let mut files: HashMap<&str, &str> = HashMap::new();
    for other in others {
        objects.extend(hub_items(package, other).map(|item| (&item.identity, *other)));
    }
    let mut errors = Vec::new();
    for item in package.subpackage_hub_items() {
        let other = objects
            .insert(&item.identity, &item.path)
            .filter(|other| *other != item.path && errors.is_empty());
        errors.extend(other.map(|other| same_object(other, &item.path, &item.identity)));
    }
    for owned in clusters {
        let name = owned.cluster.as_str();
        let mut clash = None;
        for object in &owned.objects {
            let other = objects.insert(object, name).filter(|other| *other != name);
            clash = clash.or(other.map(|other| (object.to_string(), other)));
        }
        for file in &owned.files {
            let other = files.insert(file, name).filter(|other| *other != name);
            clash = clash.or(other.map(|other| (file.clone(), other)));
        }
        let Some((what, other)) = clash else {
            continue;
        };
        errors.push(owned.location.locate(if !package.host.has_files && !owned.has_hub_part {
            Diagnostic::new(Code::UNSUPPORTED,
                format!("this part would contain {what} once for each cluster"),
                "write the fleet with `bootstrap-cluster render DIR`, or give each cluster its own config",
            )
            .at("part")
        } else {
            Diagnostic::new(Code::TWO_OWNERS, format!("{name} and {other} would both have {what}"), "rename one of the clusters").at("cluster.name")
        }));
    }
    errors
}

/// Two names for one cluster would take turns to repoint its root Kustomization, and each would
/// prune the other's workloads.
fn shared_kubeconfigs(
    clusters: &[OwnedObjects],
    others: &[&str],
    package: &Package<'_>,
) -> Vec<Diagnostic> {
    let mut users: HashMap<(&str, KubeConfigReference), &str> = HashMap::new();
    for other in others {
        let sync =
            hub_items(package, other).find(|item| item.id().is_some_and(ItemId::is_sync_step));
        let access = sync.and_then(|item| {
            Some((item.identity.namespace.as_str(), KubeConfigReference::of(&item.object())?))
        });
        users.extend(access.map(|access| (access, *other)));
    }
    let mut errors = Vec::new();
    let mut releases = HashMap::new();
    for owned @ OwnedObjects {
        cluster: name, kubeconfig: (namespace, kubeconfig), location, ..
    } in clusters
    {
        let same_root =
            owned.has_root.then(|| users.insert((namespace, kubeconfig.clone()), name)).flatten();
        let same_release = owned
            .releases
            .iter()
            .filter_map(|release| releases.insert((&owned.kubeconfig, release), name))
            .filter(|other| *other != name)
            .last();
        let (other, effect) = match (same_root, same_release) {
            (Some(other), _) => (other, "prune each other's workloads"),
            (None, Some(other)) => (other.as_str(), "upgrade the same Helm release in turns"),
            (None, None) => continue,
        };
        let cause = format!(
            "{name} and {other} both reach a cluster through {namespace}/{}, and would {effect}",
            kubeconfig.name()
        );
        let remedy = format!(
            "give each its own kubeconfig; to rename, list {other} with `state: absent`, and move {}/* to {}/",
            layout::user_profiles_folder(other),
            layout::user_profiles_folder(name)
        );
        errors.push(location.locate(
            Diagnostic::new(Code::TWO_OWNERS, cause, remedy).at("cluster.kubeconfigSecret"),
        ));
    }
    errors
}

pub(super) fn same_object(first: &str, second: &str, object: &Identity) -> Diagnostic {
    Diagnostic::new(
        Code::TWO_OWNERS,
        format!("{first} and {second} would both put {object} on the hub"),
        "rename one of the clusters; if the packages are for different hubs, render each from its own folder",
    )
}

pub(super) fn shared_key(first: &str, second: &str) -> Diagnostic {
    Diagnostic::new(
        Code::SHARED_KEY,
        format!("{first} and {second} have the same generated key, so the files of one are a copy"),
        "delete the copy's key file, and run `bootstrap-cluster rekey --cluster NAME` for the copy, which generates its own key",
    )
}

fn shared_keys(clusters: &[OwnedObjects], package: &Package<'_>) -> Vec<Diagnostic> {
    let absent: HashSet<&str> =
        clusters.iter().filter(|owned| owned.is_absent).map(|owned| &*owned.cluster).collect();
    let mut owners = HashMap::new();
    let mut errors = Vec::new();
    for name in package.clusters().filter(|name| !absent.contains(name)) {
        for (_, item) in package.generated_for(name) {
            let other = item
                .public_keys()
                .iter()
                .filter_map(|key| owners.insert(key, name))
                .find(|other| *other != name);
            errors.extend(other.map(|other| shared_key(other, name).in_file(&item.path)));
        }
    }
    errors
}

/// A cluster must not sync files that are generated for another, now or by an earlier run.
fn foreign_folders(clusters: &[OwnedObjects], package: &Package<'_>) -> Vec<Diagnostic> {
    let synced = clusters.iter().flat_map(|owned| &owned.synced_folders);
    let mut owners: HashMap<&str, HashSet<&str>> =
        synced.map(|(folder, _)| (folder.as_str(), HashSet::new())).collect();
    if owners.is_empty() {
        return Vec::new();
    }
    let own: HashSet<&str> = clusters.iter().map(|owned| &*owned.cluster).collect();
    let planned =
        clusters.iter().flat_map(|owned| owned.files.iter().map(|file| (file, &*owned.cluster)));
    let stored = package
        .items
        .iter()
        .filter_map(|item| Some((&item.path, &*item.marks.owner.as_ref()?.cluster)));
    for (file, cluster) in planned.chain(stored.filter(|(_, cluster)| !own.contains(cluster))) {
        for folder in path::ancestors(file) {
            owners.entry(folder).and_modify(|names| _ = names.insert(cluster));
        }
    }
    let mut errors = Vec::new();
    for owned in clusters {
        for (folder, entry) in &owned.synced_folders {
            let other =
                owners[folder.as_str()].iter().filter(|owner| **owner != owned.cluster).min();
            errors.extend(other.map(|other| {
                let cause = format!("{} would sync this folder, which contains files that are generated for {other}", owned.cluster);
                let error = Diagnostic::new(Code::TWO_OWNERS, cause, "put what the clusters share in a folder of its own");
                owned.location.locate(error.at(entry.key("path")))
            }));
        }
    }
    errors
}

/// The cluster's objects that end up next to those of others: on the hub, or in one stream.
pub(super) fn shared_objects(pending: &Pending, host: Host) -> Vec<Identity> {
    let is_shared = |item: &&PendingItem| {
        (!host.has_files && !item.destination.is_carried())
            || item.destination.target() == Some(Target::Hub)
    };
    pending.items.iter().filter(is_shared).filter_map(|item| item.content.identity()).collect()
}
