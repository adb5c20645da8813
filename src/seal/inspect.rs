//! Reads and checks one of the user's Secrets, in clear or sealed.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::sealer::{self, RECIPIENTS_FIELD};
use super::sops::{self, Value};
use crate::krm::{Finding, path};
use crate::model::{Plaintext, checked};
use crate::yaml::Node;

/// Whether any map in `node` has the key `wanted`.
pub fn has_key(node: &Node, wanted: &str) -> bool {
    node.entries().iter().any(|(key, value)| key == wanted || has_key(value, wanted))
        || node.items().iter().any(|item| has_key(item, wanted))
}

/// The bytes that a value stands for, unless it is broken base64.
pub fn decoded(value: &Value) -> Option<Plaintext> {
    if value.section != "data" {
        return Some(Plaintext::new(value.text.expose()));
    }
    let joined: Vec<u8> =
        value.text.expose().iter().copied().filter(|b| !b"\r\n".contains(b)).collect();
    BASE64_STANDARD.decode(joined).ok().map(Plaintext::new)
}

pub fn clear_values(secret: &Node, field: &str, file: &str) -> Result<Vec<Value>, Finding> {
    let refuse = |cause: &str, remedy: &str| Finding::error(field, cause, remedy).in_file(file);
    let is_misshapen = |section: &&str| !secret[section].is_null() && !secret[section].is_map();
    if sops::entries(secret).next().is_none() || sops::SECTIONS.iter().any(is_misshapen) {
        return Err(refuse(
            "the Secret has no map of values",
            "put `key: value` pairs under `stringData`",
        ));
    }
    let read = |(section, key, node): (&'static str, &str, &Node)| {
        checked::data_key(key)
            .map_err(|flaw| refuse("the Secret has a key that Kubernetes refuses", flaw.remedy))?;
        let value = Value { section, key: key.to_owned(), text: Plaintext::new(node.text()) };
        if sops::is_ciphertext(node) {
            Err(refuse(
                &format!("`{key}` is ciphertext, but the Secret has no `sops` block"),
                "restore the file from Git",
            ))
        } else if node.as_str().is_none() {
            Err(refuse(&format!("`{key}` is empty or no text"), "put its value in quotes"))
        } else if decoded(&value).is_none() {
            Err(refuse(&format!("`data.{key}` is no base64"), "move it to `stringData`"))
        } else {
            Ok(value)
        }
    };
    sops::entries(secret).map(read).collect()
}

pub fn check_sealed(secret: &Node, field: &str, file: &str) -> Result<(), Finding> {
    for (_, key, value) in sops::entries(secret).filter(|(.., value)| value.as_str() != Some("")) {
        let (cause, remedy) = match sops::is_ciphertext(value) {
            false => (
                "is in clear",
                "add values with `sops edit`, and encrypt all of `data` and `stringData`",
            ),
            true if !value.text().ends_with(",type:str]") => {
                ("is no string, so Kubernetes would refuse it", "quote it with `sops edit`")
            }
            true => continue,
        };
        return Err(Finding::error(
            field,
            format!("in this sealed Secret, `{key}` {cause}"),
            remedy,
        )
        .in_file(file));
    }
    Ok(())
}

/// Warnings about a source that the user sealed, and that is therefore never edited.
pub fn advice(
    secret: &Node,
    recipients: &[&str],
    field: &str,
    file: &str,
) -> impl Iterator<Item = Finding> {
    let has_age = !sops::recipients(secret).is_empty();
    let rekey = sealer::rekey_command(secret, recipients, file)
        .filter(|_| has_age && !recipients.is_empty());
    let rekey = rekey.map(|command| {
        let cause = format!("you sealed {} to other keys than these", described(secret));
        Finding::warning(
            RECIPIENTS_FIELD,
            cause,
            format!("if the hub's key is not among them or one is retired, run in the package's folder `{command}`"),
        )
    });
    let whole_mac = (secret["sops"]["mac_only_encrypted"].text() != "true").then(|| {
        let cause = format!("the MAC of {} covers its name, so sops opens its copies only with --ignore-mac (Flux does not mind)", described(secret));
        let remedy = format!("encrypt {} again with `mac_only_encrypted: true` in .sops.yaml", path::for_shell(file));
        Finding::warning(field, cause, remedy)
    });
    rekey.into_iter().chain(whole_mac)
}

fn described(secret: &Node) -> String {
    format!("the Secret {}", secret["metadata"]["name"].text())
}
