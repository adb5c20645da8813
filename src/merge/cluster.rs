//! Compares one cluster's new items with its old ones, by id.

use std::collections::HashMap;

use super::difference::Comparison;
use super::outgoing::{self, Outgoing};
use super::stored;
use crate::diagnostic::Diagnostic;
use crate::krm::{self, Host, Identity};
use crate::layout::{ItemId, annotation};
use crate::package::{self, Difference, Found, Item, NewItem, Package, WriteOrder};
use crate::plan::{Cluster, Destination};
use crate::secrets::SealedItem;
use crate::yaml::Node;

#[derive(Default)]
pub struct Update {
    /// New and changed items, each with the position of the one that it replaces.
    pub(super) written: Vec<(Option<usize>, NewItem)>,
    pub(super) removed: Vec<usize>,
    pub(super) hub_files: Vec<String>,
    /// Files that no longer have any of the cluster's items.
    pub vacated_files: Vec<String>,
}

impl Update {
    pub fn has_changes(&self) -> bool {
        !self.written.is_empty()
    }
}

pub fn compare(
    cluster: &Cluster,
    items: Vec<SealedItem>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Update, Difference) {
    let (mut update, mut comparison) = (Update::default(), Comparison::default());
    let mut old = stored::by_id(&cluster.name, package, &mut update.removed, diagnostics);
    let current = items.iter().map(|item| Identity::of(item.object())).collect();
    let mut counts: HashMap<String, usize> = HashMap::with_capacity(items.len());
    for Outgoing { id, path, destination, mut object } in outgoing::of(items, cluster, package.host)
    {
        let count = counts.entry(path.clone()).or_default();
        let index = std::mem::replace(count, *count + 1);
        if index == 0 && destination == Destination::HubPart {
            update.hub_files.push(path.clone());
        }
        let previous = old.remove(&id);
        if previous.is_some_and(|(_, old)| is_unchanged(old, &object, &path, index, package.host)) {
            continue;
        }
        let (is_secret, order) = (object["kind"].text() == "Secret", write_order(&id, &object));
        let new = NewItem {
            text: package.emit_at(&mut object, &path, index),
            path,
            index,
            is_secret,
            order,
        };
        update.written.push((previous.map(|(position, _)| position), new));
        previous.inspect(|(_, old)| comparison.add_old(old));
        comparison.add_new(object);
    }

    // What remains is no longer generated. No run deletes a key.
    old.retain(|id, _| cluster.part.includes(id) && **id != ItemId::KEY);
    let mut obsolete: Vec<Found<'_>> = old.into_values().collect();
    obsolete.sort_by_key(|(_, item)| (&item.path, item.index));
    update.removed.extend(obsolete.iter().map(|(position, _)| position));
    obsolete.into_iter().for_each(|(_, item)| comparison.add_old(item));

    let replaced = update.written.iter().filter_map(|(position, _)| *position);
    let old_files = replaced
        .chain(update.removed.iter().copied())
        .map(|position| &package.items[position].path);
    update.vacated_files = old_files.filter(|file| !counts.contains_key(*file)).cloned().collect();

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
    match krm::annotation::get(object, annotation::INPUTS) {
        _ if *id == ItemId::KEY => WriteOrder::Key,
        Some(_) => WriteOrder::BuiltSecret,
        None => WriteOrder::Other,
    }
}
