//! What a change does to the user's workloads.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::change::{Changes, Risk};
use super::snapshot::ClusterState;
use super::syncs::Sync;
use super::workloads::Workloads;
use crate::diagnostic::abbreviate;
use crate::krm::Identity;

pub fn between(old: &ClusterState, new: &ClusterState) -> Changes {
    let mut changes = Changes::new();
    // An object that moves to another of the cluster's folders is taken over.
    let remaining: IndexSet<Identity> =
        new.syncs.values().flat_map(|sync| sync.objects(&new.plan.cluster)).collect();
    let has_owner = old.plan.has_root() == new.plan.has_root() && !new.syncs.is_empty();
    for (name, before) in &old.syncs {
        let is_pruned = has_owner
            && before.is_uninstalled
            && (!before.is_from_step || new.plan.cluster.layout.has_hub());
        match new.syncs.get(name).filter(|after| before.is_hidden || !after.is_hidden) {
            None if is_pruned => {
                changes.push((Risk::Deletes, format!("deletes the workloads of {name}")))
            }
            None => {
                changes.push((Risk::Notable, format!("stops syncing {name}, whose workloads stay")))
            }
            Some(after) if is_pruned && before.is_from_step != after.is_from_step => {
                changes.push((
                    Risk::Deletes,
                    format!("may delete the workloads of {name} while it changes its owner"),
                ));
            }
            Some(after) => changes.extend(of_sync(name, before, after, || {
                &before.objects(&old.plan.cluster) - &remaining
            })),
        }
    }
    let added = new.syncs.iter().filter(|(name, _)| !old.syncs.contains_key(*name));
    changes.extend(
        added.map(|(name, sync)| (Risk::Routine, format!("adds {name}, from {}", sync.place))),
    );
    changes
}

fn of_sync(name: &str, old: &Sync, new: &Sync, gone: impl Fn() -> IndexSet<Identity>) -> Changes {
    let moved = || format!("moves {name} from {} to {}", old.place, new.place);
    match (&old.workloads, &new.workloads) {
        (Some(before), Some(after)) => {
            let mut changes = of_workloads(
                name,
                before,
                after,
                &if new.prunes { gone() } else { IndexSet::new() },
            );
            changes.extend((old.place != new.place).then(|| (Risk::Notable, moved())));
            changes
        }
        (Some(_), None) if old.place == new.place => {
            vec![(Risk::Notable, format!("makes {name} fail, since {} is gone", new.place))]
        }
        (None, Some(_)) if old.place == new.place => {
            vec![(Risk::Routine, format!("adds the first manifests to {name}"))]
        }
        _ if old.place == new.place => Vec::new(),
        _ if new.prunes => {
            vec![(Risk::Deletes, format!("{}, which deletes what only the old one has", moved()))]
        }
        _ => vec![(Risk::Notable, moved())],
    }
}

/// `gone` are the objects that would be pruned.
pub fn of_workloads(
    name: &str,
    old: &Workloads,
    new: &Workloads,
    gone: &IndexSet<Identity>,
) -> Changes {
    let mut changes = Changes::new();
    match &new.failure {
        Some(file) if old.failure.is_none() => changes
            .push((Risk::Notable, format!("makes {name} fail, since {file} cannot be built"))),
        // The run may not see what Flux does, so an old failure hides nothing.
        _ if !gone.is_empty() => changes.push((
            Risk::Deletes,
            format!("deletes {} from {name}", abbreviate(&Vec::from_iter(gone), 10).join(", ")),
        )),
        _ => {}
    }
    for file in BTreeSet::from_iter(old.files.keys().chain(new.files.keys())) {
        let what = match (old.files.get(file), new.files.get(file)) {
            (before, after) if before == after => continue,
            (None, _) => format!("adds {file} to {name}"),
            (_, None) => format!("removes {file} from {name}"),
            _ => format!("changes {file} in {name}"),
        };
        changes.push((Risk::Routine, what));
    }
    changes
}
