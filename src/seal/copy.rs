//! A cluster's copy of a source's ciphertext. It takes no key, as the MAC covers only the values.

use super::inspect::{decoded, has_key};
use super::sources::{Arrived, Sources};
use super::{keyring, sops};
use crate::config::Cluster;
use crate::config::types::Key;
use crate::krm::{Finding, annotation};
use crate::model::{KEY_FIELD, Needs, Origin, Secret};
use crate::yaml::Node;

/// The other ways in which a `sops` block says what is encrypted; only one may stand.
const SELECTORS: [&str; 5] = [
    "unencrypted_suffix",
    "encrypted_suffix",
    "unencrypted_regex",
    "unencrypted_comment_regex",
    "encrypted_comment_regex",
];

pub fn object(
    secret: &Secret,
    cluster: &Cluster,
    sources: &Sources<'_>,
) -> Result<Node, Vec<Finding>> {
    // A source that is not there has been reported, and so has a key that could not be made.
    let Origin::Seal { from, needs, keeps_type } = &secret.origin else {
        return Err(Vec::new());
    };
    let source = sources.get(cluster, from).ok_or(Vec::new())?;
    let refuse = |cause: String, remedy: &str| {
        vec![Finding::error(format!("{}.seal", secret.field), cause, remedy)]
    };
    let keys: Vec<&str> = sops::entries(&source.sealed).map(|(_, key, _)| key).collect();
    if !needs.are_met_by(&keys) {
        let cause = format!("the Secret in {} needs {needs}", source.file);
        return Err(refuse(
            cause,
            "add or rename its keys; a sealed value cannot change its key on the way",
        ));
    }
    if let (Key::Map(key), Arrived::Clear(values), KEY_FIELD) =
        (cluster.key(), &source.arrived, secret.field.as_str())
    {
        let mut halves =
            values.iter().filter_map(decoded).flat_map(|file| keyring::public_halves(&file));
        if !halves.any(|half| *half == *key.recipient) {
            let cause = format!("this is not the public half of a key in {}", source.file);
            return Err(vec![Finding::error(
                "cluster.key.recipient",
                cause,
                "paste what `age-keygen -y KEYFILE` prints",
            )]);
        }
    }
    let clear = secret.clear_beside(&keys).map_err(|clash| vec![clash])?;

    let mut shell = secret.shell();
    annotation::set(&mut shell, annotation::SOURCE, from);
    if let Some(kind) = source.sealed["type"]
        .as_str()
        .filter(|_| *keeps_type && !sops::is_ciphertext(&source.sealed["type"]))
    {
        if !Needs::of_type(kind).are_met_by(&keys) {
            return Err(refuse(
                format!("a Secret of the type {kind} needs {}", Needs::of_type(kind)),
                "add that, or change its type",
            ));
        }
        shell.set("type", kind);
    }
    let mut regex = sops::VALUES_REGEX.to_owned();
    if !clear.is_empty() {
        // The regex matches any element of a path, so it can name the sealed keys alone.
        if let Some(key) =
            keys.iter().find(|key| has_key(&shell, key) || sops::SECTIONS.contains(key))
        {
            return Err(refuse(
                format!("sops cannot tell the key `{key}` from the field of that name"),
                "take it out of the Secret",
            ));
        }
        regex = format!("^({})$", keys.join("|").replace('.', "\\."));
    }
    let mut copy = sops::with_ciphertext_of(&source.sealed, shell);
    let mut block = copy.remove("sops").unwrap_or_default();
    for field in clear {
        copy.entry("stringData").set(field.key, &field.value);
    }
    block.retain(|key, _| !SELECTORS.contains(&key));
    block.set("encrypted_regex", regex);
    copy.set("sops", block);
    Ok(copy)
}
