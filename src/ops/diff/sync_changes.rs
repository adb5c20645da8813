//! What a change does to the syncs of a cluster or a hub, and so to the user's workloads.

use super::builds::Built;
use super::change::{Change, Changes, Risk};
use super::snapshot::ClusterState;
use super::workloads::Workloads;
use crate::plan::applied::{AppliedFolder, Outcome};
use crate::plan::{Holder, Sync, SyncChange};

/// The old and the new version. A hub has none.
type States<'s> = Option<[&'s ClusterState; 2]>;

pub fn between(built: &[Built<'_>; 2], states: States<'_>) -> Changes {
    let [old, new] = built;
    let urls = states.map_or(&[][..], |[_, new]| &new.inventory.urls);
    let is_newly_hidden = |id: &String| {
        states.is_some_and(|[old, new]| {
            new.hidden_syncs.contains(id) && !old.hidden_syncs.contains(id)
        })
    };
    let mut workloads = Workloads::new(built);
    let mut changes = Changes::new();
    for (id, before) in &old.folders {
        let sync = &before.sync;
        let after = new.folders.get(id).filter(|after| !is_newly_hidden(&after.sync.id));
        let is_deleted =
            before.definition.as_ref().is_some_and(|own| workloads.deleted.contains(&own.identity));
        let removal = match (after, states) {
            // It may be created again elsewhere, but only after it has deleted its workloads.
            _ if is_deleted && sync.prunes_on_removal => {
                Some(Change::deletes(format!("deletes the workloads of {}", sync.name)))
            }
            (None, _) if is_deleted => Some(stops_syncing(sync)),
            (None, Some([old, new])) if before.definition.is_none() => {
                Some(of_removed(sync, old, new))
            }
            (Some(after), _)
                if sync.prunes_on_removal && sync.file.is_some() != after.sync.file.is_some() =>
            {
                Some(Change::deletes(format!(
                    "may delete the workloads of {} while it changes its owner",
                    sync.name
                )))
            }
            _ => None,
        };
        if let Some(change) = removal {
            if change.risk == Risk::Deletes {
                workloads.delete_all(before);
            }
            changes.push(change);
        } else if let Some(after) = after {
            let change = Sync::compare(sync, &after.sync, urls);
            changes.extend(of_settings(sync, &after.sync, &change));
            changes.extend(of_folder(before, after, change.repointed.is_some(), &mut workloads));
        }
    }
    for (_, folder) in new.folders.iter().filter(|(id, _)| !old.folders.contains_key(*id)) {
        changes.push(Change::routine(format!(
            "adds {}, from {}",
            folder.sync.name,
            folder.sync.place()
        )));
        changes.extend(of_failure(folder, new));
    }
    changes.extend(workloads.indirect_changes());
    if let Some([old, new]) = states {
        changes.extend(of_holders(old, new));
    }
    changes
}

fn of_holders(old: &ClusterState, new: &ClusterState) -> Changes {
    // A holder with syncs among its members has a line for each.
    let has_syncs = |holder: &Holder| {
        old.inventory.syncs.iter().any(|sync| sync.holder.as_ref() == Some(&holder.id))
    };
    let mut changes = Changes::new();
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

fn stops_syncing(sync: &Sync) -> Change {
    Change::notable(format!("stops syncing {}, whose workloads stay", sync.name))
}

fn of_removed(sync: &Sync, old: &ClusterState, new: &ClusterState) -> Change {
    let leaves_holder = sync.holder.as_ref().is_some_and(|id| new.inventory.holder(id).is_some());
    // Whatever applied it has to keep running in order to delete it. `apply` deletes nothing.
    let has_owner = old.plan.has_root() == new.plan.has_root() && !new.inventory.syncs.is_empty();
    let is_from_apply = sync.file.is_none()
        && old.inventory.sync(&sync.id).is_some()
        && !new.plan.cluster.layout.delivery.has_hub;
    // A root that applies itself has the settings of its own file, and not our protection.
    let is_protected = old.inventory.sync(&sync.id).is_some_and(|own| !own.prunes_on_removal);
    if new.inventory.uninstalls(&sync.id) {
        Change::deletes(format!("uninstalls {}, which deletes its workloads", sync.name))
    } else if (leaves_holder && sync.prunes)
        || (sync.prunes_on_removal && !is_protected && has_owner && !is_from_apply)
    {
        Change::deletes(format!("deletes the workloads of {}", sync.name))
    } else {
        stops_syncing(sync)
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

fn of_folder<'w>(
    old: &'w AppliedFolder,
    new: &'w AppliedFolder,
    is_repointed: bool,
    workloads: &mut Workloads<'w>,
) -> Changes {
    let name = &new.sync.name;
    let moved = format!("moves {name} from {} to {}", old.sync.place(), new.sync.place());
    let is_at_hand = |folder: &AppliedFolder| match folder.outcome {
        Outcome::Unseen(_) => !folder.inputs.files.is_empty(),
        _ => !matches!(folder.outcome, Outcome::Missing),
    };
    let mut changes = match (&old.outcome, &new.outcome) {
        (Outcome::Built(_), Outcome::Built(_)) => workloads.compare(old, new),
        (Outcome::Skipped, _) | (_, Outcome::Skipped) if !is_repointed => Changes::new(),
        _ if is_repointed && new.sync.prunes => {
            return vec![Change::deletes(format!(
                "{moved}, which deletes what only the old one has"
            ))];
        }
        _ if is_repointed || old.sync.repository.is_fleet != new.sync.repository.is_fleet => {
            Changes::new()
        }
        _ if is_at_hand(old) && is_at_hand(new) => of_unbuilt(old, new, workloads),
        _ if is_at_hand(old) => {
            vec![Change::notable(format!("makes {name} fail, since {} is gone", new.sync.place()))]
        }
        _ if is_at_hand(new) => {
            vec![Change::routine(format!("adds the first manifests to {name}"))]
        }
        _ => Changes::new(),
    };
    if is_repointed {
        changes.push(Change::notable(moved));
    }
    changes
}

/// For a folder of which at least one version has files, and no build.
fn of_unbuilt(old: &AppliedFolder, new: &AppliedFolder, workloads: &Workloads<'_>) -> Changes {
    let mut changes = workloads.changed_files(old, new);
    if matches!(old.outcome, Outcome::Built(_)) && matches!(new.outcome, Outcome::Failed(_)) {
        changes.extend(of_failure(new, workloads.new));
    } else if !changes.is_empty() && new.sync.prunes {
        let version = if matches!(new.outcome, Outcome::Built(_)) { "old" } else { "new" };
        let what = format!(
            "may delete from {}, whose {version} version cannot be built here",
            new.sync.name
        );
        // Another controller's folder may be a chart, which Flux never builds.
        changes.push(if new.sync.settings.is_some() {
            Change::deletes(what)
        } else {
            Change::notable(what)
        });
    }
    changes
}

/// Another controller may well build what Flux cannot.
fn of_failure(folder: &AppliedFolder, site: &Built<'_>) -> Option<Change> {
    let Outcome::Failed(error) = &folder.outcome else { return None };
    let file = error.file.as_deref().map_or(folder.sync.place(), |file| site.shown(file));
    let name = &folder.sync.name;
    Some(Change::notable(match folder.sync.settings {
        Some(_) => format!("makes {name} fail, since {file} cannot be built"),
        None => format!("may delete from {name}, since {file} cannot be built here"),
    }))
}
