//! Seals into the config what a host without files cannot keep: secret sources, keys and built
//! Secrets.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

use super::inspect::{check_sealed, clear_values, prepare_for_sealing};
use super::sealer::{self, Sealer};
use super::secret_sources::{IN_CONFIG, Original, SecretSource, SecretSources, usages};
use super::sops::{self, Value};
use super::{built, key, rotation};
use crate::api::flux::{CREATE_ONLY, NEVER_PRUNE};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{self, Identity, ObjectExt};
use crate::layout::{ItemId, annotation};
use crate::package::{Package, fingerprint};
use crate::plan::key::{Ring, StoredKey, Withdrawals};
use crate::plan::{Cluster, EmbeddedSecrets, Fleet, Origin, Pending};
use crate::yaml::Node;

/// A Secret to add to the config.
pub struct SecretFile {
    pub file: String,
    pub text: String,
    pub object: Node,
    /// It changes whenever the file does, and says nothing about the content.
    pub stamp: Option<String>,
}

impl SecretFile {
    pub fn name(&self) -> &str {
        self.object.name()
    }
}

/// What a config should have in place of its current Secrets.
pub struct Embedding {
    pub secrets: EmbeddedSecrets,
    /// The clusters in `spec.generated` that the config no longer names.
    pub unused: Vec<String>,
}

