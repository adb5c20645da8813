//! No file has a private key. A text that only names a key's prefix, or shortens the key, has none.

use std::collections::HashSet;

use memchr::memmem;

use super::leak::{Leak, Remedy};
use crate::api::secret_values;
use crate::yaml::Position;

const AGE_PREFIX: &str = "AGE-SECRET-KEY-";
/// The end of the first line of a key in PEM, and in the formats of OpenSSH, ssh.com and PGP.
const ARMOR_LABEL: &str = "PRIVATE KEY";
const PUTTY_LABEL: &str = "Private-Lines: ";
/// How the base64 of a file with a key starts: `-----BEGIN`, `AGE-SECRET-KEY-`, the comment of
/// age-keygen, and the first field of a kubeconfig.
const ENCODED_STARTS: [&str; 4] =
    ["LS0tLS1CRUdJT", "QUdFLVNFQ1JFVC1LRVkt", "IyBjcmVhdGVkO", "YXBpVmVyc2lvb"];
/// An age key has this many characters after its prefix. The first line of any other has more,
/// except for an Ed25519 key from PuTTY.
const MIN_KEY_LENGTH: usize = 58;
const MIN_PUTTY_LENGTH: usize = 48;
/// A sample such as `XXXX…` has fewer.
const MIN_DISTINCT_CHARACTERS: usize = 12;

pub struct PrivateKey {
    kind: &'static str,
    /// Where in the text it starts.
    offset: usize,
}

impl PrivateKey {
    pub fn in_item(&self, place: &str) -> Leak {
        let remedy = "move it out of the repository or have Git ignore it, and replace the key if it was pushed";
        Leak::new(place, format!("{place} has {}", self.kind), Remedy::Other(remedy))
    }

    pub fn in_file(&self, file: &str, text: &str) -> Leak {
        let line = text[..self.offset].matches('\n').count() as u32 + 1;
        let cause = format!("this file has {}", self.kind);
        Leak { position: Some(Position { line, column: 1 }), cause, ..self.in_item(file) }
    }
}

pub fn find(text: &str) -> Option<PrivateKey> {
    let after = |label: &'static str, is_key: fn(&str) -> bool, kind: &'static str| {
        let mut offsets = memmem::find_iter(text.as_bytes(), label);
        let offset = offsets.find(|offset| is_key(&text[offset + label.len()..]))?;
        Some(PrivateKey { kind, offset })
    };
    after(AGE_PREFIX, is_age_key, "an age private key")
        .or_else(|| after(ARMOR_LABEL, is_armored_key, "a private key"))
        .or_else(|| after(PUTTY_LABEL, is_putty_key, "a private key"))
        .or_else(|| find_encoded(text))
}

/// Finds a key in base64, as a kubeconfig's `client-key-data` has it.
fn find_encoded(text: &str) -> Option<PrivateKey> {
    for start in ENCODED_STARTS {
        let mut end = 0;
        for offset in memmem::find_iter(text.as_bytes(), start) {
            if offset < end {
                continue;
            }
            let encoded = base64_run(&text[offset..]);
            end = offset + encoded.len();
            let whole_groups = &encoded.as_bytes()[..encoded.len() / 4 * 4];
            let decoded = secret_values::decode(whole_groups).unwrap_or_default();
            if find(&String::from_utf8_lossy(&decoded)).is_some() {
                return Some(PrivateKey { kind: "a private key in base64", offset });
            }
        }
    }
    None
}

fn is_age_key(rest: &str) -> bool {
    let key = rest.strip_prefix("PQ-").unwrap_or(rest).strip_prefix('1');
    key.is_some_and(|key| starts_with_key(key, MIN_KEY_LENGTH))
}

/// `rest` follows the label. The key may be indented, commented out, or a string with `\n` in it.
fn is_armored_key(rest: &str) -> bool {
    let rest = rest.strip_prefix(" BLOCK").unwrap_or(rest).trim_start_matches(' ');
    if !rest.starts_with("----") {
        return false;
    }
    let body = rest.trim_start_matches('-').split("----").next().unwrap_or_default();
    if body.contains("...") || body.contains('…') {
        return false;
    }
    let body = body.replace("\\r", "").replace("\\n", "\n");
    let lines = body.lines().map(|line| line.trim_start_matches([' ', '\t', '#', '"', '\'', '\\']));
    // Headers such as `Proc-Type: 4,ENCRYPTED` may come first.
    let mut lines =
        lines.filter(|line| line.contains(char::is_alphanumeric) && !line.contains(": "));
    lines.next().is_some_and(|line| starts_with_key(line, MIN_KEY_LENGTH))
}

fn is_putty_key(rest: &str) -> bool {
    let key = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
    starts_with_key(key, MIN_PUTTY_LENGTH)
}

fn starts_with_key(text: &str, length: usize) -> bool {
    let Some(start) = text.get(..length) else { return false };
    base64_run(start) == start
        && start.bytes().collect::<HashSet<u8>>().len() >= MIN_DISTINCT_CHARACTERS
}

/// The start of `text`, as far as it is base64.
fn base64_run(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '='));
    &text[..end.unwrap_or(text.len())]
}
