//! What an object that sops has encrypted shows without a key.

use base64::prelude::{BASE64_STANDARD, Engine};
use regex_lite::Regex;

use crate::krm::ObjectExt;
use crate::yaml::Node;

/// The fields of a Secret that have its values, in kustomize's order.
pub const SECTIONS: [&str; 2] = ["data", "stringData"];
pub const VALUES_REGEX: &str = "^(data|stringData)$";
pub const CIPHERTEXT_PREFIX: &str = "ENC[AES256_GCM,";

pub fn is_ciphertext(value: &Node) -> bool {
    value.text().starts_with(CIPHERTEXT_PREFIX)
}

/// Whether no value of the Secret is in clear. sops leaves an empty one as it is.
pub fn hides_all_values(secret: &Node) -> bool {
    secret.is_sealed()
        && entries(secret).all(|(.., value)| value.as_str() == Some("") || is_ciphertext(value))
}

/// Whether a Secret that is not sealed itself was built from a file that is. Only the controller
/// decrypts such a file, and `flux build` masks what it can.
pub fn has_encrypted_input(secret: &Node) -> bool {
    let is_encrypted = |text: &str| text.contains(CIPHERTEXT_PREFIX) || text == "**SOPS**";
    !secret.is_sealed()
        && entries(secret).any(|(_, _, value)| {
            let decoded =
                BASE64_STANDARD.decode(value.text().replace('\n', "")).unwrap_or_default();
            is_encrypted(value.text()) || is_encrypted(&String::from_utf8_lossy(&decoded))
        })
}

/// The section, key and node of each value of a Secret.
pub fn entries(secret: &Node) -> impl Iterator<Item = (&'static str, &str, &Node)> {
    SECTIONS.into_iter().flat_map(move |section| {
        secret[section].entries().iter().map(move |(key, value)| (section, key.as_ref(), value))
    })
}

/// The length in bytes of a value, which its ciphertext shows.
pub fn length_of(value: &Node) -> Option<usize> {
    let data =
        value.text().strip_prefix(CIPHERTEXT_PREFIX)?.strip_prefix("data:")?.split(',').next()?;
    BASE64_STANDARD.decode(data).ok().map(|bytes| bytes.len())
}

/// Whether the file's own rules leave this value unencrypted.
pub fn is_meant_to_be_clear(sealed: &Node, section: &str, key: &str) -> bool {
    let rule = |name: &str| sealed["sops"][name].as_str().filter(|text| !text.is_empty());
    let ends_with = |suffix: &str| section.ends_with(suffix) || key.ends_with(suffix);
    let matches = |pattern: &str| {
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(section) || regex.is_match(key))
    };
    rule("unencrypted_suffix").is_some_and(ends_with)
        || rule("encrypted_suffix").is_some_and(|suffix| !ends_with(suffix))
        || rule("unencrypted_regex").is_some_and(matches)
        || rule("encrypted_regex").is_some_and(|pattern| !matches(pattern))
        || rule("unencrypted_comment_regex").or(rule("encrypted_comment_regex")).is_some()
}

/// Each group of keys. A file without `key_groups` has one.
pub fn key_groups(sealed: &Node) -> &[Node] {
    match sealed["sops"]["key_groups"].items() {
        [] => std::slice::from_ref(&sealed["sops"]),
        groups => groups,
    }
}

/// The kinds of key other than age that a group has, such as `kms`.
pub fn other_kinds_in(group: &Node) -> impl Iterator<Item = &str> {
    let lists =
        group.entries().iter().filter(|(kind, keys)| kind != "age" && !keys.items().is_empty());
    lists.map(|(kind, _)| kind.as_ref())
}

pub fn other_key_kinds(sealed: &Node) -> Vec<&str> {
    key_groups(sealed).iter().flat_map(other_kinds_in).collect()
}

pub fn age_entries(sealed: &Node) -> impl Iterator<Item = &Node> {
    key_groups(sealed).iter().flat_map(|group| group["age"].items())
}

pub fn recipients(sealed: &Node) -> Vec<&str> {
    age_entries(sealed).map(|entry| entry["recipient"].text()).collect()
}

/// Whether one age key is enough to decrypt it and to seal it again.
pub fn is_age_only(sealed: &Node) -> bool {
    key_groups(sealed).len() == 1 && other_key_kinds(sealed).is_empty()
}

/// The format that sops assumes for a file with this name. It stores a binary file as JSON.
pub fn format_by_name(file: &str) -> &'static str {
    match file.rsplit('.').next() {
        Some("yaml" | "yml") => "yaml",
        Some("env") => "dotenv",
        Some("ini") => "ini",
        _ => "json",
    }
}

/// The keys of a file. sops needs one from each of `threshold` groups.
#[derive(Default)]
pub struct KeyGroups {
    pub groups: Vec<KeyGroup>,
    /// Without one, it needs every group.
    pub threshold: Option<usize>,
}

#[derive(Default)]
pub struct KeyGroup {
    pub recipients: Vec<String>,
    /// Whether it has a key other than an age key, such as a KMS's.
    pub has_other_kinds: bool,
}

impl KeyGroups {
    pub fn of(sealed: &Node) -> KeyGroups {
        let read = |group: &Node| KeyGroup {
            recipients: Vec::from_iter(
                group["age"].items().iter().map(|entry| entry["recipient"].text().to_owned()),
            ),
            has_other_kinds: other_kinds_in(group).next().is_some(),
        };
        KeyGroups {
            groups: key_groups(sealed).iter().map(read).collect(),
            threshold: sealed["sops"]["shamir_threshold"].text().parse().ok(),
        }
    }

    pub fn needed(&self) -> usize {
        self.threshold.unwrap_or(usize::MAX).min(self.groups.len()).max(1)
    }

    /// A controller may reach a KMS with its cloud identity, so such an entry counts as its key.
    pub fn may_open_with(&self, has_key: impl Fn(&str) -> bool) -> bool {
        let opens = |group: &&KeyGroup| {
            group.has_other_kinds || group.recipients.iter().any(|key| has_key(key))
        };
        self.groups.iter().filter(opens).count() >= self.needed()
    }
}
