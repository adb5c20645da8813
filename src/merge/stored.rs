//! The items that earlier runs generated.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{self, ItemId, annotation};
use crate::package::{Found, Item, Package};

/// The clusters that have items in the package but are not in this run.
pub fn other_clusters<'p, 'c>(
    package: &'p Package<'_>,
    clusters: impl Iterator<Item = &'c String>,
) -> Vec<&'p str> {
    let own: HashSet<&str> = clusters.map(String::as_str).collect();
    package.clusters().filter(|name| !own.contains(name)).collect()
}

pub fn hub_items<'p>(
    package: &'p Package<'p>,
    cluster: &str,
) -> impl Iterator<Item = &'p Item<'p>> + use<'p> {
    let items = package.generated_for(cluster).map(|(_, item)| item);
    items.filter(|item| item.is_in_hub_part())
}

/// A cluster's items by id. The position of a leftover copy of its key is added to `removed`.
pub fn by_id<'p>(
    cluster: &str,
    package: &'p Package<'p>,
    removed: &mut Vec<usize>,
    diagnostics: &mut Vec<Diagnostic>,
) -> HashMap<&'p ItemId, Found<'p>> {
    let mut by_id: HashMap<&ItemId, Found<'p>> = HashMap::new();
    for found @ (position, item) in package.generated_for(cluster) {
        let Some(id) = item.id() else { continue };
        let (first_position, first) = *by_id.entry(id).or_insert(found);
        if first_position == position {
            continue;
        }
        if item.is_generated_key() && is_same_key(cluster, first, item) {
            let is_newer = item.public_keys().len() > first.public_keys().len();
            removed.push(if is_newer { first_position } else { position });
            if is_newer {
                by_id.insert(id, found);
            }
            continue;
        }
        let cause = if first.location() == item.location() {
            format!("two objects in {} have the id `{id}` of {cluster}", item.location())
        } else {
            format!(
                "{} and {} both have the id `{id}` of {cluster}",
                first.location(),
                item.location()
            )
        };
        let remedy = if item.is_generated_key() {
            "keep the key that the cluster has, as Git's history shows it, and move the other out of the package".to_owned()
        } else {
            format!("remove the copy, or remove its `{}` annotations", annotation::PREFIX)
        };
        diagnostics.push(
            Diagnostic::new(Code::TWO_OWNERS, cause, remedy).at("cluster").in_file(&item.path),
        );
    }
    by_id
}

/// A run that is killed while it moves a key leaves the key in both files. The new file may have
/// more generations.
fn is_same_key(cluster: &str, first: &Item<'_>, second: &Item<'_>) -> bool {
    let is_whole = |item: &Item<'_>| {
        layout::is_key_file(cluster, &item.identity.name, &item.path)
            && item.object()["stringData"].entries().len() == item.public_keys().len()
    };
    is_whole(first)
        && is_whole(second)
        && first.public_keys().iter().zip(second.public_keys()).all(|(a, b)| a == b)
}
