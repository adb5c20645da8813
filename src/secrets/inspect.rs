//! Reads and checks one of the user's Secrets, in clear or sealed.

use super::sealer;
use super::sops::{self, Value};
use crate::api::names::is_data_key;
use crate::api::secret_values::{self, COPIES_OF_OBJECT};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm;
use crate::layout::annotation;
use crate::plan::Plaintext;
use crate::yaml::{self, Node};

/// Whether any map in `node` has the key `wanted`.
pub fn has_key(node: &Node, wanted: &str) -> bool {
    node.entries().iter().any(|(key, value)| key == wanted || has_key(value, wanted))
        || node.items().iter().any(|item| has_key(item, wanted))
}

/// The bytes of a value, unless it is invalid base64.
pub fn decoded(value: &Value) -> Option<Plaintext> {
    if value.section != "data" {
        return Some(Plaintext::new(value.text.expose()));
    }
    secret_values::decode(value.text.expose()).map(Plaintext::new)
}

pub fn clear_values(secret: &Node) -> Result<Vec<Value>, Diagnostic> {
    let is_malformed = |section: &&str| !secret[section].is_null() && !secret[section].is_map();
    if sops::entries(secret).next().is_none() || sops::SECTIONS.iter().any(is_malformed) {
        return Err(Diagnostic::new(
            Code::INVALID_SECRET,
            "the Secret has no map of values",
            "put `key: value` pairs under `stringData`",
        ));
    }
    let read = |(section, key, node): (&'static str, &str, &Node)| {
        let value = Value { section, key: key.to_owned(), text: Plaintext::new(node.text()) };
        let (cause, remedy) = if !is_data_key(key) {
            ("the Secret has an invalid key".to_owned(), "use letters, digits, `-`, `.` and `_`")
        } else if sops::is_ciphertext(node) {
            (
                format!("`{key}` is ciphertext, but the Secret has no `sops` block"),
                "restore the file from Git",
            )
        } else if node.is_null() {
            // In `{password: a,b}`, the rest of the password is such a key.
            let number =
                secret[section].entries().iter().take_while(|(other, _)| other != key).count() + 1;
            (format!("key number {number} of `{section}` has no value"), "put each value in quotes")
        } else if node.as_str().is_none() {
            (format!("`{key}` is not a string"), "put its value in quotes")
        } else if decoded(&value).is_none() {
            return Err(secret_values::not_base64(key));
        } else {
            return Ok(value);
        };
        Err(Diagnostic::new(Code::INVALID_SECRET, cause, remedy))
    };
    secret_values::check_size(secret)?;
    sops::entries(secret).map(read).collect()
}

/// Returns the part of a Secret that stays in clear, once it is certain that no value is in it.
pub fn prepare_for_sealing(object: Node, text: &str) -> Result<Node, Diagnostic> {
    let mut secret = sealer::without_values(object);
    secret.entry("metadata").remove("managedFields");
    krm::annotation::all_mut(&mut secret).retain(|key, _| !COPIES_OF_OBJECT.contains(&key));
    krm::annotation::set(&mut secret, annotation::SEALED, "true");
    let known = ["apiVersion", "kind", "metadata", "type", "immutable"];
    let (cause, remedy) = if yaml::has_local_tag(text) {
        ("a value starts with `!`, which YAML reads as a tag and drops", "put it in quotes")
    } else if secret.entries().iter().any(|(key, _)| !known.contains(&key.as_ref())) {
        (
            "the Secret has an unknown field, which would stay in clear",
            "keep its values under `data` or `stringData`",
        )
    } else if sops::SECTIONS.iter().any(|section| has_key(&secret, section)) {
        ("sops would encrypt the label or annotation named `data` or `stringData`", "rename it")
    } else {
        return Ok(secret);
    };
    Err(Diagnostic::new(Code::INVALID_SECRET, cause, remedy))
}

/// Checks a sealed Secret, as far as that takes no key.
pub fn check_sealed(secret: &Node) -> Result<(), Diagnostic> {
    secret_values::check_ciphertext(secret)?;
    secret_values::check_base64(secret)?;
    secret_values::check_size(secret)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invalid_value_is_reported_without_being_repeated() {
        for values in [
            "data: {a: 'hunter2!'}",
            "stringData: {a: [hunter2]}",
            "stringData: {'hunter2 a': b}",
            "stringData: hunter2",
        ] {
            let error = clear_values(&yaml::parse(values).unwrap()).err().unwrap();
            assert!(!error.message().contains("hunter2"), "{values}");
        }
    }

    #[test]
    fn base64_may_span_lines() {
        let values =
            clear_values(&yaml::parse("data: {a: \"aHVu\\r\\ndGVyMg==\"}").unwrap()).ok().unwrap();
        assert_eq!(decoded(&values[0]).unwrap().expose(), b"hunter2");
    }
}
