//! Finds the key that was generated for a cluster, in the package or in the config.

use super::examples::is_sealed_to_examples;
use crate::api::sops;
use crate::layout::ItemId;
use crate::package::{Package, public_keys};
use crate::plan::cluster::Cluster;
use crate::yaml::Node;

pub struct StoredKey {
    /// The name of the cluster that it is stored under.
    pub cluster: String,
    pub sealed: Node,
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// `None` if it is in the config.
    pub file: Option<String>,
    /// For a key in the config: a file of the package that has another key for the same cluster.
    pub conflict: Option<String>,
}

impl StoredKey {
    /// If both the package and the config have one, it is the one that is further ahead.
    pub fn of(cluster: &Cluster, package: &Package<'_>) -> Option<StoredKey> {
        let in_package = StoredKey::in_package(&cluster.name, package);
        let Some(mut in_config) = StoredKey::in_config(&cluster.name, cluster) else {
            return in_package;
        };
        let Some(in_package) = in_package else { return Some(in_config) };

        let mut pairs = in_package.public_keys.iter().zip(&in_config.public_keys);
        if pairs.any(|(first, second)| first != second) {
            if is_sealed_to_examples(&in_config.sealed) {
                return Some(in_package);
            }
            if !is_sealed_to_examples(&in_package.sealed) {
                in_config.conflict = in_package.file;
            }
            return Some(in_config);
        }
        let recipients = cluster.hub.recipients();
        let rank = |key: &StoredKey| (key.public_keys.len(), key.is_sealed_to(&recipients));
        Some(if rank(&in_config) > rank(&in_package) { in_config } else { in_package })
    }

    /// The key of a cluster that the config has just renamed.
    pub fn of_predecessor(cluster: &Cluster, package: &Package<'_>) -> Option<StoredKey> {
        StoredKey::in_package(cluster.predecessor(package)?, package)
    }

    pub fn in_package(name: &str, package: &Package<'_>) -> Option<StoredKey> {
        let items = package.generated_for(name).map(|(_, item)| item);
        let keys = items.filter(|item| item.is_generated_key());
        // A run that was killed may have left an earlier generation in another file.
        let newest = keys.min_by_key(|item| std::cmp::Reverse(item.public_keys().len()))?;
        Some(StoredKey::new(name, newest.object(), Some(newest.location())))
    }

    /// The key for `name` in the config that `neighbour` comes from.
    pub fn in_config(name: &str, neighbour: &Cluster) -> Option<StoredKey> {
        let sealed = neighbour.embedded.generated_for(name, &ItemId::KEY)?;
        Some(StoredKey::new(name, sealed.clone(), None))
    }

    fn new(cluster: &str, sealed: Node, file: Option<String>) -> StoredKey {
        let public_keys = public_keys(&sealed);
        StoredKey { cluster: cluster.to_owned(), sealed, public_keys, file, conflict: None }
    }

    pub fn location(&self) -> &str {
        self.file.as_deref().unwrap_or("the config")
    }

    /// Whether its age recipients are exactly these.
    pub fn is_sealed_to(&self, recipients: &[&str]) -> bool {
        let present = sops::recipients(&self.sealed);
        present.len() == recipients.len() && recipients.iter().all(|key| present.contains(key))
    }
}
