//! Tells without a key that a sealed file is no longer the one that its MAC was made for.
//!
//! An upgrade merges a file field by field. If both sides have changed it, the MAC is the blueprint's,
//! while a value or the data key may be the clone's. Any edit with sops makes a new MAC.

use super::sops;
use crate::api::names::short_hash;
use crate::api::sops::{CIPHERTEXT_PREFIX, age_entries};
use crate::yaml::Node;

/// A digest of the MAC, and one of the values and the encrypted data keys.
pub fn version_of(sealed: &Node) -> String {
    let mut parts: Vec<&str> = sops::entries(sealed).map(|(.., value)| value.text()).collect();
    parts.retain(|value| value.starts_with(CIPHERTEXT_PREFIX));
    parts.extend(age_entries(sealed).map(|entry| entry["enc"].text().trim()));
    parts.sort_unstable();
    format!("mac-{} {}", short_hash(sealed["sops"]["mac"].text()), short_hash(&parts.concat()))
}

/// Whether it has the MAC of `version`, and other content.
pub fn is_mixed(sealed: &Node, version: &str) -> bool {
    let own = version_of(sealed);
    own != version && own.split(' ').next() == version.split(' ').next()
}
