//! Merges the spec, a cluster's groups and its own entry, and finds which of them set a field.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::diagnostic::{FieldPath, Segment};
use crate::yaml::Node;

/// The key with which an entry drops an earlier one of the same name.
const REMOVE: &str = "remove";
/// Lists that are appended to.
const APPENDED_LISTS: [&str; 5] =
    ["patches", "outputPatches", "prune", "clear-secret", "plain-http"];
/// Lists below this key are replaced, as Helm does.
const VALUES: &str = "values";

/// What one layer contributes to a value.
#[derive(Clone, Copy)]
pub struct Share<'n> {
    pub node: &'n Node,
    layer: usize,
    merges_lists: bool,
    /// Its position, if it is an entry of a list.
    index: usize,
}

impl<'n> Share<'n> {
    /// Each layer comes with whether its lists merge with earlier ones.
    pub fn of_layers(layers: impl IntoIterator<Item = (&'n Node, bool)>) -> Vec<Share<'n>> {
        let share = |(layer, (node, merges_lists))| Share { node, layer, merges_lists, index: 0 };
        layers.into_iter().enumerate().map(share).collect()
    }

    fn child(self, key: &str, node: &'n Node) -> Self {
        Share { node, merges_lists: self.merges_lists && key != VALUES, ..self }
    }
}

/// The last shares, back to the one that replaces those before it.
fn effective<'s, 'n>(shares: &'s [Share<'n>], key: &str) -> &'s [Share<'n>] {
    // A Secret in `valuesFrom` has no `name`, and must not make its list replace another.
    let has_name = |entry: &Node| ["name", "seal", "copy"].iter().any(|key| !entry[key].is_null());
    let is_named = |node: &Node| node.items().iter().all(has_name);
    let merges = |earlier: &Share<'_>, later: &Share<'_>| match (earlier.node, later.node) {
        (Node::Map(_), Node::Map(_)) => true,
        (Node::List(_), Node::List(_)) if later.merges_lists => {
            let removes =
                later.node.items().iter().any(|node| is_removal(&Share { node, ..*later }));
            APPENDED_LISTS.contains(&key)
                || removes
                || (is_named(earlier.node) && is_named(later.node))
        }
        _ => false,
    };
    let start = (1..shares.len()).rev().find(|&at| !merges(&shares[at - 1], &shares[at]));
    &shares[start.unwrap_or(0)..]
}

/// The shares of each entry of a list.
fn entries<'n>(lists: &[Share<'n>]) -> Vec<Vec<Share<'n>>> {
    let mut merged: Vec<Vec<Share<'n>>> = Vec::new();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for list in lists {
        let earlier = merged.len();
        for (index, node) in list.node.items().iter().enumerate() {
            let share = Share { node, index, ..*list };
            let namesakes = by_name.entry(name_of(node).unwrap_or_default()).or_default();
            let is_same = |at: &usize| {
                merged[*at].last().is_some_and(|last| {
                    last.layer != list.layer && is_same_entry(merged[*at][0].node, node)
                })
            };
            let same: Vec<usize> =
                namesakes.iter().copied().take_while(|at| *at < earlier).filter(is_same).collect();
            if is_removal(&share) {
                for at in same.iter() {
                    merged[*at].clear();
                }
            } else if let Some(at) = same.first() {
                merged[*at].push(share);
            } else {
                namesakes.push(merged.len());
                merged.push(vec![share]);
            }
        }
    }
    merged.retain(|shares| !shares.is_empty());
    merged
}

/// A bare name is short for `{name: ...}`.
pub fn name_of(entry: &Node) -> Option<&str> {
    entry.as_str().or(entry["name"].as_str())
}

fn is_removal(entry: &Share<'_>) -> bool {
    entry.merges_lists && entry.node[REMOVE].is_true() && !entry.node["name"].is_null()
}

/// Two Secrets or health checks may share a name.
fn is_same_entry(earlier: &Node, later: &Node) -> bool {
    let agrees =
        |key: &&str| later[key].is_null() || earlier[key].is_null() || earlier[key] == later[key];
    let is_namespaced = !earlier["from"].is_null() || !earlier["kind"].is_null();
    name_of(later).is_some()
        && name_of(earlier) == name_of(later)
        && (!is_namespaced || ["namespace", "kind"].iter().all(agrees))
}