/// Returns `None` if there is no cluster.
pub fn embed(
    fleet: &Fleet,
    files: &[&SecretFile],
    sealer: &Sealer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Embedding> {
    let clusters = Vec::from_iter(fleet.each_cluster());
    let mut embedded = EmbeddedSecrets::clone(&clusters.first()?.embedded);
    let sources = embed_sources(fleet, files, sealer, &mut embedded, diagnostics);

    let mut unused: IndexSet<String> = embedded.generated.keys().cloned().collect();
    let retired = fleet.each_cluster().filter(|cluster| cluster.is_absent());
    let retired = retired.map(|cluster| (access_of(cluster), cluster)).collect();
    let mut old_names = Vec::new();
    for planned in &fleet.clusters {
        let cluster = planned.cluster();
        let inherited = inherit_key(cluster, &planned.pending, &retired, sealer.package);
        old_names.extend(
            inherited.as_ref().and_then(|ring| ring.stored.as_ref()).map(|key| key.cluster.clone()),
        );
        old_names.extend(key::taken_over_from(planned).map(str::to_owned));

        let mut found = Vec::new();
        let secrets = generate(cluster, &planned.pending, inherited.as_ref(), &sources, &mut found);
        diagnostics.extend(cluster.locate_all(found));
        unused.swap_remove(&cluster.name);
        if secrets.is_empty() {
            embedded.generated.shift_remove(&cluster.name);
        } else {
            embedded.generated.insert(cluster.name.clone(), Node::List(secrets));
        }
    }
    for name in old_names {
        embedded.generated.shift_remove(&name);
    }
    if let Err(error) = update_unused(&unused, &clusters, &mut embedded, sealer) {
        diagnostics.push(clusters[0].locate(error));
    }
    Some(Embedding { secrets: embedded, unused: Vec::from_iter(unused) })
}

/// How the hub reaches the cluster.
fn access_of(cluster: &Cluster) -> (&str, &str) {
    (&cluster.hub.namespace, cluster.hub.kubeconfig.name())
}

/// The ring of a renamed cluster. Without files, only the config shows the old name's kubeconfig.
fn inherit_key(
    cluster: &Cluster,
    pending: &Pending,
    retired: &HashMap<(&str, &str), &Cluster>,
    package: &Package<'_>,
) -> Option<Ring> {
    let planned = pending.items.iter().find_map(|item| item.content.secret()?.ring())?;
    if planned.stored.is_some() || !cluster.layout.delivery.has_hub {
        return None;
    }
    let old = retired.get(&access_of(cluster))?;
    let stored = StoredKey::in_config(&old.name, cluster)?;
    let mut ring = Ring::of(Some(stored), Some(planned.length as u32), cluster, package);
    ring.fill();
    Some(ring)
}

/// Takes withdrawn hub keys off the entries of the clusters that the config no longer names.
fn update_unused(
    names: &IndexSet<String>,
    clusters: &[&Cluster],
    embedded: &mut EmbeddedSecrets,
    sealer: &Sealer<'_>,
) -> Result<(), Diagnostic> {
    if names.is_empty() {
        return Ok(());
    }
    let withdrawals = Withdrawals::of(clusters.to_vec(), sealer.package, &BTreeSet::new());
    for name in names {
        let mut secrets = embedded.generated[name].items().to_vec();
        for secret in &mut secrets {
            if secret.annotation(annotation::ID) == Some(ItemId::KEY.as_str()) {
                let Some(stored) = StoredKey::in_config(name, clusters[0]) else { continue };
                if let Some(sealed) = rotation::reseal_left_key(stored, &withdrawals, sealer)? {
                    *secret = sealed;
                }
                continue;
            }
            let mut recipients = IndexSet::new();
            for key in sops::recipients(secret) {
                recipients.extend(withdrawals.successors(key, &[]).unwrap_or(vec![key]));
            }
            let rest = sealer::without_values(secret.clone());
            *secret = sealer.carry_over(secret, rest, &Vec::from_iter(recipients), None)?;
        }
        embedded.generated[name] = Node::List(secrets);
    }
    Ok(())
}

fn embed_sources<'s>(
    fleet: &Fleet,
    files: &[&SecretFile],
    sealer: &'s Sealer<'s>,
    embedded: &mut EmbeddedSecrets,
    diagnostics: &mut Vec<Diagnostic>,
) -> SecretSources<'s> {
    let usages = usages(fleet);
    let mut sources = SecretSources::empty(sealer);
    let mut read =
        |name: &str, recipients: &IndexSet<&str>, field: &FieldPath, cluster: &Cluster| {
            let recipients = Vec::from_iter(recipients.iter().copied());
            let old = cluster.embedded.sources.get(name);
            let source = match (files.iter().find(|file| file.name() == name), old) {
                (Some(file), _) => from_file(file, old, &recipients, field, sealer),
                (None, Some(old)) => from_config(old, &recipients, sealer),
                (None, None) => Err(missing(field)),
            };
            let source = source.map_err(|found| diagnostics.push(cluster.locate(found))).ok()?;
            embedded.sources.insert(name.to_owned(), source.sealed.clone());
            Some(source)
        };
    for (id, usage) in &usages {
        let source = read(&id.name, &usage.recipients, &usage.field, usage.cluster);
        sources.sources.extend(source.map(|source| (id.clone(), source)));
    }
    // What no cluster uses for now follows the hub's keys too.
    let first = fleet.clusters[0].cluster();
    let used: HashSet<&str> = usages.keys().map(|id| id.name.as_str()).collect();
    let recipients = fleet.each_cluster().flat_map(|cluster| cluster.hub.recipients()).collect();
    let all = first
        .embedded
        .sources
        .keys()
        .map(String::as_str)
        .chain(files.iter().map(|file| file.name()));
    for name in all.filter(|name| !used.contains(name)).collect::<IndexSet<_>>() {
        read(name, &recipients, &"sealed".into(), first);
    }
    sources
}

fn missing(field: &FieldPath) -> Diagnostic {
    let remedy = "run `bootstrap-cluster seal CONFIG SECRET_FILE`, unless a transformer finds it among its resources";
    Diagnostic::new(Code::UNSEALED_SOURCE, "this Secret is not in the config yet", remedy).at(field)
}

