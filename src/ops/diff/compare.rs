//! Pairs each cluster and hub with its old version, and lists what changes for it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::change::{Change, Changes};
use super::snapshot::{ClusterState, Snapshot};
use super::{builds, cluster, sync_changes};
use crate::api::flux::KubeConfigReference;
use crate::diagnostic::abbreviate;
use crate::workspace::Progress;

#[derive(Serialize)]
pub struct SiteChange {
    /// `None` for the hub, and for the package as a whole.
    pub cluster: Option<String>,
    #[serde(flatten)]
    pub change: Change,
}

pub fn between(old: &Snapshot, new: &Snapshot, progress: &Progress<'_>) -> Result<Vec<SiteChange>> {
    let mut by_site: Vec<(Option<&str>, Changes)> = Vec::new();
    let mut running = Vec::new();
    for (name, before, after) in pairs(old, new) {
        match (before, after) {
            (Some(old), Some(new)) if old.is_running() && new.is_running() => {
                running.push((name, [old, new]))
            }
            _ => by_site
                .push((Some(name), cluster::of_arrival_or_departure(before, after, &new.folder))),
        }
    }
    let clusters = running.iter().map(|(_, states)| states.map(|state| &state.site));
    let hubs = old.hubs.iter().filter_map(|(package, site)| Some([site, new.hubs.get(package)?]));
    let built = builds::build(&Vec::from_iter(clusters.chain(hubs)), progress)?;

    let compared = running.par_iter().zip(&built);
    by_site.par_extend(
        compared.map(|((name, states), built)| (Some(*name), cluster::between(*states, built))),
    );
    by_site
        .extend(built[running.len()..].iter().map(|hub| (None, sync_changes::between(hub, None))));

    let mut all = Vec::new();
    for (name, changes) in by_site {
        all.extend(
            changes
                .into_iter()
                .map(|change| SiteChange { cluster: name.map(str::to_owned), change }),
        );
    }
    all.extend(unexplained_files(old, new, &all));
    Ok(all)
}

type Pair<'s> = (&'s str, Option<&'s ClusterState>, Option<&'s ClusterState>);

/// A cluster is compared with the one that had its kubeconfig, whatever that was called.
fn pairs<'s>(old: &'s Snapshot, new: &'s Snapshot) -> Vec<Pair<'s>> {
    let by_kubeconfig: HashMap<_, _> =
        old.clusters.values().filter_map(|state| Some((kubeconfig(state)?, state))).collect();
    let departed = old.clusters.keys().filter(|name| !new.clusters.contains_key(*name));
    let mut pairs = Vec::new();
    for name in new.clusters.keys().chain(departed) {
        let same_name = old.clusters.get(name);
        let after = new.clusters.get(name);
        let is_moved = |reference: &_| same_name.and_then(kubeconfig).as_ref() != Some(reference);
        let same_cluster = after
            .and_then(kubeconfig)
            .filter(is_moved)
            .and_then(|reference| by_kubeconfig.get(&reference).copied());
        pairs.push((name.as_str(), same_cluster.or(same_name), after));
    }
    pairs
}

fn kubeconfig(state: &ClusterState) -> Option<(&str, &KubeConfigReference)> {
    let cluster = &state.plan.cluster;
    (cluster.layout.delivery.has_hub && state.is_running())
        .then_some((&cluster.hub.namespace, &cluster.hub.kubeconfig))
}

/// The generated files that differ although their cluster has no line, as after an upgrade of this
/// function or an edit by hand.
fn unexplained_files(old: &Snapshot, new: &Snapshot, known: &[SiteChange]) -> Vec<SiteChange> {
    let name_of = |name: &String| {
        let state = new.clusters.get(name).or(old.clusters.get(name))?;
        Some(state.plan.cluster.name.as_str())
    };
    let mut explained: HashSet<&str> =
        known.iter().flat_map(|each| &each.cluster).filter_map(name_of).collect();
    if !known.is_empty() {
        explained.insert("");
    }
    let mut by_cluster: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
    for (path, file) in old.generated_files.iter().chain(&new.generated_files) {
        if !explained.contains(&*file.cluster)
            && old.generated_files.get(path) != new.generated_files.get(path)
        {
            by_cluster.entry(&file.cluster).or_default().insert(path);
        }
    }
    let change = |(cluster, files): (&str, BTreeSet<&String>)| SiteChange {
        cluster: (!cluster.is_empty()).then(|| cluster.to_owned()),
        change: Change::routine(format!(
            "changes generated files: {}",
            abbreviate(&Vec::from_iter(files), 5).join(", ")
        )),
    };
    by_cluster.into_iter().map(change).collect()
}
