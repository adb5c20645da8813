//! The cluster's own age key.

use crate::config::types::{Key, KeyMode, Source};
use crate::config::{Cluster, Usage};
use crate::model::flux::{NAMESPACE, NEVER_PRUNE};
use crate::model::{KEY_FIELD, KeyEntries, Needs, Origin, Plan, Secret};

/// The key as the Secret `name`, unless the cluster has none. `entries` is for a generated one.
pub fn secret(
    name: &str,
    entries: KeyEntries,
    cluster: &Cluster,
    plan: &mut Plan,
) -> Option<Secret> {
    let origin = match cluster.key() {
        Key::Text(KeyMode::None) => return None,
        Key::Text(KeyMode::Generate) => Origin::Generate(entries),
        Key::Map(key) => {
            let source =
                Source { copy: key.copy.clone(), seal: key.seal.clone(), keys: key.keys.clone() };
            let usage =
                Usage { default_keys: &[("age.agekey", "agekey")], needs: Needs(&[&["*.agekey"]]) };
            source.origin(usage, KEY_FIELD, &mut plan.findings)
        }
    };
    Some(from_origin(name, origin))
}

pub fn from_origin(name: &str, origin: Origin) -> Secret {
    Secret::new(name, NAMESPACE, origin, KEY_FIELD).annotated(NEVER_PRUNE)
}
