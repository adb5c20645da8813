//! What a change does to the user's workloads.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::change::{Change, Changes};
use super::snapshot::ClusterState;
use super::syncs::SyncState;
use super::workloads::Workloads;
use crate::diagnostic::abbreviate;
use crate::krm::Identity;
use crate::plan::{Holder, Sync, SyncChange};

pub fn between(old: &ClusterState, new: &ClusterState) -> Changes {
    let mut changes = Changes::new();
    // An object that moves to another of the cluster's folders is taken over.
    let remaining: IndexSet<Identity> =
        new.syncs.values().flat_map(|sync| sync.objects(&new.plan.cluster)).collect();
    for (id, before) in &old.syncs {
        let sync = &before.sync;
        let name = &before.sync.name;
        let Some(after) = new.syncs.get(id).filter(|after| before.is_hidden || !after.is_hidden)
        else {
            changes.push(of_removed(sync, old, new));
            continue;
        };
        if sync.prunes_on_removal && sync.file.is_some() != after.sync.file.is_some() {
            changes.push(Change::deletes(format!(
                "may delete the workloads of {name} while it changes its owner"
            )));
            continue;
        }
        let change = Sync::compare(sync, &after.sync, &new.inventory.urls);
        changes.extend(of_settings(sync, &after.sync, &change));
        let gone = || &before.objects(&old.plan.cluster) - &remaining;
        changes.extend(of_folder(before, after, change.repointed.is_some(), gone));
    }
    for state in new.syncs.values().filter(|state| !old.syncs.contains_key(&state.sync.id)) {
        changes.push(Change::routine(format!(
            "adds {}, from {}",
            state.sync.name,
            state.sync.place()
        )));
    }
    // A holder with syncs among its members has a line for each.
    let has_syncs = |holder: &Holder| {
        old.inventory.syncs.iter().any(|sync| sync.holder.as_ref() == Some(&holder.id))
    };
    for holder in old.inventory.holders.iter().filter(|holder| !has_syncs(holder)) {
        for (now, member) in new.inventory.lost_members(holder) {
            changes.push(Change::deletes(format!(
                "takes {member} out of {}, so {}",
                now.id, now.effect
            )));
        }
    }
    changes
}

fn of_removed(sync: &Sync, old: &ClusterState, new: &ClusterState) -> Change {
    let leaves_holder = sync.holder.as_ref().is_some_and(|id| new.inventory.holder(id).is_some());
    // Whatever applied it has to keep running in order to delete it. `apply` deletes nothing.
    let has_owner = old.plan.has_root() == new.plan.has_root() && !new.syncs.is_empty();
    let is_from_apply = sync.file.is_none()
        && old.inventory.sync(&sync.id).is_some()
        && !new.plan.cluster.layout.delivery.has_hub;
    if new.inventory.uninstalls(&sync.id) {
        Change::deletes(format!("uninstalls {}, which deletes its workloads", sync.name))
    } else if (leaves_holder && sync.prunes)
        || (sync.prunes_on_removal && has_owner && !is_from_apply)
    {
        Change::deletes(format!("deletes the workloads of {}", sync.name))
    } else {
        Change::notable(format!("stops syncing {}, whose workloads stay", sync.name))
    }
}

fn of_settings(old: &Sync, new: &Sync, change: &SyncChange) -> Changes {
    let name = &new.name;
    let mut changes = Changes::new();
    // A Flux source has a line of its own.
    if change.has_new_address && new.repository.source.is_empty() {
        let [from, to] =
            [old, new].map(|sync| format!("{} {}", sync.repository.url, sync.repository.revision));
        changes.push(Change::notable(format!(
            "points {name} at {to} instead of {from}, which prunes whatever is not there"
        )));
    }
    if change.stops_decrypting {
        changes.push(Change::notable(format!("stops decrypting the Secrets of {name}")));
    }
    if change.has_new_order {
        changes.push(Change::routine(format!("changes what {name} waits for")));
    }
    changes
}

