//! Joins the texts that differ only in their cluster's name.

use std::hash::Hash;

use indexmap::IndexMap;

use crate::diagnostic::replace_word;

/// Stands for the name in a text about several clusters.
const ANY_CLUSTER: &str = "<cluster>";

/// Each text comes with its kind and its clusters. Only texts of one kind are joined.
pub fn fold<'n, K: Eq + Hash>(
    texts: impl Iterator<Item = (K, Vec<&'n str>, String)>,
) -> Vec<(K, Vec<&'n str>, String)> {
    let mut groups: IndexMap<(K, String), (Vec<&str>, String)> = IndexMap::new();
    for (kind, names, text) in texts {
        let general = match names[..] {
            [only] => replace_word(&text, only, ANY_CLUSTER),
            _ => text.clone(),
        };
        groups.entry((kind, general)).or_insert((Vec::new(), text)).0.extend(names);
    }
    let choose = |((kind, general), (names, first)): ((K, String), (Vec<&'n str>, String))| {
        let text = if names.len() > 1 { general } else { first };
        (kind, names, text)
    };
    groups.into_iter().map(choose).collect()
}