/// `key` is the key that the shares are under.
pub fn merge(shares: &[Share<'_>], key: &str) -> Node {
    let shares = effective(shares, key);
    match shares {
        [] => Node::Null,
        [only] if !only.merges_lists => only.node.clone(),
        [Share { node: Node::Map(_), .. }, ..] => {
            let mut children: IndexMap<&str, Vec<Share<'_>>> = IndexMap::new();
            for share in shares {
                for (key, node) in share.node.entries() {
                    children.entry(key).or_default().push(share.child(key, node));
                }
            }
            Node::pairs(children.iter().map(|(key, shares)| (key, merge(shares, key))))
        }
        [Share { node: Node::List(_), .. }, ..] => {
            Node::List(entries(shares).iter().map(|shares| merge(shares, "")).collect())
        }
        [.., last] => last.node.clone(),
    }
}

/// The layer that sets `field` of the merged tree, and the field's path there. One that is missing
/// belongs to the first layer with its nearest parent, or to the last if `is_last_preferred`.
pub fn origin(
    layers: &[Share<'_>],
    field: &[Segment],
    is_last_preferred: bool,
) -> (usize, FieldPath) {
    let mut shares = layers.to_vec();
    let mut paths = vec![FieldPath::default(); layers.len()];
    for (depth, segment) in field.iter().enumerate() {
        let children: Vec<Share<'_>> = match segment {
            Segment::Key(key) => {
                let all =
                    shares.iter().filter_map(|share| Some(share.child(key, share.node.get(key)?)));
                effective(&all.collect::<Vec<_>>(), key).to_vec()
            }
            Segment::Index(index) => match shares[..] {
                [only] if !only.merges_lists => {
                    Vec::from_iter(only.node.items().get(*index).map(|node| Share {
                        node,
                        index: *index,
                        ..only
                    }))
                }
                _ => entries(&shares).into_iter().nth(*index).unwrap_or_default(),
            },
        };
        if children.is_empty() {
            let layer = shares[if is_last_preferred { shares.len() - 1 } else { 0 }].layer;
            return (layer, paths[layer].join(&field[depth..]));
        }
        for Share { layer, index, .. } in &children {
            paths[*layer] = match segment {
                Segment::Key(key) => paths[*layer].key(key.clone()),
                Segment::Index(_) => paths[*layer].index(*index),
            };
        }
        shares = children;
    }
    let layer = shares[shares.len() - 1].layer;
    (layer, paths.swap_remove(layer))
}

/// The path and name of each entry below `node` that drops another.
pub fn removals<'n>(node: &'n Node, field: &FieldPath, found: &mut Vec<(FieldPath, &'n str)>) {
    for (key, value) in node.entries().iter().filter(|(key, _)| key != VALUES) {
        removals(value, &field.key(key.clone()), found);
    }
    let entries = field.clone().entries(node.items()).filter(|(_, entry)| entry[REMOVE].is_true());
    found.extend(entries.map(|(field, entry)| (field, entry["name"].text())));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    fn merged(layers: &[(&str, bool)]) -> Node {
        let trees: Vec<_> =
            layers.iter().map(|(text, merges)| (parse(text).unwrap(), *merges)).collect();
        merge(&Share::of_layers(trees.iter().map(|(tree, merges)| (tree, *merges))), "")
    }

    #[test]
    fn a_group_merges_named_entries_appends_patches_and_replaces_other_lists() {
        let spec = "{a: [{name: x, v: 1}, {name: z}], patches: [{p: 1}], b: [1], values: {c: [{name: x}]}}";
        let group = "{a: [{name: x, w: 2}, {name: z, remove: true}, {name: new}], patches: [{p: 2}], b: [2], values: {c: [{name: z}]}}";
        let expected = "{a: [{name: x, v: 1, w: 2}, {name: new}], patches: [{p: 1}, {p: 2}], b: [2], values: {c: [{name: z}]}}";
        assert_eq!(merged(&[(spec, false), (group, true)]), parse(expected).unwrap());
    }

    #[test]
    fn overrides_replace_lists_and_null_removes() {
        let layers = [("{a: [{name: x}], b: {c: 1}}", false), ("{a: [{name: z}], b: null}", false)];
        assert_eq!(merged(&layers), parse("{a: [{name: z}], b: null}").unwrap());
    }

    #[test]
    fn secrets_with_one_name_in_two_namespaces_stay_apart() {
        let [first, second] =
            ["a", "b"].map(|namespace| format!("[{{name: x, namespace: {namespace}, from: z}}]"));
        assert_eq!(merged(&[(&first, false), (&second, true)]).items().len(), 2);
    }

    #[test]
    fn a_field_is_traced_to_its_layer_and_position() {
        let trees = [
            "{a: [{name: x}, {name: z, v: 1}]}",
            "{a: [{name: x, remove: true}, {name: z, w: 2}]}",
        ];
        let trees = trees.map(|text| parse(text).unwrap());
        let layers = Share::of_layers([(&trees[0], false), (&trees[1], true)]);
        let entry = FieldPath::from("a").index(0);
        let trace = |key| origin(&layers, &entry.key(key), false);
        let expected = |layer, key| (layer, FieldPath::from("a").index(1).key(key));
        assert_eq!(
            [trace("v"), trace("w"), trace("missing")],
            [expected(0, "v"), expected(1, "w"), expected(0, "missing")]
        );
    }
}
