//! Refuses a stored key that must not be used, and notices one that is lost.

use super::keyring::{self, Keyring};
use super::sops::{self, Value};
use crate::api::names::short_hash;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::ObjectExt;
use crate::layout::{LISTING, annotation};
use crate::package::Package;
use crate::plan::key::StoredKey;
use crate::plan::{Cluster, Pending};

pub(super) const FIELD: &str = "cluster.key";

/// Fails if the cluster has two keys, or one that was copied from another cluster.
pub(super) fn check_origin(key: &StoredKey, package: &Package<'_>) -> Result<(), Diagnostic> {
    let name = &key.cluster;
    if let Some(file) = &key.conflict {
        let cause = format!("{name} has one key here and another in {file}");
        let remedy =
            "keep the one that the cluster has, as Git's history shows it, and remove the other";
        return Err(error(key, Code::TWO_KEYS, &cause, remedy));
    }
    let owner = key.sealed.annotation(annotation::KEY_OWNER);
    if owner.is_none_or(|owner| owner == short_hash(name)) {
        return Ok(());
    }
    let cause =
        format!("this key was generated for another cluster than {name}, so two would share it");
    let renew = match key.file {
        Some(_) => format!("delete this file and run `{}`", new_key_command(name, package)),
        None => "remove this entry and run `bootstrap-cluster seal CONFIG`".to_owned(),
    };
    let remedy = format!(
        "{renew}, which generates a new key; if you renamed the cluster, remove the annotation `{}` instead",
        annotation::KEY_OWNER
    );
    Err(error(key, Code::SHARED_KEY, &cause, &remedy))
}

/// Fails if someone has decrypted or edited it.
pub(super) fn check_intact(key: &StoredKey) -> Result<(), Diagnostic> {
    let values = || sops::entries(&key.sealed).map(|(.., value)| value);
    let cause = if !key.sealed.is_sealed() || !values().all(sops::is_ciphertext) {
        "the generated key is no longer sealed"
    } else if values().count() == 0 || values().count() != key.public_keys.len() {
        "the generated key's entries and its `recipient` annotations do not match"
    } else {
        return Ok(());
    };
    let remedy = "restore the file from Git, and do not commit it as it is";
    Err(error(key, Code::LOST_KEY, cause, remedy))
}

/// Fails if a merge has mixed two versions of it. Only a private key can show that.
pub(super) fn check_unmixed(key: &StoredKey, keyring: &Keyring) -> Result<(), Diagnostic> {
    let is_named = |value: &Result<Value, String>| {
        value.as_ref().is_ok_and(|value| {
            keyring::public_keys(&value.text).iter().any(|public| key.public_keys.contains(public))
        })
    };
    if sops::open_each(&key.sealed, keyring).unwrap_or_default().iter().all(is_named) {
        return Ok(());
    }
    let cause = "the generated key is damaged, as when a merge mixes two versions of it";
    Err(error(key, Code::LOST_KEY, cause, "restore the version that the cluster has from Git"))
}

/// For a cluster without a stored key: fails if the package shows that it had one, unless the user
/// has asked for a new key.
pub(super) fn check_not_lost(
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Result<(), Diagnostic> {
    if !package.host.keeps_output || package.invocation.new_keys.named.contains(&cluster.name) {
        return Ok(());
    }
    // If all of the cluster's files are ignored, only the package's listing still names them.
    let is_only_listed = pending.has_generated_key
        && package.generated_for(&cluster.name).next().is_none()
        && pending.items.iter().any(|item| package.listed_files.contains(&item.path));
    let evidence = match file_that_relies_on_key(cluster, package) {
        Some(file) => file,
        None if is_only_listed => LISTING.to_owned(),
        None => return Ok(()),
    };
    let cause = format!(
        "{} has a generated key, as {evidence} shows, but the key's file is missing, and a new key could not decrypt what is sealed to the old one",
        cluster.name,
    );
    let remedy = format!(
        "restore the file from Git and check .krmignore; to start over with a new key, run `{}`",
        new_key_command(&cluster.name, package)
    );
    Err(Diagnostic::new(Code::LOST_KEY, cause, remedy).at(FIELD))
}

pub(super) fn file_that_relies_on_key(cluster: &Cluster, package: &Package<'_>) -> Option<String> {
    let mut items = package.generated_for(&cluster.name).map(|(_, item)| item);
    let item =
        items.find(|item| item.marks.owner.as_ref().is_some_and(|owner| owner.relies_on_key));
    item.map(|item| item.location())
}

fn new_key_command(cluster: &str, package: &Package<'_>) -> String {
    format!("{} --cluster {cluster}", package.invocation.rekey_command())
}

fn error(key: &StoredKey, code: Code, cause: &str, remedy: &str) -> Diagnostic {
    let error = Diagnostic::new(code, cause, remedy);
    match &key.file {
        Some(file) => error.at(FIELD).in_file(file),
        None => error.at(FieldPath::from("generated").key(key.cluster.clone())),
    }
}