fn from_config(
    old: &Node,
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> Result<SecretSource, Diagnostic> {
    check_sealed(old).map_err(|error| error.at("sealed"))?;
    let sealed = match old.annotation(annotation::SEALED) {
        Some(_) => sealer.carry_over(old, sealer::without_values(old.clone()), recipients, None)?,
        None => old.clone(),
    };
    Ok(SecretSource { sealed, file: IN_CONFIG.to_owned(), original: Original::Sealed(old.clone()) })
}

fn from_file(
    SecretFile { file, text, object, stamp }: &SecretFile,
    old: Option<&Node>,
    recipients: &[&str],
    field: &FieldPath,
    sealer: &Sealer<'_>,
) -> Result<SecretSource, Diagnostic> {
    let in_file = |error: Diagnostic| error.at(field).in_file(file);
    if object.is_sealed() {
        check_sealed(object).map_err(in_file)?;
        if !sops::hides_all_values(object) {
            let cause = "only some values of this Secret are encrypted, and a config must have none in clear";
            return Err(in_file(Diagnostic::new(
                Code::INVALID_SECRET,
                cause,
                "give `seal` the Secret in clear, as `sops decrypt` prints it",
            )));
        }
        return from_config(object, recipients, sealer);
    }
    let mut values = clear_values(object).map_err(in_file)?;
    let mut secret = prepare_for_sealing(object.clone(), text).map_err(in_file)?;
    for stamp in stamp.iter() {
        krm::annotation::set(&mut secret, annotation::STAMP, stamp);
    }
    let sealed = match old.filter(|old| is_current(old, &secret, &values, recipients, sealer)) {
        Some(old) => old.clone(),
        None => sealer.seal(secret, &mut values, recipients, field, "")?,
    };
    Ok(SecretSource { sealed, file: file.clone(), original: Original::Clear(values) })
}

/// A digest of the values would let anyone test guesses at a password. So without a key, only a
/// file that has not been touched is known to be the same.
fn is_current(
    old: &Node,
    secret: &Node,
    values: &[Value],
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> bool {
    let unstamped = |secret: &Node| secret.fingerprint(&|key| key == annotation::STAMP);
    let [old_stamp, stamp] = [old, secret].map(|secret| secret.annotation(annotation::STAMP));
    let has_same_values = |stored: Vec<Value>| {
        let is_same = |a: &Value, b: &Value| {
            (a.section, &a.key, a.text.expose()) == (b.section, &b.key, b.text.expose())
        };
        stored.len() == values.len() && stored.iter().all(|a| values.iter().any(|b| is_same(a, b)))
    };
    sealer::rotate_command(old, recipients, "").is_none()
        && unstamped(&sealer::without_values(old.clone())) == unstamped(secret)
        && sealer.decrypt(old).map_or(stamp.is_some() && old_stamp == stamp, has_same_values)
}

/// The cluster's entries of `spec.generated`.
fn generate(
    cluster: &Cluster,
    pending: &Pending,
    inherited: Option<&Ring>,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Node> {
    let key = key::resolve(cluster, pending, inherited, sources.sealer, diagnostics);
    let mut entries = Vec::new();
    // An unused key that is only in a file stays there.
    let is_in_config = cluster.embedded.generated_for(&cluster.name, &ItemId::KEY).is_some();
    if let Some(sealed) = key.sealed
        && (pending.has_generated_key || is_in_config)
    {
        entries.push(entry(sealed, None, cluster));
    }
    for secret in pending.secrets() {
        let Origin::Build(recipe) = &secret.origin else { continue };
        if let Some(built) = built::object(secret, recipe, cluster, sources, diagnostics) {
            entries.push(entry(built, Some(&secret.identity()), cluster));
        }
    }
    entries
}

/// Only what a later run cannot derive is kept, so that other edits of the config do not change it.
fn entry(mut secret: Node, built: Option<&Identity>, cluster: &Cluster) -> Node {
    let mut annotations = secret["metadata"]["annotations"].clone();
    annotations.remove(NEVER_PRUNE.0);
    annotations.remove(CREATE_ONLY.0);
    let name = cluster.layout.stored_secret(built).into();
    secret.set("metadata", Node::pairs([("name", name), ("annotations", annotations)]));
    let id = ItemId::of_stored(built);
    krm::annotation::set(&mut secret, annotation::ID, id.as_str());
    let old = cluster.embedded.generated_for(&cluster.name, &id);
    old.filter(|old| fingerprint(old) == fingerprint(&secret)).cloned().unwrap_or(secret)
}
