//! Kubernetes's rules for names, and ways to derive a valid name.

use sha2::{Digest, Sha256};

pub const MAX_NAME_LENGTH: usize = 253;
pub const MAX_LABEL_LENGTH: usize = 63;

/// Whether `text` has only letters, digits and `inner`, with a letter or digit at each end.
pub fn is_word(text: &str, is_letter: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let is_edge = |b: &u8| is_letter(b) || b.is_ascii_digit();
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_edge)
        && bytes.last().is_some_and(is_edge)
        && bytes.iter().all(|b| is_edge(b) || inner.contains(b))
}

pub fn is_subdomain(text: &str, max_length: usize) -> bool {
    text.len() <= max_length
        && text.split('.').all(|part| is_word(part, u8::is_ascii_lowercase, b"-"))
}

/// Whether a Secret or a ConfigMap can have this key.
pub fn is_data_key(text: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b))
        && text != "."
        && !text.starts_with("..")
}

pub fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix, MAX_NAME_LENGTH) && is_label_word(name),
        None => is_label_word(text),
    }
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || is_label_word(text)
}

fn is_label_word(text: &str) -> bool {
    text.len() <= MAX_LABEL_LENGTH && is_word(text, u8::is_ascii_alphabetic, b"-._")
}

/// Shortens `name` so that it fits in a label value, as the name of a Flux object must.
pub fn shorten(name: String) -> String {
    shorten_to(MAX_LABEL_LENGTH, name)
}

/// A name that is too long is truncated, and ends in a hash of the whole so that it stays unique.
pub fn shorten_to(max_length: usize, name: String) -> String {
    if name.len() <= max_length {
        return name;
    }
    let hash = short_hash(&name);
    let head: String = name.chars().take(max_length - 1 - hash.len()).collect();
    format!("{}-{hash}", head.trim_end_matches(['-', '.']))
}

pub fn short_hash(name: &str) -> String {
    hex::encode(&Sha256::digest(name)[..4])
}

/// Turns free text into a part of a name.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_stay_valid_and_distinct() {
        let [a, b] =
            ["a", "b"].map(|end| shorten(format!("{}.{}{end}", "x".repeat(53), "y".repeat(20))));
        assert!(is_subdomain(&a, MAX_LABEL_LENGTH), "{a}");
        assert_ne!(a, b);
        assert_eq!(shorten("x".repeat(63)), "x".repeat(63));
    }

    #[test]
    fn a_slug_keeps_only_letters_and_digits() {
        assert_eq!(slug(" My Charts (é) 2 "), "my-charts-2");
    }
}
