//! Seals a cluster's ring: the keys that are stored, and the new ones.

use super::locked::Locked;
use super::script::Script;
use super::sealer::{self, RECIPIENTS_FIELD, Sealer};
use super::sops::{self, Value};
use super::stored_key::{self, FIELD};
use crate::api::flux::NEVER_PRUNE;
use crate::api::meta::{ObjectMeta, Resource};
use crate::api::names::short_hash;
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::krm::{self, ObjectExt};
use crate::layout::{Layout, annotation};
use crate::plan::key::{Ring, StoredKey};
use crate::plan::{KeyEntries, Origin, Plaintext, Secret};
use crate::yaml::Node;

const GENERATION_FIELD: &str = "cluster.keyGeneration";

/// Adds the ring of `cluster` to `secret`. Stored ciphertext is kept if nothing in it changes.
pub(super) fn seal(
    ring: &Ring,
    mut secret: Node,
    entries: KeyEntries,
    cluster: &str,
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> Result<Node, Diagnostic> {
    annotate(&mut secret, ring, cluster);
    let names = entries.names(ring.length);
    let new_keys = ring.new_keys.iter().map(|key| Plaintext::new(key.expose()));
    let Some(stored) = &ring.stored else {
        let mut values = values_of(&names, new_keys);
        return sealer.seal_new(secret, &mut values, recipients, &FIELD.into(), "");
    };

    stored_key::check_origin(stored, sealer.package)?;
    stored_key::check_intact(stored)?;
    stored_key::check_unmixed(stored, sealer.keyring)?;
    if stored.public_keys.len() > ring.length {
        let generation = stored.public_keys.len() - ring.extra_keys;
        let cause =
            format!("the key is at generation {generation}, and going back would lose a key");
        let remedy = format!("set it to {generation} or more");
        return Err(Diagnostic::new(Code::LOST_KEY, cause, remedy).at(GENERATION_FIELD));
    }
    if names.iter().all(|name| !stored.sealed["stringData"][name].is_null()) {
        return sealer.carry_over(&stored.sealed, secret, recipients, stored.file.as_deref());
    }
    let mut old_keys = sealer
        .decrypt_for_sealing(&stored.sealed)
        .map_err(|reason| cannot_decrypt(reason, ring, stored, &names, recipients, sealer))?;
    // Another layout names the entries differently. Their numbers say which is which.
    old_keys.sort_by_key(|value| (value.key.len(), value.key.clone()));
    let mut values =
        values_of(&names, old_keys.into_iter().map(|value| value.text).chain(new_keys));
    sealer.seal(secret, &mut values, recipients, &FIELD.into(), "")
}

/// The same for a ring that no step delivers, whose Secret stays as it is stored.
pub(super) fn seal_unused(
    ring: &Ring,
    cluster: &str,
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> Result<Node, Diagnostic> {
    let Some(stored) = &ring.stored else {
        let layout = Layout::standard(cluster);
        let metadata =
            ObjectMeta::new(layout.key_secret(), layout.flux_namespace()).annotated(NEVER_PRUNE);
        let secret = Secret::new(metadata, Origin::Public, FIELD).without_values().to_node();
        return seal(ring, secret, KeyEntries::FLUX, cluster, recipients, sealer);
    };
    let mut secret = sealer::without_values(stored.sealed.clone());
    krm::annotation::all_mut(&mut secret).retain(|key, _| !krm::annotation::is_internal(key));
    seal(ring, secret, KeyEntries::of(stored), cluster, recipients, sealer)
}

/// The Secret of the step that updates the key. It shares the ciphertext of the `sealed` ring.
pub(super) fn update_of(sealed: &Node, secret: &Secret, ring: &Ring) -> Node {
    let mut update = secret.without_values();
    update.metadata.annotations.extend(ring.public_annotations());
    sops::with_ciphertext_of(sealed, update.to_node())
}

fn annotate(secret: &mut Node, ring: &Ring, cluster: &str) {
    let annotations = krm::annotation::all_mut(secret);
    annotations.set(annotation::KEY_OWNER, short_hash(cluster));
    for (key, public_key) in ring.public_annotations() {
        annotations.set(key, public_key);
    }
    for (key, value) in ring.state_annotations() {
        match value {
            Some(value) => annotations.set(key, value),
            None => {
                annotations.remove(key);
            }
        }
    }
}

fn values_of(names: &[String], keys: impl Iterator<Item = Plaintext>) -> Vec<Value> {
    let value = |(name, text): (&String, Plaintext)| Value {
        section: "stringData",
        key: name.clone(),
        text,
    };
    names.iter().zip(keys).map(value).collect()
}

fn cannot_decrypt(
    reason: String,
    ring: &Ring,
    stored: &StoredKey,
    names: &[String],
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> Diagnostic {
    let present = stored.public_keys.len();
    let place = stored.location();
    let renamed = names[..present].iter().find(|name| stored.sealed["stringData"][name].is_null());
    let (cause, field) = if renamed.is_some() {
        (format!("this layout uses another name for the key in {place}"), FIELD)
    } else if ring.is_exposed {
        let cause = format!("a withdrawn key could read {place}, which has to get a new key");
        (cause, RECIPIENTS_FIELD)
    } else {
        (format!("a new key has to be sealed together with those in {place}"), GENERATION_FIELD)
    };
    if let (Some(name), Some(file)) = (renamed, &stored.file) {
        let remedy = format!(
            "{}, or rename its entry to `{name}` with `sops edit {}`",
            sealer::SET_KEY,
            shell_word(file)
        );
        let cause = format!("{cause}, so it has to be sealed again, but {reason}");
        return Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, remedy).at(field);
    }
    let script = extension_script(ring, stored, names, recipients);
    let file = stored.file.as_deref();
    let locked = Locked { cause, reason, sealed: &stored.sealed, file, script };
    sealer.locked.report(locked, sealer.package).at(field)
}

/// The recipients change last, so that the old hub key is enough for all of it.
fn extension_script(
    ring: &Ring,
    stored: &StoredKey,
    names: &[String],
    recipients: &[&str],
) -> Script {
    let mut script = Script::default();
    // In a file of an earlier format, nothing else would show afterwards why it has another key.
    if ring.is_exposed && stored.sealed.annotation(annotation::READERS).is_none() {
        for (key, value) in ring.old_readers.annotations() {
            if let Some(value) = value {
                script.annotate(key, &value);
            }
        }
        if ring.has_unmarked_copy {
            script.annotate(annotation::UNMARKED_COPY, "true");
        }
    }
    for (number, name) in (1..).zip(names).skip(stored.public_keys.len()) {
        script.add_key(name, &annotation::recipient(number));
    }
    if !recipients.is_empty()
        && let Some(rotation) = Script::rotate(&sops::recipients(&stored.sealed), recipients)
    {
        script.append(rotation);
    }
    script
}
