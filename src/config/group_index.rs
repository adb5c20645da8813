//! Finds a config's groups by name and by label, without looking at each.

use std::collections::{HashMap, HashSet};

use crate::yaml::{Node, Text};

pub const MATCH_LABELS: &str = "matchLabels";

/// The positions are those of the entries of `spec.groups`.
#[derive(Default)]
pub struct GroupIndex {
    by_name: HashMap<Text, usize>,
    label_keys: HashSet<Text>,
    /// A group is listed under the label that the fewest others ask for, or under `None` if it
    /// matches every cluster.
    by_label: HashMap<Option<(Text, Text)>, Vec<usize>>,
}

pub fn labels(map: &Node) -> impl Iterator<Item = (Text, Text)> {
    map.entries().iter().map(|(key, value)| (key.clone(), value.text().into()))
}

impl GroupIndex {
    pub fn of(groups: &Node) -> GroupIndex {
        let (mut index, mut counts) = (GroupIndex::default(), HashMap::new());
        for label in groups.entries().iter().flat_map(|(_, group)| labels(&group[MATCH_LABELS])) {
            index.label_keys.insert(label.0.clone());
            *counts.entry(label).or_insert(0) += 1;
        }
        for (position, (name, group)) in groups.entries().iter().enumerate() {
            index.by_name.insert(name.clone(), position);
            if group[MATCH_LABELS].is_map() {
                let rarest = labels(&group[MATCH_LABELS]).min_by_key(|label| counts[label]);
                index.by_label.entry(rarest).or_default().push(position);
            }
        }
        index
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn matches_on(&self, key: &str) -> bool {
        self.label_keys.contains(key)
    }

    /// The groups that may match these labels.
    pub fn candidates(
        &self,
        labels: impl Iterator<Item = (Text, Text)>,
    ) -> impl Iterator<Item = usize> {
        labels
            .map(Some)
            .chain([None])
            .filter_map(|label| self.by_label.get(&label))
            .flatten()
            .copied()
    }
}
