//! A cluster's generated age key. It is generated once, and never replaced.

use super::keyring::generate_key;
use super::sealer::{self, SEAL_WITH_KEY, SET_KEY, Sealer};
use super::sops::Value;
use super::stored_key::{self, FIELD, StoredKey};
use crate::api::meta::Resource;
use crate::api::names::short_hash;
use crate::diagnostic::{Diagnostic, shell_word};
use crate::krm;
use crate::layout::{ItemId, Part, annotation};
use crate::package::{Package, public_keys};
use crate::plan::{Cluster, KeyEntries, Origin, Pending, Secret};
use crate::yaml::Node;

const GENERATION_FIELD: &str = "cluster.keyGeneration";

#[derive(Default)]
pub(super) struct ClusterKey {
    /// Oldest first.
    pub public_keys: Vec<String>,
    /// Whether a generated key exists and is in use.
    pub is_generated: bool,
    /// The Secret with the generated key, if this run writes it.
    pub sealed: Option<Node>,
}

/// Reports, before anything is sealed, that a cluster's first key could not be sealed.
pub fn check_new_key(
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Option<Diagnostic> {
    let is_planned = pending.items.iter().any(|item| item.content.is_generated_key());
    let is_new = is_planned
        && package.generated_for(&cluster.name).next().is_none()
        && cluster.embedded.generated_for(&cluster.name, &ItemId::KEY).is_none();
    is_new.then(|| {
        sealer::check_possible(package.host, &cluster.hub.recipients(), &FIELD.into()).err()
    })?
}

pub(super) fn resolve(
    cluster: &Cluster,
    pending: &Pending,
    sealer: &Sealer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> ClusterKey {
    let mut key = ClusterKey::default();
    if cluster.is_absent() {
        return key;
    }
    let old = match stored_key::find(cluster, pending, sealer.package) {
        Ok(old) => old,
        Err(error) => {
            diagnostics.push(error);
            return key;
        }
    };
    let old = old.as_ref();
    key.public_keys.extend(cluster.provided_key.clone());
    let planned = pending.items.iter().find_map(|item| {
        let secret = item.content.secret()?;
        let Origin::Generate { entries, generations } = secret.origin else {
            return None;
        };
        Some(PlannedKey { cluster: &cluster.name, secret, entries, generations, file: &item.path })
    });
    match (planned, old) {
        (Some(planned), _) => match planned.seal(old, &cluster.hub.recipients(), sealer) {
            Ok(sealed) => {
                let may_replace = old.is_none() && cluster.layout.has_custom_key_secret();
                diagnostics.extend(may_replace.then(|| replacement_notice(cluster)));
                key = ClusterKey {
                    public_keys: public_keys(&sealed),
                    is_generated: true,
                    sealed: Some(sealed),
                }
            }
            Err(error) => diagnostics.push(error),
        },
        (None, Some(_)) if pending.has_generated_key => key.is_generated = true,
        // Only `state: absent` deletes a key.
        (None, Some(old)) if cluster.part == Part::All && old.file.is_some() => {
            match keep_unused(old, cluster, sealer) {
                Ok(sealed) => {
                    key.sealed = Some(sealed);
                    diagnostics.push(unused_notice(cluster));
                }
                Err(error) => diagnostics.push(error),
            }
        }
        (None, _) => {}
    }
    key
}

struct PlannedKey<'a> {
    cluster: &'a str,
    secret: &'a Secret,
    entries: KeyEntries,
    generations: u32,
    file: &'a str,
}

impl PlannedKey<'_> {
    /// Keeps the keys of `old`, and generates those that are missing.
    fn seal(
        &self,
        old: Option<&StoredKey>,
        recipients: &[&str],
        sealer: &Sealer<'_>,
    ) -> Result<Node, Diagnostic> {
        let names: Vec<String> =
            (1..=self.generations).map(|number| self.entries.name(number)).collect();
        let (mut values, mut public) = (Vec::new(), Vec::new());
        if let Some(old) = old {
            old.check_intact()?;
            let sealed = &old.sealed;
            public.clone_from(&old.public_keys);
            if public.len() > names.len() {
                let cause = format!(
                    "the key is at generation {}, and going back would lose a key",
                    public.len()
                );
                return Err(Diagnostic::error(
                    cause,
                    format!("set it to {} or more", public.len()),
                )
                .at(GENERATION_FIELD));
            }
            if names.iter().all(|name| !sealed["stringData"][name].is_null()) {
                return sealer.carry_over(
                    sealed,
                    self.without_values(&public),
                    recipients,
                    old.file.as_deref(),
                );
            }
            values = sealer
                .decrypt_for_sealing(sealed)
                .map_err(|reason| cannot_decrypt(&reason, &names, old))?;
            // Another layout names the entries differently. Their numbers say which is which.
            values.sort_by_key(|value| (value.key.len(), value.key.clone()));
            values.iter_mut().zip(&names).for_each(|(value, name)| value.key.clone_from(name));
        }
        for name in &names[values.len()..] {
            let (text, public_key) = generate_key();
            public.push(public_key);
            values.push(Value { section: "stringData", key: name.clone(), text });
        }
        sealer.seal(self.without_values(&public), &mut values, recipients, &FIELD.into(), self.file)
    }

    fn without_values(&self, public_keys: &[String]) -> Node {
        let mut secret = self.secret.without_values();
        let annotations = (1..).map(annotation::recipient).zip(public_keys.iter().cloned());
        secret.metadata.annotations.extend(annotations);
        secret.metadata =
            secret.metadata.annotated((annotation::KEY_OWNER, &short_hash(self.cluster)));
        secret.to_node()
    }
}

