//! What a run does with a cluster's generated key. The key is never replaced or deleted.

use super::sealer::{self, Sealer};
use super::stored_key::{self, FIELD};
use super::{readers_record, ring};
use crate::api::meta::Resource;
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::Part;
use crate::package::{Package, Purpose};
use crate::plan::key::{Readers, Ring, StoredKey};
use crate::plan::{Cluster, KeyEntries, Origin, Pending, PlannedCluster, Secret};
use crate::yaml::Node;

/// A withdrawn hub key could read a cluster key that you provide.
const EXPOSED_KEY: Code = Code::warning("exposed-key");

#[derive(Default)]
pub(super) struct ClusterKey {
    /// The keys that the cluster decrypts with, oldest first.
    pub public_keys: Vec<String>,
    /// Whether the cluster's items rely on a generated key.
    pub is_generated: bool,
    /// The Secret with the generated key, if this run writes it.
    pub sealed: Option<Node>,
    /// The item that records the hub's keys, if there is no generated key to do so.
    pub record: Option<Node>,
}

/// Reports, before anything is sealed, that a cluster's first key could not be sealed.
pub fn check_new_key(
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Option<Diagnostic> {
    let (_, _, ring) = planned(pending)?;
    if ring.stored.is_some() || package.generated_for(&cluster.name).next().is_some() {
        return None;
    }
    sealer::check_possible(package.host, &cluster.hub.recipients(), &FIELD.into()).err()
}

/// The Secret with the generated key, if it is among the items.
fn planned(pending: &Pending) -> Option<(&Secret, KeyEntries, &Ring)> {
    let secrets = pending.secrets();
    let keys = secrets.filter_map(|secret| match &secret.origin {
        Origin::Generate { entries, ring } => Some((secret, *entries, &**ring)),
        _ => None,
    });
    // The step that updates the key has a second Secret, without a guard.
    keys.max_by_key(|(secret, ..)| secret.guard.is_some())
}

/// `inherited` replaces the planned ring, for a cluster that is renamed in a config without files.
pub(super) fn resolve(
    cluster: &Cluster,
    pending: &Pending,
    inherited: Option<&Ring>,
    sealer: &Sealer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> ClusterKey {
    let mut key = ClusterKey::default();
    let result = match planned(pending) {
        Some((secret, entries, ring)) => {
            let ring = inherited.unwrap_or(ring);
            seal_planned(secret, entries, ring, cluster, pending, sealer).map(|sealed| {
                diagnostics.extend(describe(ring, cluster, sealer.package));
                key.public_keys.clone_from(&ring.public_keys);
                key.is_generated = true;
                key.sealed = Some(sealed);
            })
        }
        None if pending.has_generated_key => {
            check_other_part(&mut key, cluster, pending, sealer.package)
        }
        None => keep_unused(&mut key, cluster, pending, sealer, diagnostics),
    };
    diagnostics.extend(result.err());
    key
}

fn seal_planned(
    secret: &Secret,
    entries: KeyEntries,
    ring: &Ring,
    cluster: &Cluster,
    pending: &Pending,
    sealer: &Sealer<'_>,
) -> Result<Node, Diagnostic> {
    if ring.stored.is_none() && !ring.replaces_example {
        stored_key::check_not_lost(cluster, pending, sealer.package)?;
    }
    // A command that only inspects generates no key, and seals the ring as it is.
    if ring.public_keys.len() < ring.length && sealer.package.invocation.purpose != Purpose::Inspect
    {
        let cause = "this part needs keys that only the part with the key's file can generate";
        let remedy = "render that part first, or run `bootstrap-cluster seal CONFIG`";
        return Err(Diagnostic::new(Code::MISSING_INPUT, cause, remedy).at("part"));
    }

    let secret = secret.without_values().to_node();
    ring::seal(ring, secret, entries, &cluster.name, &cluster.hub.recipients(), sealer)
}

/// For a run whose part does not have the key's file.
fn check_other_part(
    key: &mut ClusterKey,
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Result<(), Diagnostic> {
    if let Some(stored) = StoredKey::of(cluster, package) {
        key.is_generated = true;
        return stored_key::check_origin(&stored, package);
    }
    stored_key::check_not_lost(cluster, pending, package)
}

/// For a cluster that is retired, or whose config asks for no generated key.
fn keep_unused(
    key: &mut ClusterKey,
    cluster: &Cluster,
    pending: &Pending,
    sealer: &Sealer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let package = sealer.package;
    let recipients = cluster.hub.recipients();
    let stored = StoredKey::of(cluster, package);
    if cluster.is_absent() {
        // What stays of a retired cluster still proves that it has a key to return to.
        key.is_generated = stored_key::file_that_relies_on_key(cluster, package).is_some();
    } else {
        key.public_keys.extend(cluster.provided_key.clone());
        if stored.is_none() {
            stored_key::check_not_lost(cluster, pending, package)?;
        }
        if cluster.part != Part::All {
            return stored.map_or(Ok(()), |stored| stored_key::check_origin(&stored, package));
        }
    }
    let Some(stored) = stored else {
        let mut readers = Readers::stored(&cluster.name, None, package).changed_to(&recipients);
        diagnostics.extend(follow_provided_key(&mut readers, cluster, pending));
        key.record = readers_record::object(&readers, cluster, pending, package);
        return Ok(());
    };

    let file = cluster.layout.stored_key_file();
    if !cluster.is_absent() && stored.file.as_ref().is_some_and(|old| *old != file) {
        diagnostics.push(Diagnostic::note(format!(
            "The config no longer uses the key that was generated for {}, so it moves to {file}.",
            cluster.name
        )));
    }
    let mut ring = Ring::of(Some(stored), None, cluster, package);
    diagnostics.extend(follow_provided_key(&mut ring.readers, cluster, pending));
    ring.fill();
    if cluster.is_absent() {
        key.public_keys.clone_from(&ring.public_keys);
    }
    key.sealed = Some(ring::seal_unused(&ring, &cluster.name, &recipients, sealer)?);
    Ok(())
}

/// Records the key that the user provides through `seal`, and warns if a withdrawn hub key could read it.
fn follow_provided_key(
    readers: &mut Readers,
    cluster: &Cluster,
    pending: &Pending,
) -> Option<Diagnostic> {
    let mut secrets = pending.secrets();
    let sealed_key = secrets.find_map(|secret| match &secret.origin {
        Origin::Seal { public_key, .. } => public_key.as_deref(),
        _ => None,
    });
    readers.set_sealed_key(sealed_key);
    if !readers.is_withdrawn(sealed_key?) {
        return None;
    }
    let cause = format!(
        "whoever held a withdrawn hub key could read this key of {}, and so all that is sealed to it",
        cluster.name
    );
    let remedy = "add a new key to its secret source, name that one in `recipient`, and run `bootstrap-cluster rekey`";
    Some(Diagnostic::new(EXPOSED_KEY, cause, remedy).at("cluster.key.recipient"))
}

/// A note on what this run does to the ring, unless the config says so itself.
fn describe(ring: &Ring, cluster: &Cluster, package: &Package<'_>) -> Option<Diagnostic> {
    let name = &cluster.name;
    let text = match &ring.stored {
        Some(stored) if stored.cluster != *name => {
            format!("{name} takes over the key of {}.", stored.cluster)
        }
        Some(_) if ring.is_exposed => {
            format!("{name} gets a new key, since the withdrawn hub key could read its others.")
        }
        Some(_) if package.invocation.new_keys.is_for(name) => format!("{name} gets a new key."),
        None if ring.replaces_example => {
            format!("{name} gets a new key in place of the example's, which nobody can decrypt.")
        }
        _ => return None,
    };
    Some(Diagnostic::note(text))
}

/// The old name of a cluster whose key this run stores under a new one.
pub(super) fn taken_over_from(planned: &PlannedCluster) -> Option<&str> {
    let stored = planned.pending.secrets().find_map(Secret::ring)?.stored.as_ref()?;
    (stored.cluster != planned.cluster().name).then_some(&stored.cluster)
}
