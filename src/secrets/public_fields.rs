//! Clear values beside the sealed ones of a Secret. Changing them needs no key, since the MAC covers
//! only what is encrypted.

use super::inspect::has_key;
use super::sops;
use crate::api::sops::is_meant_to_be_clear;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::PublicField;
use crate::yaml::Node;

/// The other ways in which a `sops` block can say what is encrypted. Only one may be set.
const SELECTORS: [&str; 5] = [
    "unencrypted_suffix",
    "encrypted_suffix",
    "unencrypted_regex",
    "unencrypted_comment_regex",
    "encrypted_comment_regex",
];

/// Gives `secret`, which has no values, those of `sealed` and the `fields`.
pub fn join(sealed: &Node, secret: Node, fields: &[&PublicField]) -> Result<Node, Diagnostic> {
    let sealed_keys: Vec<&str> = sops::entries(sealed)
        .filter(|(.., value)| value.text().is_empty() || sops::is_ciphertext(value))
        .map(|(_, key, _)| key)
        .collect();
    let mut regex = sops::VALUES_REGEX.to_owned();
    if !fields.is_empty()
        || sealed_keys.len() < sops::entries(sealed).count()
        || sops::SECTIONS.iter().any(|section| has_key(&secret, section))
    {
        // The regex matches any element of a path, so it can select just the sealed keys.
        if let Some(key) =
            sealed_keys.iter().find(|key| has_key(&secret, key) || sops::SECTIONS.contains(key))
        {
            let cause =
                format!("sops cannot distinguish the key `{key}` from the field with that name");
            return Err(Diagnostic::new(Code::INVALID_SECRET, cause, "remove it from the Secret"));
        }
        regex = format!("^({})$", sealed_keys.join("|").replace('.', "\\."));
    }
    let mut secret = sops::with_ciphertext_of(sealed, secret);
    let mut block = secret.remove("sops").unwrap_or_default();
    for field in fields {
        secret.entry("stringData").set(field.key.clone(), &field.value);
    }
    block.retain(|key, _| !SELECTORS.contains(&key));
    block.set("encrypted_regex", regex);
    secret.set("sops", block);
    Ok(secret)
}

/// The Secret as it was before [`join`].
pub fn without(joined: Node) -> Node {
    let mut secret = joined.clone();
    if joined["sops"]["encrypted_regex"].as_str().is_some_and(|regex| regex != sops::VALUES_REGEX) {
        secret
            .entry("stringData")
            .retain(|key, _| !is_meant_to_be_clear(&joined, "stringData", key));
        secret.entry("sops").set("encrypted_regex", sops::VALUES_REGEX);
    }
    secret
}
