//! The keys that have left `hub.recipients`, for all clusters of a run.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use rayon::prelude::*;

use super::readers::Readers;
use super::stored::StoredKey;
use crate::api::names::short_hash;
use crate::package::Package;
use crate::plan::cluster::Cluster;

pub struct Withdrawals<'c> {
    by_digest: HashMap<String, Withdrawal<'c>>,
    /// The digests of the keys that clusters of this run still use.
    in_use: HashSet<String>,
    /// The same for the package's other configs.
    in_use_elsewhere: HashSet<String>,
}

#[derive(Default)]
struct Withdrawal<'c> {
    clusters: HashSet<&'c str>,
    /// The hub keys that those clusters have now.
    successors: IndexSet<&'c str>,
}

impl<'c> Withdrawals<'c> {
    /// `other_recipients` are the hub keys of the package's other configs.
    pub fn of(
        clusters: Vec<&'c Cluster>,
        package: &Package<'_>,
        other_recipients: &BTreeSet<String>,
    ) -> Self {
        let all: Vec<_> = clusters
            .into_par_iter()
            .map(|cluster| {
                let key = StoredKey::of(cluster, package);
                let readers = Readers::stored(&cluster.name, key.as_ref(), package);
                (cluster, readers.changed_to(&cluster.hub.recipients()))
            })
            .collect();
        let mut by_digest: HashMap<String, Withdrawal<'c>> = HashMap::new();
        let mut in_use = HashSet::new();
        for (cluster, readers) in all {
            in_use.extend(readers.current().iter().cloned());
            in_use.extend(cluster.provided_key.as_deref().map(short_hash));
            for digest in readers.withdrawn() {
                let withdrawal = by_digest.entry(digest.clone()).or_default();
                withdrawal.clusters.insert(&cluster.name);
                withdrawal.successors.extend(cluster.hub.recipients());
            }
        }
        let in_use_elsewhere = other_recipients.iter().map(|key| short_hash(key)).collect();
        Withdrawals { by_digest, in_use, in_use_elsewhere }
    }

    pub fn is_empty(&self) -> bool {
        self.by_digest.is_empty()
    }

    /// The keys that take the place of `key`, if a file of these clusters must not name it any more.
    /// A key that other clusters still use is withdrawn only from the files of those that it has left.
    pub fn successors(&self, key: &str, owners: &[&Cluster]) -> Option<Vec<&'c str>> {
        if self.is_empty() {
            return None;
        }
        let digest = short_hash(key);
        let withdrawal = self.by_digest.get(&digest)?;
        let uses_it = |cluster: &&Cluster| {
            cluster.hub.recipients.iter().chain(&cluster.provided_key).any(|own| own == key)
        };
        let has_left = owners.iter().any(|cluster| withdrawal.clusters.contains(&*cluster.name));
        let is_needed = self.in_use_elsewhere.contains(&digest)
            || owners.iter().any(uses_it)
            || (self.in_use.contains(&digest) && !has_left);
        if is_needed {
            return None;
        }
        Some(withdrawal.successors.iter().copied().collect())
    }

    /// The recipients for what no cluster owns, if one of its `readers` is withdrawn.
    /// `present` are the recipients that it has.
    pub fn recipients_for(&self, readers: &Readers, present: &[&str]) -> Option<Vec<String>> {
        let withdrawal_of = |digest: &String| {
            let is_needed = self.in_use.contains(digest) || self.in_use_elsewhere.contains(digest);
            if is_needed { None } else { self.by_digest.get(digest) }
        };
        let withdrawals: Vec<_> = readers.current().iter().filter_map(withdrawal_of).collect();
        if withdrawals.is_empty() {
            return None;
        }
        let mut recipients: IndexSet<&str> = present.iter().copied().collect();
        recipients.retain(|key| withdrawal_of(&short_hash(key)).is_none());
        for withdrawal in withdrawals {
            recipients.extend(&withdrawal.successors);
        }
        Some(recipients.into_iter().map(str::to_owned).collect())
    }
}
