//! Groups the clusters that share a change.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::change::{Change, Risk};
use super::snapshot::{ClusterState, Snapshot};
use super::{cluster, sync_changes};
use crate::api::flux::KubeConfigReference;
use crate::diagnostic::{abbreviate, fold};

pub struct Group {
    pub risk: Risk,
    /// Such as `24 clusters (prod)`.
    pub who: String,
    pub what: String,
}

pub fn between<'n>(old: &'n Snapshot, new: &'n Snapshot) -> Vec<Group> {
    let names = new
        .clusters
        .keys()
        .chain(old.clusters.keys().filter(|name| !new.clusters.contains_key(*name)));
    let by_kubeconfig: HashMap<_, _> =
        old.clusters.values().filter_map(|state| Some((kubeconfig(state)?, state))).collect();
    let compare = |name: &'n String| {
        let same_name = old.clusters.get(name);
        let after = new.clusters.get(name);
        let is_moved = |reference: &_| same_name.and_then(kubeconfig).as_ref() != Some(reference);
        let same_cluster = after
            .and_then(kubeconfig)
            .filter(is_moved)
            .and_then(|reference| by_kubeconfig.get(&reference).copied());
        (name.as_str(), cluster::between(same_cluster.or(same_name), after))
    };
    let by_cluster: Vec<_> = Vec::from_iter(names).into_par_iter().map(compare).collect();
    let mut by_text: IndexMap<Change, IndexSet<&str>> = IndexMap::new();
    for (name, changes) in by_cluster {
        for change in changes {
            by_text.entry(change).or_default().insert(name);
        }
    }
    let folded = fold(
        by_text
            .into_iter()
            .map(|(Change { risk, what }, names)| (risk, Vec::from_iter(names), what)),
    );
    let mut members: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (name, state) in &new.clusters {
        for group in &state.plan.cluster.groups {
            members.entry(group).or_default().insert(name);
        }
    }
    let group = |(risk, names, what): (Risk, Vec<&str>, String)| Group {
        risk,
        who: who(&names, &members, new),
        what,
    };
    let mut groups: Vec<Group> = folded.into_iter().map(group).collect();
    for (package, before) in &old.hub {
        let Some(after) = new.hub.get(package) else { continue };
        let changes = sync_changes::of_workloads(
            "hub.resources",
            before,
            after,
            &(&before.objects - &after.objects),
        );
        groups.extend(changes.into_iter().map(|Change { risk, what }| Group {
            risk,
            who: "the hub".to_owned(),
            what,
        }));
    }
    groups.sort_by_key(|group| group.risk);
    groups
}

fn kubeconfig(state: &ClusterState) -> Option<(&str, &KubeConfigReference)> {
    let cluster = &state.plan.cluster;
    (cluster.layout.delivery.has_hub && !cluster.is_absent())
        .then_some((&cluster.hub.namespace, &cluster.hub.kubeconfig))
}

/// Names the groups that make up exactly these clusters, if there are such.
fn who(names: &[&str], members: &HashMap<&str, BTreeSet<&str>>, new: &Snapshot) -> String {
    let total = new.clusters.len();
    let all = BTreeSet::from_iter(names.iter().copied());
    let mut covered = BTreeSet::new();
    let mut labels = Vec::new();
    let groups: BTreeSet<&String> = names
        .iter()
        .filter_map(|name| new.clusters.get(*name))
        .flat_map(|state| &state.plan.cluster.groups)
        .collect();
    let mut inside: Vec<_> = groups
        .into_iter()
        .filter_map(|group| members.get_key_value(group.as_str()))
        .filter(|(_, clusters)| clusters.is_subset(&all))
        .collect();
    inside.sort_by_key(|(group, clusters)| (std::cmp::Reverse(clusters.len()), **group));
    for (group, clusters) in inside {
        if !clusters.is_subset(&covered) {
            labels.push(*group);
        }
        covered.extend(clusters);
    }
    match names {
        [only] => (*only).to_owned(),
        _ if names.len() == total => format!("{total} clusters (all)"),
        _ => format!(
            "{} clusters ({})",
            names.len(),
            abbreviate(if covered == all { &labels } else { names }, 5).join(", ")
        ),
    }
}
