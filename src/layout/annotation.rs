//! The annotations on generated items. They are the only state that is kept between runs.

use crate::krm;

pub const PREFIX: &str = "bootstrap.fn.kpt.dev/";
/// The cluster that owns a generated item.
pub const CLUSTER: &str = "bootstrap.fn.kpt.dev/cluster";
/// The item's [`ItemId`](super::ItemId).
pub const ID: &str = "bootstrap.fn.kpt.dev/id";
/// On items that rely on a generated key. It proves that the cluster had one.
pub const KEY: &str = "bootstrap.fn.kpt.dev/key";
/// On a generated key: a digest of its cluster's name, which a search and replace does not change.
pub const KEY_OWNER: &str = "bootstrap.fn.kpt.dev/owner";

/// The Secret that a delivered one comes from.
pub const SOURCE: &str = "bootstrap.fn.kpt.dev/source";
/// On a user's Secret that we sealed, and so may seal again.
pub const SEALED: &str = "bootstrap.fn.kpt.dev/sealed";
/// Digests of what a built Secret was made from.
pub const INPUTS: &str = "bootstrap.fn.kpt.dev/inputs";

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
