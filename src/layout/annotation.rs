//! The annotations on generated items. They are the only state that is kept between runs.

use crate::krm;

pub const PREFIX: &str = "bootstrap.fn.kpt.dev/";
/// The cluster that owns a generated item.
pub const CLUSTER: &str = "bootstrap.fn.kpt.dev/cluster";
/// The item's [`ItemId`](super::ItemId).
pub const ID: &str = "bootstrap.fn.kpt.dev/id";
/// On the first step of a cluster: the name of its package, if that is a clone.
pub const PACKAGE: &str = "bootstrap.fn.kpt.dev/package";
/// On items that rely on a generated key. It proves that the cluster had one.
pub const KEY: &str = "bootstrap.fn.kpt.dev/key";
/// On a generated key: a digest of its cluster's name, which a search and replace does not change.
pub const KEY_OWNER: &str = "bootstrap.fn.kpt.dev/owner";
/// On a generated key: how many of its keys `keyGeneration` does not count.
pub const EXTRA_KEYS: &str = "bootstrap.fn.kpt.dev/extra-keys";
/// On a generated key: OSM's copy of it may be on the cluster without the public keys.
pub const UNMARKED_COPY: &str = "bootstrap.fn.kpt.dev/unmarked-copy";

/// The number of a cluster's generated keys, and a digest of each hub key that can read them.
pub const READERS: &str = "bootstrap.fn.kpt.dev/readers";
/// A digest of each key that has left the cluster's `hub.recipients`.
pub const WITHDRAWN: &str = "bootstrap.fn.kpt.dev/withdrawn";
/// A digest of the cluster key that the user provides through `seal`.
pub const SEALED_KEY: &str = "bootstrap.fn.kpt.dev/sealed-key";

/// The Secret that a delivered one comes from.
pub const SOURCE: &str = "bootstrap.fn.kpt.dev/source";
/// On a user's Secret that we sealed, and so may seal again.
pub const SEALED: &str = "bootstrap.fn.kpt.dev/sealed";
/// On a sealed kubeconfig: a digest of its server's address.
pub const SERVER: &str = "bootstrap.fn.kpt.dev/server";
/// On an object that only serves to uninstall what it applied before.
pub const UNINSTALL: &str = "bootstrap.fn.kpt.dev/uninstall";
/// Digests of what a built Secret was made from.
pub const INPUTS: &str = "bootstrap.fn.kpt.dev/inputs";
/// On a Secret with Helm values: the keys whose values must have one line, with commas between them.
pub const ONE_LINE: &str = "bootstrap.fn.kpt.dev/one-line";

/// Whether this function or its host sets the annotation, so that a config must not.
pub fn is_reserved(key: &str) -> bool {
    key.starts_with(PREFIX)
        || key == krm::annotation::LOCAL_CONFIG
        || krm::annotation::is_internal(key)
}

/// The public key of one generation of a generated key.
pub fn recipient(generation: u32) -> String {
    match generation {
        1 => format!("{PREFIX}recipient"),
        _ => format!("{PREFIX}recipient{generation}"),
    }
}

/// On a Secret that `seal` put in a config: which state of its file it was made from.
pub const STAMP: &str = "bootstrap.fn.kpt.dev/stamp";

/// The type of the Kptfile condition that says whether the package has been rendered.
pub const READINESS_GATE: &str = "bootstrap.fn.kpt.dev/rendered";
