//! Groups the clusters that share a change.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};

use super::change::{Change, Risk};
use super::compare::SiteChange;
use super::snapshot::Snapshot;
use crate::diagnostic::{abbreviate, fold};

pub struct Group {
    pub risk: Risk,
    /// Such as `24 clusters (prod)`.
    pub who: String,
    pub what: String,
}

/// The most dangerous come first.
pub fn of(changes: &[SiteChange], new: &Snapshot) -> Vec<Group> {
    let mut by_text: IndexMap<(Risk, &str), IndexSet<&str>> = IndexMap::new();
    let mut of_hub = Vec::new();
    for SiteChange { cluster, change: Change { risk, what, .. } } in changes {
        match cluster {
            Some(name) => _ = by_text.entry((*risk, what)).or_default().insert(name),
            None => {
                of_hub.push(Group { risk: *risk, who: "the hub".to_owned(), what: what.clone() })
            }
        }
    }
    let mut members: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (name, state) in &new.clusters {
        for group in &state.plan.cluster.groups {
            members.entry(group).or_default().insert(name);
        }
    }
    let texts = by_text
        .into_iter()
        .map(|((risk, what), names)| (risk, Vec::from_iter(names), what.to_owned()));
    let mut groups = Vec::new();
    for (risk, names, what) in fold(texts) {
        groups.push(Group { risk, who: who(&names, &members, new), what });
    }
    groups.extend(of_hub);
    groups.sort_by_key(|group| group.risk);
    groups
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
