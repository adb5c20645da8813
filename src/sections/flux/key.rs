//! The cluster's own age key.

use crate::api::flux::{NAMESPACE, NEVER_PRUNE, WATCH};
use crate::api::meta::ObjectMeta;
use crate::config::types::{Key, KeyMode, SecretSource};
use crate::plan::{KeyEntries, Origin, Planner, RequiredKeys, Secret};
use crate::sections::credentials::SecretUsage;
use crate::sections::section::Context;

pub const FIELD: &str = "cluster.key";
const USAGE: SecretUsage = SecretUsage {
    default_keys: &[("age.agekey", "agekey")],
    required: RequiredKeys(&[&["*.agekey"]]),
};

/// The Secret with the key, if the cluster has one. `entries` is for a generated key.
pub fn secret(entries: KeyEntries, context: Context<'_>, planner: &mut Planner) -> Option<Secret> {
    match context.config.key() {
        Key::Text(KeyMode::None | KeyMode::Controller) => None,
        Key::Text(KeyMode::Generate) => {
            let origin = Origin::Generate { entries, generations: context.config.key_generation() };
            Some(Secret::new(metadata(context), origin, FIELD))
        }
        Key::Map(key) => {
            let source = SecretSource {
                copy: key.copy.clone(),
                seal: key.seal.clone(),
                keys: key.keys.clone(),
                encoding: None,
            };
            let mut secret = planner.accept(USAGE.secret(&source, metadata(context), FIELD))?;
            if let Origin::Seal { public_key, .. } = &mut secret.origin {
                *public_key = Some(key.recipient.to_string());
            }
            Some(secret)
        }
    }
}

pub fn metadata(context: Context<'_>) -> ObjectMeta {
    ObjectMeta::new(context.cluster.layout.key_secret(), NAMESPACE)
        .labelled(WATCH)
        .annotated(NEVER_PRUNE)
}
