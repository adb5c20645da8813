//! The sops command, without its file, that encrypts a file for whoever reads it.
//!
//! A run that has an error writes nothing. So a command names only the rules and the keys that the
//! package has already, and never a key that this run has generated.

use crate::api::sops::VALUES_REGEX;
use crate::check::synced::Reader;
use crate::diagnostic::shell_word;
use crate::package::Package;
use crate::plan::Decryptor;
use crate::plan::key::is_example;

/// It encrypts only the values of a Secret. `hub_keys` are for a file that no cluster syncs.
pub fn for_manifest(
    reader: Option<Reader<'_>>,
    hub_keys: &[String],
    package: &Package<'_>,
) -> String {
    if let Some(Reader::Cluster(cluster, folder)) = reader
        && folder.decryptor == Decryptor::Cluster
    {
        let rules =
            folder.shared_rules(cluster).unwrap_or_else(|| cluster.layout.sops_config_file());
        if package.has_file(&rules) {
            return format!("sops --config {} encrypt -i", shell_word(&rules));
        }
    }
    format!("{} --encrypted-regex '{VALUES_REGEX}'", for_whole_file(reader, hub_keys, package))
}

pub fn for_whole_file(
    reader: Option<Reader<'_>>,
    hub_keys: &[String],
    package: &Package<'_>,
) -> String {
    let mut keys = Vec::new();
    match reader {
        // The user's own `.sops.yaml` knows the controller's keys.
        Some(Reader::Cluster(_, folder)) if folder.decryptor == Decryptor::Controller => {
            return "sops encrypt -i".to_owned();
        }
        Some(Reader::Cluster(cluster, folder)) => {
            if folder.decryptor == Decryptor::Cluster {
                let is_generated = cluster.provided_key.is_none();
                keys.extend(cluster.public_keys(package, is_generated).pop());
            }
            keys.extend_from_slice(&cluster.hub.recipients);
        }
        Some(Reader::Hub) | None => keys.extend_from_slice(hub_keys),
    }
    keys.retain(|key| !is_example(key));
    let keys = if keys.is_empty() { "RECIPIENT".to_owned() } else { keys.join(",") };
    format!("sops --config /dev/null encrypt -i --age {keys}")
}
