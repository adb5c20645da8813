//! Compares the age keys on a cluster with those of the package, by their public keys.

use crate::diagnostic::list_of;
use crate::krm::{Identity, ObjectExt};
use crate::package;
use crate::plan::{Cluster, KeyEntries};
use crate::secrets;
use crate::yaml::Node;

pub struct Mismatch {
    pub cause: String,
    pub remedy: String,
}

pub fn is_cluster_key(object: &Node, cluster: &Cluster) -> bool {
    let identity = Identity::of(object);
    identity.is("", "Secret")
        && identity.namespace == cluster.layout.flux_namespace()
        && identity.name == cluster.layout.key_secret()
}

/// The public keys of a Secret. Of a sealed one, only generated keys are known.
pub fn ring(secret: &Node) -> Vec<String> {
    if secret.is_sealed() {
        return package::public_keys(secret);
    }
    secrets::public_keys_in(secret, KeyEntries::FLUX.ending)
}

/// What would be lost if a Secret with the keys `wanted` replaced `live`.
pub fn mismatch(wanted: &[String], live: &Node) -> Option<Mismatch> {
    let mut unknown = Vec::new();
    for (name, value) in live["data"].entries() {
        if !name.ends_with(KeyEntries::FLUX.ending) || value.text().is_empty() {
            continue;
        }
        let keys = ring(&Node::pairs([("data", Node::pairs([(name, value.clone())]))]));
        if keys.is_empty() {
            unknown.push(format!("a key of an unknown type in `{name}`"));
        }
        unknown.extend(keys.into_iter().filter(|key| !wanted.contains(key)));
    }
    if unknown.is_empty() {
        return None;
    }
    let identity = Identity::of(live);
    Some(Mismatch {
        cause: format!(
            "{identity} on the cluster holds {}, which the package lacks, as it has only {}",
            list_of(&unknown),
            list_of(wanted)
        ),
        remedy: format!(
            "check the context and pull the latest commit, or name the cluster's keys in `cluster.key`, or if nothing is sealed to them, run `kubectl -n {} delete secret {}`",
            identity.namespace, identity.name
        ),
    })
}
