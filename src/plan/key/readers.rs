//! Which hub keys can read a cluster's secrets, and which once could.
//!
//! The config shows only today's `hub.recipients`. Without this record, a key that has left them
//! would look like one of the user's own. It has digests, so that a search for a withdrawn key
//! finds only the files that still need work.

use std::collections::BTreeSet;

use super::examples::is_example;
use super::stored::StoredKey;
use crate::api::names::short_hash;
use crate::api::sops;
use crate::krm::ObjectExt;
use crate::layout::{self, ItemId, annotation};
use crate::package::Package;
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Readers {
    /// The number of generated keys that the `current` ones can read.
    pub key_count: usize,
    current: BTreeSet<String>,
    withdrawn: BTreeSet<String>,
    /// A cluster key of the user's that is sealed to the `current` ones.
    sealed_key: Option<String>,
}

impl Readers {
    /// As the last render left them. `key` is the cluster's generated key.
    pub fn stored(cluster: &str, key: Option<&StoredKey>, package: &Package<'_>) -> Readers {
        let find = |id: ItemId| {
            let mut items = package.generated_for(cluster).map(|(_, item)| item);
            items.find(|item| item.id() == Some(&id)).map(|item| item.object())
        };
        let mut readers = Readers::default();
        let mut is_recorded = false;
        if let Some(record) = find(layout::readers_id()) {
            is_recorded = readers.add_annotations(&record);
        }
        if let Some(key) = key {
            readers.key_count = key.public_keys.len();
            is_recorded |= readers.add_annotations(&key.sealed);
            readers.current.extend(digests(&sops::recipients(&key.sealed)));
        }
        if !is_recorded && let Some(rules) = find(ItemId::SOPS_CONFIG) {
            // Earlier formats have no record. Our rule is the last, and starts with the cluster's key.
            let rule = rules["creation_rules"].items().last().cloned().unwrap_or_default();
            let hub_keys: Vec<&str> = rule["age"].text().split(',').skip(1).collect();
            readers.current.extend(digests(&hub_keys));
        }
        readers
    }

    /// Returns whether the object has a record.
    fn add_annotations(&mut self, object: &Node) -> bool {
        let Some(readers) = object.annotation(annotation::READERS) else { return false };
        let mut words = readers.split_whitespace();
        self.key_count = words.next().and_then(|count| count.parse().ok()).unwrap_or(0);
        self.current.extend(words.map(str::to_owned));

        let withdrawn = object.annotation(annotation::WITHDRAWN).unwrap_or_default();
        self.withdrawn.extend(withdrawn.split_whitespace().map(str::to_owned));
        self.sealed_key = object.annotation(annotation::SEALED_KEY).map(str::to_owned);
        true
    }

    /// Whether a key that can read today is not among `recipients`.
    pub fn are_reduced_to(&self, recipients: &[&str]) -> bool {
        !recipients.is_empty() && !self.current.is_subset(&digests(recipients))
    }

    /// The readers after a render for `recipients`. A config without any changes nothing.
    pub fn changed_to(&self, recipients: &[&str]) -> Readers {
        let mut next = self.clone();
        if recipients.is_empty() {
            return next;
        }
        if self.are_reduced_to(recipients) {
            next.withdrawn.extend(self.sealed_key.clone());
        }
        next.current = digests(recipients);
        next.withdrawn.extend(self.current.iter().cloned());
        next.withdrawn.retain(|digest| !next.current.contains(digest));
        next
    }

    pub fn set_sealed_key(&mut self, public_key: Option<&str>) {
        self.sealed_key = public_key.map(short_hash);
    }

    /// Whether the key has left the hub's, or is a cluster key of the user's that such a key could read.
    pub fn is_withdrawn(&self, key: &str) -> bool {
        !self.withdrawn.is_empty() && self.withdrawn.contains(&short_hash(key))
    }

    pub(super) fn current(&self) -> &BTreeSet<String> {
        &self.current
    }

    pub(super) fn withdrawn(&self) -> &BTreeSet<String> {
        &self.withdrawn
    }

    /// Each annotation of the record, with `None` if it is left out.
    pub fn annotations(&self) -> [(&'static str, Option<String>); 3] {
        let mut readers = vec![self.key_count.to_string()];
        readers.extend(self.current.iter().cloned());
        let withdrawn = Vec::from_iter(self.withdrawn.iter().cloned()).join(" ");
        [
            (annotation::READERS, Some(readers.join(" "))),
            (annotation::WITHDRAWN, if withdrawn.is_empty() { None } else { Some(withdrawn) }),
            (annotation::SEALED_KEY, self.sealed_key.clone()),
        ]
    }
}

/// An example's key is left out, since nobody has read anything with it.
fn digests(recipients: &[&str]) -> BTreeSet<String> {
    recipients.iter().filter(|key| !is_example(key)).map(|key| short_hash(key)).collect()
}
