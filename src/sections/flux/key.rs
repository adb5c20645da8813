//! The cluster's own age key.

use std::sync::Arc;

use crate::api::flux::{CREATE_ONLY, NEVER_PRUNE, WATCH};
use crate::api::meta::ObjectMeta;
use crate::config::checked::text_of;
use crate::config::types::{Key, KeyMode, SecretSource};
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{self, Part};
use crate::package::Purpose;
use crate::plan::key::{Guard, Ring, StoredKey};
use crate::plan::{Contribution, KeyEntries, Origin, RequiredKeys, Secret};
use crate::sections::credentials::SecretUsage;
use crate::sections::section::Context;

pub const FIELD: &str = "cluster.key";
/// A run for the hub's `part` cannot see the cluster's newest key.
const UNKNOWN_KEY: Code = Code::warning("unknown-key");
const USAGE: SecretUsage = SecretUsage {
    default_keys: &[("age.agekey", "agekey")],
    required: RequiredKeys(&[&["*.agekey"]]),
};

/// The cluster's ring, if it has a generated key. `own_part` is the part that has the key's file.
///
/// New keys are generated here, since the steps name their public keys.
pub fn ring(
    own_part: &Part,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Option<Arc<Ring>> {
    let Context { config, cluster, package } = context;
    if !matches!(config.key(), Key::Text(KeyMode::Generate)) {
        return None;
    }
    let stored =
        StoredKey::of(cluster, package).or_else(|| StoredKey::of_predecessor(cluster, package));
    let mut ring = Ring::of(stored, Some(config.key_generation()), cluster, package);
    let has_key_file = cluster.part == Part::All
        || cluster.part == *own_part
        || !cluster.layout.delivery.has_step_folders;
    if has_key_file && package.invocation.purpose != Purpose::Inspect {
        ring.fill();
    }
    let is_rotated = ring.length > ring.public_keys.len().max(1);
    if is_rotated && !has_key_file && cluster.part == Part::Hub {
        let cause = "this run cannot see the newest key, so no step brings it to a running cluster";
        let remedy = "run `bootstrap-cluster seal CONFIG`, or render the part with the key first, in this package";
        contribution.diagnostics.push(Diagnostic::new(UNKNOWN_KEY, cause, remedy).at("part"));
    }
    Some(Arc::new(ring))
}

/// The step that creates the key's Secret in the standard layout.
pub fn creating_step() -> String {
    layout::secrets_step("", None)
}

/// A Secret with the generated keys.
pub fn generated(metadata: ObjectMeta, entries: KeyEntries, ring: &Arc<Ring>) -> Secret {
    Secret::new(metadata, Origin::Generate { entries, ring: Arc::clone(ring) }, FIELD)
}

/// The same Secret, but it never replaces one that exists, and its step fails if that has other keys.
pub fn create_only(mut secret: Secret, guard: Guard) -> Secret {
    secret.metadata = secret.metadata.annotated(CREATE_ONLY);
    secret.guard = Some(Box::new(guard));
    secret
}

/// The Secret with a key of the user's, if the config names one.
pub fn provided(context: Context<'_>, contribution: &mut Contribution) -> Option<Secret> {
    let Key::Map(key) = context.config.key() else { return None };
    let source = SecretSource {
        copy: key.copy.clone(),
        seal: key.seal.clone(),
        keys: key.keys.clone(),
        env: key.env.clone(),
        existing: key.existing.clone(),
        ..SecretSource::default()
    };
    let mut secret = contribution.accept(USAGE.secret(&source, metadata(context), FIELD))?;
    if let Origin::Seal { public_key, .. } = &mut secret.origin {
        *public_key = text_of(&key.recipient);
        if public_key.is_none() {
            contribution.error(
                "cluster.key.recipient",
                "a value is required",
                "paste what `age-keygen -y KEYFILE` prints",
            );
        }
    }
    Some(secret)
}

pub fn metadata(context: Context<'_>) -> ObjectMeta {
    let layout = &context.cluster.layout;
    ObjectMeta::new(layout.key_secret(), layout.flux_namespace())
        .labelled(WATCH)
        .annotated(NEVER_PRUNE)
}