fn cannot_decrypt(reason: &str, names: &[String], old: &StoredKey) -> Diagnostic {
    let (present, place) = (old.public_keys.len(), old.location());
    let renamed =
        names.iter().take(present.max(1)).find(|name| old.sealed["stringData"][name].is_null());
    let (cause, field) = match renamed.is_some() {
        true => (
            format!(
                "this layout uses another name for the key in {place}, so it has to be sealed again"
            ),
            FIELD,
        ),
        false => {
            (format!("a new key has to be sealed together with those in {place}"), GENERATION_FIELD)
        }
    };
    let remedy = match (old.file.as_deref().map(shell_word), renamed) {
        (None, _) => SEAL_WITH_KEY.to_owned(),
        (Some(file), Some(name)) => {
            format!("{SET_KEY}, or rename its entry to `{name}` with `sops edit {file}`")
        }
        (Some(file), None) => format!(
            "{SET_KEY}, or generate a key with `age-keygen`, and use `sops edit {file}` to add it as `stringData.{}` and its public key as the annotation `{}`",
            names[present],
            annotation::recipient(present as u32 + 1)
        ),
    };
    Diagnostic::error(format!("{cause}, but {reason}"), remedy).at(field)
}

fn keep_unused(
    old: &StoredKey,
    cluster: &Cluster,
    sealer: &Sealer<'_>,
) -> Result<Node, Diagnostic> {
    old.check_intact()?;
    let mut secret = sealer::without_values(old.sealed.clone());
    krm::annotation::all_mut(&mut secret).retain(|key, _| !krm::annotation::is_internal(key));
    sealer.carry_over(&old.sealed, secret, &cluster.hub.recipients(), old.file.as_deref())
}

/// Applying a Secret replaces the entries of one that has the same name.
fn replacement_notice(cluster: &Cluster) -> Diagnostic {
    let name = cluster.layout.key_secret();
    let cause = format!(
        "{} gets a new key, which replaces any that it already has in the Secret {name}",
        cluster.name
    );
    let remedy = "for a cluster that is running, undo this run and name its key in `cluster.key`";
    Diagnostic::warning(cause, remedy).at("cluster.keySecretName")
}

fn unused_notice(cluster: &Cluster) -> Diagnostic {
    let cause = format!(
        "the config no longer uses the key that was generated for {}, so it is kept in {}",
        cluster.name,
        cluster.layout.stored_key_file()
    );
    Diagnostic::warning(cause, "delete that file when nothing is sealed to the key any more")
        .at(FIELD)
}
