//! Reads and checks one of the user's Secrets, in clear or sealed.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::sealer::{self, RECIPIENTS_FIELD, SEAL_WITH_KEY};
use super::sops::{self, Value};
use crate::api::names::is_data_key;
use crate::diagnostic::{Diagnostic, FieldPath, shell_word};
use crate::krm;
use crate::layout::annotation;
use crate::plan::Plaintext;
use crate::yaml::{self, Node};

/// Annotations in which other tools keep a copy of the whole object.
pub const COPIES_OF_OBJECT: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "objectset.rio.cattle.io/applied",
];
/// Keys whose values are commonly left in clear on purpose.
const PUBLIC_KEYS: [&str; 10] = [
    "username",
    "url",
    "type",
    "name",
    "project",
    "known_hosts",
    "identity.pub",
    "ca.crt",
    "tls.crt",
    "githubAppID",
];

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
    let joined: Vec<u8> =
        value.text.expose().iter().copied().filter(|b| !b"\r\n".contains(b)).collect();
    BASE64_STANDARD.decode(joined).ok().map(Plaintext::new)
}

pub fn clear_values(secret: &Node) -> Result<Vec<Value>, Diagnostic> {
    let is_malformed = |section: &&str| !secret[section].is_null() && !secret[section].is_map();
    if sops::entries(secret).next().is_none() || sops::SECTIONS.iter().any(is_malformed) {
        return Err(Diagnostic::error(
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
            (format!("`data.{key}` is not valid base64"), "move it to `stringData`")
        } else {
            return Ok(value);
        };
        Err(Diagnostic::error(cause, remedy))
    };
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
    Err(Diagnostic::error(cause, remedy))
}

pub fn check_sealed(secret: &Node) -> Result<(), Diagnostic> {
    for (section, key, value) in
        sops::entries(secret).filter(|(.., value)| value.as_str() != Some(""))
    {
        let (cause, remedy) = if !sops::is_ciphertext(value) {
            if matches!(value, Node::Str(_)) && sops::is_meant_to_be_clear(secret, section, key) {
                continue;
            }
            (
                "is in clear",
                "add values with `sops edit`, and encrypt all of `data` and `stringData`",
            )
        } else if !value.text().ends_with(",type:str]") {
            ("is not a string, so Kubernetes would reject it", "quote it with `sops edit`")
        } else {
            continue;
        };
        return Err(Diagnostic::error(format!("in this sealed Secret, `{key}` {cause}"), remedy));
    }
    Ok(())
}

/// A warning if a sealed Secret has an annotation that repeats its values.
pub fn copy_in_clear(secret: &Node) -> Option<Diagnostic> {
    let is_clear = |key: &&str| {
        let value = &secret["metadata"]["annotations"][key];
        !value.text().is_empty() && !sops::is_ciphertext(value)
    };
    let key = COPIES_OF_OBJECT
        .into_iter()
        .find(is_clear)
        .filter(|_| secret["kind"].text() == "Secret")?;
    Some(Diagnostic::warning(
        format!("this Secret is sealed, but its annotation `{key}` may have its values in clear"),
        "remove it with `sops edit`, and change the values if it was committed",
    ))
}

/// Warnings about a secret source that the user sealed, and that we therefore never edit.
pub fn warnings(
    secret: &Node,
    recipients: &[&str],
    retired: &[String],
    field: &FieldPath,
    file: &str,
    shares_file: bool,
) -> Vec<Diagnostic> {
    let (name, word) = (secret["metadata"]["name"].text(), shell_word(file));
    let mut found = Vec::from_iter(
        access_warning(secret, recipients, retired, file)
            .map(|warning| warning.at(RECIPIENTS_FIELD)),
    );
    found.extend(copy_in_clear(secret).map(|warning| warning.at(field)));
    let mut warn =
        |cause: String, remedy: String| found.push(Diagnostic::warning(cause, remedy).at(field));
    let consequence = "so sops decrypts its copies only with --ignore-mac (Flux is not affected)";
    if shares_file {
        warn(
            format!(
                "the MAC of the Secret {name} covers the other documents in {word}, {consequence}"
            ),
            "give it its own file".to_owned(),
        );
    } else if secret["sops"]["mac_only_encrypted"].text() != "true" {
        warn(
            format!("the MAC of the Secret {name} covers its name, {consequence}"),
            format!("encrypt {word} again with `mac_only_encrypted: true` in .sops.yaml"),
        );
    }
    let clear = sops::entries(secret).filter(|(_, key, value)| {
        !value.text().is_empty() && !sops::is_ciphertext(value) && !PUBLIC_KEYS.contains(key)
    });
    for (_, key, _) in clear {
        warn(
            format!(
                "the sops rules of the Secret {name} leave `{key}` in clear, and so does each copy"
            ),
            "if it is secret, change it and encrypt it".to_owned(),
        );
    }
    found
}

/// The same for a secret source in the config.
pub fn embedded_warnings(
    secret: &Node,
    recipients: &[&str],
    retired: &[String],
    field: &FieldPath,
) -> Vec<Diagnostic> {
    if krm::annotation::get(secret, annotation::SEALED).is_none() {
        return warnings(secret, recipients, retired, field, "FILE", false);
    }
    let cause = format!(
        "the Secret {} is sealed to other keys than these",
        secret["metadata"]["name"].text()
    );
    let is_outdated =
        !recipients.is_empty() && sealer::rotate_command(secret, recipients, "").is_some();
    Vec::from_iter(
        is_outdated.then(|| Diagnostic::warning(cause, SEAL_WITH_KEY).at(RECIPIENTS_FIELD)),
    )
}

/// Recipients other than the hub's current and `retired` keys are the user's business.
fn access_warning(
    secret: &Node,
    recipients: &[&str],
    retired: &[String],
    file: &str,
) -> Option<Diagnostic> {
    let (name, groups) = (secret["metadata"]["name"].text(), sops::key_groups(secret));
    if groups.len() > 1 {
        let needed = secret["sops"]["shamir_threshold"].text().parse().unwrap_or(groups.len());
        let has_hub_key = |group: &&Node| {
            sops::other_kinds_in(group).next().is_some()
                || group["age"]
                    .items()
                    .iter()
                    .any(|entry| recipients.contains(&entry["recipient"].text()))
        };
        let cause = format!(
            "the Secret {name} needs a key from each of {needed} key groups, and these keys are in fewer"
        );
        return (groups.iter().filter(has_hub_key).count() < needed).then(|| {
            Diagnostic::warning(
                cause,
                format!("encrypt {} again with one key group", shell_word(file)),
            )
        });
    }
    let present = sops::recipients(secret);
    let missing: Vec<&str> =
        recipients.iter().copied().filter(|key| !present.contains(key)).collect();
    let mut wanted = present.clone();
    wanted.retain(|key| retired.iter().all(|old| old != key));
    wanted.extend(&missing);
    let cause = match (missing.len(), sops::other_key_kinds(secret).first()) {
        // The hub may well use only its cloud identity.
        (_, Some(_)) if present.is_empty() => return None,
        (0, _) => format!("you sealed the Secret {name} to a key that is no longer among these"),
        (count, None) if count == recipients.len() => format!(
            "you sealed the Secret {name} to none of these keys, so the hub cannot decrypt it"
        ),
        _ => format!("you did not seal the Secret {name} to all of these keys"),
    };
    let command = sealer::rotate_command(secret, &wanted, file)?;
    Some(Diagnostic::warning(cause, format!("run `{command}` in the package's folder")))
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
            assert!(!error.message.contains("hunter2"), "{values}");
        }
    }

    #[test]
    fn base64_may_span_lines() {
        let values =
            clear_values(&yaml::parse("data: {a: \"aHVu\\r\\ndGVyMg==\"}").unwrap()).ok().unwrap();
        assert_eq!(decoded(&values[0]).unwrap().expose(), b"hunter2");
    }
}
