//! Finds the key that was generated for a cluster, in the package or in the config.

use super::sops;
use crate::api::names::short_hash;
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::krm::{self, Host};
use crate::layout::{ItemId, LISTING, annotation};
use crate::package::{Package, public_keys};
use crate::plan::{Cluster, Pending};
use crate::yaml::Node;

pub(super) const FIELD: &str = "cluster.key";

pub(super) struct StoredKey {
    pub sealed: Node,
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// `None` if it is in the config.
    pub file: Option<String>,
    field: FieldPath,
}

/// Fails if the cluster has a key that must not be used, or had one that is lost.
pub(super) fn find(
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Result<Option<StoredKey>, Diagnostic> {
    let in_config = cluster.embedded.generated_for(&cluster.name, &ItemId::KEY);
    let in_config = in_config.map(|sealed| {
        StoredKey::new(sealed.clone(), None, FieldPath::from("generated").key(cluster.name.clone()))
    });
    let items = package.generated_for(&cluster.name).filter(|(_, item)| item.is_generated_key());
    // A run that was killed may have left an earlier generation in another file.
    let newest =
        items.map(|(_, item)| item).min_by_key(|item| std::cmp::Reverse(item.public_keys().len()));
    let in_package =
        newest.map(|item| StoredKey::new(item.object(), Some(item.location()), FIELD.into()));
    let key = match (in_package, in_config) {
        (None, None) => return lost(cluster, pending, package).map_or(Ok(None), Err),
        (Some(one), None) | (None, Some(one)) => one,
        (Some(in_package), Some(in_config)) => newer(in_package, in_config, cluster)?,
    };
    key.check_owner(cluster)?;
    Ok(Some(key))
}

fn newer(
    in_package: StoredKey,
    in_config: StoredKey,
    cluster: &Cluster,
) -> Result<StoredKey, Diagnostic> {
    if in_package.public_keys.iter().zip(&in_config.public_keys).any(|(a, b)| a != b) {
        let cause =
            format!("{} has one key here and another in {}", cluster.name, in_package.location());
        let remedy =
            "keep the one that the cluster has, as Git's history shows it, and remove the other";
        return Err(in_config.error(&cause, remedy));
    }
    let rank = |key: &StoredKey| {
        let present = sops::recipients(&key.sealed);
        let wanted = cluster.hub.recipients();
        (
            key.public_keys.len(),
            present.len() == wanted.len() && wanted.iter().all(|key| present.contains(key)),
        )
    };
    Ok(if rank(&in_config) > rank(&in_package) { in_config } else { in_package })
}

impl StoredKey {
    fn new(sealed: Node, file: Option<String>, field: FieldPath) -> StoredKey {
        StoredKey { public_keys: public_keys(&sealed), sealed, file, field }
    }

    pub fn location(&self) -> &str {
        self.file.as_deref().unwrap_or("the config")
    }

    fn error(&self, cause: &str, remedy: &str) -> Diagnostic {
        Diagnostic::error(cause, remedy)
            .at(&self.field)
            .in_file(self.file.as_deref().unwrap_or_default())
    }

    fn check_owner(&self, cluster: &Cluster) -> Result<(), Diagnostic> {
        let owner = krm::annotation::get(&self.sealed, annotation::KEY_OWNER);
        if owner.is_none_or(|owner| owner == short_hash(&cluster.name)) {
            return Ok(());
        }
        let cause = format!(
            "this key was generated for another cluster than {}, so two would share it",
            cluster.name
        );
        let renew = match self.file {
            Some(_) => "render once with `state: absent` and then without it",
            None => "remove this entry and run `bootstrap-cluster seal CONFIG`",
        };
        let remedy = format!(
            "{renew}, which generates a new key; if you renamed the cluster, remove the annotation `{}` instead",
            annotation::KEY_OWNER
        );
        Err(self.error(&cause, &remedy))
    }

    /// Fails if someone has decrypted or edited it.
    pub fn check_intact(&self) -> Result<(), Diagnostic> {
        let values = || sops::entries(&self.sealed).map(|(.., value)| value);
        let cause = if !self.sealed["sops"].is_map() || !values().all(sops::is_ciphertext) {
            "the generated key is no longer sealed"
        } else if values().count() == 0 || values().count() != self.public_keys.len() {
            "the generated key's entries and its `recipient` annotations do not match"
        } else {
            return Ok(());
        };
        Err(self.error(cause, "restore the file from Git, and do not commit it as it is"))
    }
}

/// An error if the package shows that the cluster had a generated key.
fn lost(cluster: &Cluster, pending: &Pending, package: &Package<'_>) -> Option<Diagnostic> {
    let items = || package.generated_for(&cluster.name).map(|(_, item)| item);
    let dependent =
        items().find(|item| item.marks.owner.as_ref().is_some_and(|owner| owner.relies_on_key));
    // If all of the cluster's files are ignored, only the package's listing still names them.
    let is_only_listed = pending.has_generated_key
        && items().next().is_none()
        && pending.items.iter().any(|item| package.listed_files.contains(&item.path));
    let evidence =
        dependent.map(|item| item.location()).or(is_only_listed.then(|| LISTING.to_owned()));
    let cause = format!(
        "{} has a generated key, as {} shows, but the key's file is missing, and a new key could not decrypt what is sealed to the old one",
        cluster.name,
        evidence.filter(|_| package.host == Host::Files)?
    );
    let remedy = "restore the file from Git and check .krmignore; to start over with a new key, render once with `state: absent`";
    Some(Diagnostic::error(cause, remedy).at(FIELD))
}
