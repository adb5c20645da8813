//! Compares one cluster's new items with its old ones, by id.

use std::collections::HashMap;

use super::difference::Comparison;
use super::stored;
use crate::diagnostic::Diagnostic;
use crate::krm::{Change, Host, ObjectExt};
use crate::layout::{ItemId, annotation};
use crate::package::{self, Changes, Difference, Found, Item, NewItem, Package, WriteOrder};
use crate::plan::{Destination, PlannedCluster};
use crate::secrets::SealedCluster;
use crate::yaml::Node;

#[derive(Default)]
pub struct Update {
    /// New and changed items, each with the position of the one that it replaces.
    pub(super) written: Vec<(Option<usize>, NewItem)>,
    pub(super) removed: Vec<usize>,
    pub(super) hub_files: Vec<String>,
    /// Files that no longer have any of the cluster's items.
    pub vacated_files: Vec<String>,
    /// The cluster's keys after the render, oldest first.
    pub public_keys: Vec<String>,
    /// Whether any item is new or changed.
    pub has_changes: bool,
}

impl Update {
    pub(super) fn move_into(&mut self, changes: &mut Changes) {
        for position in self.removed.drain(..) {
            changes.existing[position] = Change::Remove;
        }
        for (position, item) in self.written.drain(..) {
            changes.put(position, item);
        }
    }
}

pub fn compare(
    planned: &PlannedCluster,
    sealed: SealedCluster,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Update, Difference) {
    let cluster = planned.cluster();
    let mut update = Update { public_keys: sealed.public_keys, ..Update::default() };
    let mut comparison = Comparison::default();
    let mut old = stored::by_id(&cluster.name, package, &mut update.removed, diagnostics);

    let mut next_index_by_file: HashMap<String, usize> = HashMap::new();
    for item in sealed.items {
        let next_index = next_index_by_file.entry(item.path.clone()).or_default();
        let index = *next_index;
        *next_index += 1;
        if index == 0 && item.destination == Destination::HubPart {
            update.hub_files.push(item.path.clone());
        }
        let previous = old.remove(&item.id);
        if let Some((_, previous)) = previous {
            if is_unchanged(previous, item.object(), &item.path, index, package.host) {
                continue;
            }
            comparison.add_old(previous);
        }
        let path = item.path.clone();
        let order = write_order(&item.id, item.object());
        let mut object = item.into_object();
        let text = package.emit_at(&mut object, &path, index);
        let new = NewItem { text, path, index, is_secret: object.kind() == "Secret", order };
        update.written.push((previous.map(|(position, _)| position), new));
        comparison.add_new(object);
    }

    // What remains is no longer generated. No run deletes a key.
    old.retain(|id, _| cluster.part.includes(id) && **id != ItemId::KEY);
    let mut obsolete: Vec<Found<'_>> = old.into_values().collect();
    obsolete.sort_by_key(|(_, item)| (&item.path, item.index));
    for (position, item) in obsolete {
        update.removed.push(position);
        comparison.add_old(item);
    }

    let replaced = update.written.iter().filter_map(|(position, _)| *position);
    let old_files = replaced
        .chain(update.removed.iter().copied())
        .map(|position| &package.items[position].path);
    update.vacated_files =
        old_files.filter(|file| !next_index_by_file.contains_key(*file)).cloned().collect();
    update.has_changes = !update.written.is_empty();
    let current = planned.pending.items.iter().filter_map(|item| item.content.identity());
    (update, comparison.finish(current))
}

fn is_unchanged(old: &Item<'_>, object: &Node, file: &str, index: usize, host: Host) -> bool {
    (!host.has_files || (old.path == file && old.index == index))
        && old
            .marks
            .owner
            .as_ref()
            .is_some_and(|owner| owner.fingerprint == package::fingerprint(object))
}

fn write_order(id: &ItemId, object: &Node) -> WriteOrder {
    match object.annotation(annotation::INPUTS) {
        _ if *id == ItemId::KEY => WriteOrder::Key,
        Some(_) => WriteOrder::BuiltSecret,
        None => WriteOrder::Other,
    }
}