fn of_folder(
    old: &SyncState,
    new: &SyncState,
    is_repointed: bool,
    gone: impl Fn() -> IndexSet<Identity>,
) -> Changes {
    let name = &new.sync.name;
    let prunes = new.sync.prunes;
    let moved = format!("moves {name} from {} to {}", old.sync.place(), new.sync.place());
    match (&old.workloads, &new.workloads) {
        (Some(before), Some(after)) => {
            let gone = if prunes { gone() } else { IndexSet::new() };
            let mut changes = of_workloads(name, before, after, &gone);
            if is_repointed {
                changes.push(Change::notable(moved));
            }
            changes
        }
        _ if is_repointed && prunes => {
            vec![Change::deletes(format!("{moved}, which deletes what only the old one has"))]
        }
        _ if is_repointed => vec![Change::notable(moved)],
        _ if old.sync.repository.is_fleet != new.sync.repository.is_fleet => Vec::new(),
        (Some(_), None) => {
            vec![Change::notable(format!("makes {name} fail, since {} is gone", new.sync.place()))]
        }
        (None, Some(_)) => vec![Change::routine(format!("adds the first manifests to {name}"))],
        (None, None) => Vec::new(),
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
            .push(Change::notable(format!("makes {name} fail, since {file} cannot be built"))),
        // The run may not see what Flux does, so an old failure hides nothing.
        _ if !gone.is_empty() => changes.push(Change::deletes(format!(
            "deletes {} from {name}",
            abbreviate(&Vec::from_iter(gone), 10).join(", ")
        ))),
        _ => {}
    }
    for file in BTreeSet::from_iter(old.files.keys().chain(new.files.keys())) {
        let what = match (old.files.get(file), new.files.get(file)) {
            (before, after) if before == after => continue,
            (None, _) => format!("adds {file} to {name}"),
            (_, None) => format!("removes {file} from {name}"),
            _ => format!("changes {file} in {name}"),
        };
        changes.push(Change::routine(what));
    }
    changes
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::ops::diff::change::Risk;

    fn workloads(files: &[(&str, u64)]) -> Workloads {
        let files = files.iter().map(|(file, digest)| ((*file).to_owned(), *digest)).collect();
        Workloads { files, ..Workloads::default() }
    }

    fn broken() -> Workloads {
        Workloads { failure: Some("a.yaml".into()), ..Workloads::default() }
    }

    fn claim() -> IndexSet<Identity> {
        [Identity::new("", "PersistentVolumeClaim", "shop", "data")].into()
    }

    fn state(path: &str, prunes: bool, is_visible: bool) -> SyncState {
        let mut sync = Sync { name: "shop".into(), path: path.into(), prunes, ..Sync::default() };
        sync.repository.is_fleet = true;
        SyncState { sync, is_hidden: false, workloads: is_visible.then(Arc::default) }
    }

    fn risks(changes: &Changes) -> Vec<Risk> {
        changes.iter().map(|change| change.risk).collect()
    }

    #[test]
    fn each_file_that_differs_is_named() {
        let old = workloads(&[("a", 1), ("b", 1), ("c", 1)]);
        let new = workloads(&[("b", 2), ("c", 1), ("d", 1)]);
        assert_eq!(
            of_workloads("shop", &old, &new, &IndexSet::new()),
            ["removes a from shop", "changes b in shop", "adds d to shop"].map(Change::routine)
        );
    }

    #[test]
    fn a_build_that_starts_to_fail_prunes_nothing() {
        assert_eq!(
            of_workloads("shop", &workloads(&[]), &broken(), &claim()),
            [Change::notable("makes shop fail, since a.yaml cannot be built")]
        );
    }

    #[test]
    fn a_build_that_failed_before_hides_no_deletion() {
        assert_eq!(
            of_workloads("shop", &broken(), &broken(), &claim()),
            [Change::deletes("deletes PersistentVolumeClaim shop/data from shop")]
        );
    }

    #[test]
    fn a_lost_object_is_deleted_only_by_a_sync_that_prunes() {
        let old = state("a", true, true);
        assert_eq!(risks(&of_folder(&old, &state("a", true, true), false, claim)), [Risk::Deletes]);
        assert_eq!(of_folder(&old, &state("a", false, true), false, claim), []);
    }

    #[test]
    fn a_move_deletes_unless_both_folders_show_that_nothing_is_lost() {
        for (prunes, is_visible, expected) in [
            (true, true, Risk::Notable),
            (true, false, Risk::Deletes),
            (false, false, Risk::Notable),
        ] {
            let new = state("b", prunes, is_visible);
            let changes = of_folder(&state("a", prunes, true), &new, true, IndexSet::new);
            assert_eq!(risks(&changes), [expected], "{changes:?}");
        }
    }

    #[test]
    fn a_folder_that_disappears_fails_the_sync_and_deletes_nothing() {
        assert_eq!(
            of_folder(&state("a", true, true), &state("a", true, false), false, claim),
            [Change::notable("makes shop fail, since a is gone")]
        );
    }
}
