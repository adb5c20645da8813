//! The keys in the package that no cluster of the run delivers any more.

use std::collections::{HashMap, HashSet};

use super::sealer::Sealer;
use super::{key, ring, sops};
use crate::diagnostic::Diagnostic;
use crate::krm::Change;
use crate::package::{Changes, NewItem, Package, WriteOrder};
use crate::plan::key::{Readers, Ring, StoredKey, Withdrawals};
use crate::plan::{Cluster, Fleet};
use crate::yaml::Node;

/// Does what concerns the keys of several clusters, once each of them is sealed.
pub fn finish_rotation(
    fleet: &Fleet,
    sealer: &Sealer<'_>,
    changes: &mut Changes,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let package = sealer.package;
    let clusters = &Vec::from_iter(fleet.each_cluster());
    for name in fleet.clusters.iter().filter_map(key::taken_over_from) {
        remove_key(name, package, changes);
    }
    remove_retired_duplicates(clusters, package, changes);

    let left = left_keys(clusters, package, changes);
    if let Some(first) = clusters.first()
        && !left.is_empty()
    {
        let withdrawals = Withdrawals::of(clusters.clone(), package, &fleet.others.hub_recipients);
        for (name, position) in left {
            let Some(stored) = StoredKey::in_package(name, package) else { continue };
            match reseal_left_key(stored, &withdrawals, sealer) {
                Ok(Some(sealed)) => replace_key(position, sealed, package, changes),
                Ok(None) => {}
                Err(error) => diagnostics.push(first.locate(error)),
            }
        }
    }
    sealer.locked.join(package, diagnostics);
}

/// A key that no config names has no `hub.recipients` of its own, so it follows the clusters that
/// had the same. `None` if none of its recipients is withdrawn.
pub(super) fn reseal_left_key(
    stored: StoredKey,
    withdrawals: &Withdrawals<'_>,
    sealer: &Sealer<'_>,
) -> Result<Option<Node>, Diagnostic> {
    let name = stored.cluster.clone();
    let readers = Readers::stored(&name, Some(&stored), sealer.package);
    let Some(recipients) = withdrawals.recipients_for(&readers, &sops::recipients(&stored.sealed))
    else {
        return Ok(None);
    };
    let recipients: Vec<&str> = recipients.iter().map(String::as_str).collect();
    let mut ring = Ring::left_behind(stored, &recipients, sealer.package);
    ring.fill();
    ring::seal_unused(&ring, &name, &recipients, sealer).map(Some)
}

/// The clusters outside the run of which only the key stays, each with the position of that key.
fn left_keys<'p>(
    clusters: &[&Cluster],
    package: &'p Package<'_>,
    changes: &Changes,
) -> Vec<(&'p str, usize)> {
    let own: HashSet<&str> = clusters.iter().map(|cluster| cluster.name.as_str()).collect();
    let mut left = Vec::new();
    for name in package.clusters().filter(|name| !own.contains(name)) {
        let mut items = package.generated_for(name).collect::<Vec<_>>();
        items.retain(|(position, _)| !matches!(changes.existing[*position], Change::Remove));
        if let [(position, item)] = items[..]
            && item.is_generated_key()
        {
            left.push((name, position));
        }
    }
    left
}

/// A retired cluster gives up a key that a running one has in full. That is what a copied folder
/// leaves behind, or a rename that was killed.
fn remove_retired_duplicates(clusters: &[&Cluster], package: &Package<'_>, changes: &mut Changes) {
    let (retired, running): (Vec<&Cluster>, Vec<&Cluster>) =
        clusters.iter().copied().partition(|cluster| cluster.is_absent());
    if retired.is_empty() {
        return;
    }
    let ring_of = |cluster: &Cluster| Some(package.generated_key_of(&cluster.name)?.public_keys());
    let mut by_first_key = HashMap::new();
    for ring in running.into_iter().filter_map(ring_of) {
        by_first_key.insert(ring.first(), ring);
    }
    for cluster in retired {
        let Some(ring) = ring_of(cluster).filter(|ring| !ring.is_empty()) else { continue };
        if by_first_key.get(&ring.first()).is_some_and(|other| other.starts_with(ring)) {
            remove_key(&cluster.name, package, changes);
        }
    }
}

fn remove_key(cluster: &str, package: &Package<'_>, changes: &mut Changes) {
    for (position, item) in package.generated_for(cluster) {
        if item.is_generated_key() {
            changes.existing[position] = Change::Remove;
        }
    }
}

fn replace_key(position: usize, mut sealed: Node, package: &Package<'_>, changes: &mut Changes) {
    let old = &package.items[position];
    let item = NewItem {
        path: old.path.clone(),
        index: old.index,
        text: package.emit_at(&mut sealed, &old.path, old.index),
        is_secret: true,
        order: WriteOrder::Key,
    };
    changes.put(Some(position), item);
}
