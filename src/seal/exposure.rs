//! What is wrong with the user's files in the folders that we have synced.

use std::collections::{BTreeMap, BTreeSet};

use super::sealer::hub_recipients;
use super::sops;
use super::sources::{Sources, named_by};
use crate::config::{Cluster, is_config};
use crate::krm::{Finding, Item, Package, annotation, path};
use crate::model::{Opener, Output, SyncedFolder};
use crate::yaml::Node;

/// `own_keys` are the public halves of the cluster's key, the oldest first.
pub fn check(
    cluster: &Cluster,
    folders: &[SyncedFolder],
    own_keys: &[String],
    package: &Package<'_>,
    findings: &mut Vec<Finding>,
) {
    for folder in folders {
        let items = || package.below(&folder.path);
        findings.extend(items().filter(|item| lists_clear_secret(item)).map(|item| {
            let cause = "this list holds a Secret in clear, in a folder that gets synced";
            let remedy = format!(
                "give each Secret a file, and run `{} FILE`",
                encrypt_command(cluster, folder)
            );
            Finding::warning("", cause, remedy).in_file(&item.path)
        }));
        findings.extend(items().filter(|item| is_config(item) && !item.is_local_config).map(
            |item| {
                let remedy = format!(
                    "move it out of {}, or annotate it `{}: \"true\"`",
                    folder.path,
                    annotation::LOCAL_CONFIG
                );
                Finding::error("", "Flux would apply this config to the cluster", remedy)
                    .in_file(&item.path)
            },
        ));
        for item in items().filter(|item| item.is_secret() && item.owner.is_none()) {
            let (object, file) = (item.object(), path::for_shell(&item.path));
            let warn = |cause: String, remedy: String| {
                Finding::warning("", cause, remedy).in_file(&item.path)
            };
            let has_values = sops::entries(&object).next().is_some();
            if !item.is_sealed && has_values {
                let cause = format!("{} is in clear, in a folder that gets synced", item.identity);
                findings.push(warn(
                    cause,
                    format!(
                        "before you commit, run in the package's folder `{} {file}`",
                        encrypt_command(cluster, folder)
                    ),
                ));
            }
            if item.is_sealed && folder.opener == Opener::Nobody {
                let cause = format!(
                    "{} is sealed, and {} has no key to open it",
                    item.identity, cluster.name
                );
                findings.push(warn(
                    cause,
                    "deliver it through `secrets`, or use `flux` with a `cluster.key`".to_owned(),
                ));
            }
            let Some(newest) =
                own_keys.last().filter(|_| item.is_sealed && folder.opener == Opener::Cluster)
            else {
                continue;
            };
            if !sops::recipients(&object).iter().any(|key| own_keys.iter().any(|own| own == key)) {
                let cause = format!(
                    "{} is not sealed to the key of {}, which cannot open it",
                    item.identity, cluster.name
                );
                findings.push(warn(
                    cause,
                    format!(
                        "run in the package's folder `sops rotate -i --add-age {newest} {file}`"
                    ),
                ));
            }
        }
    }
}

/// A source is sealed to the hub's keys alone, so a cluster that syncs it cannot open it.
pub fn source_in_synced_folder(
    output: &Output,
    cluster: &Cluster,
    folders: &[SyncedFolder],
    sources: &Sources<'_>,
) -> Option<Finding> {
    named_by(output).into_iter().find_map(|(name, field)| {
        let source = sources
            .get(cluster, name)
            .filter(|source| annotation::get(&source.sealed, annotation::SEALED).is_some())?;
        let holds_it = |folder: &&SyncedFolder| {
            folder.opener != Opener::Hub && path::below(&source.file, &folder.path).is_some()
        };
        let cause = format!(
            "this source lies in {}, which the cluster syncs but could not decrypt",
            folders.iter().find(holds_it)?.path
        );
        Some(
            Finding::error(field, cause, "move it to the top of the package").in_file(&source.file),
        )
    })
}

/// Secrets in clear that belong to no one cluster: sources that this run has no need to seal, and
/// files that the user added to our listing.
pub fn left_in_clear(package: &Package<'_>, sealed_names: &BTreeSet<String>) -> Vec<Finding> {
    let sources = sealed_names.iter().flat_map(|name| package.foreign_named(name));
    let listed = package.listed_files.iter().flat_map(|file| package.in_file(file));
    let is_clear = |item: &Item<'_>| {
        item.is_secret() && !item.is_sealed && sops::entries(&item.object()).next().is_some()
    };
    let clear: BTreeMap<usize, &Item<'_>> =
        sources.chain(listed).filter(|(_, item)| is_clear(item)).collect();
    let warn = |item: &Item<'_>| {
        let cause = format!("{} is in clear, and this run does not seal it", item.identity);
        let remedy = format!(
            "before you commit, run in the package's folder `{} {}`",
            seal_to("RECIPIENT"),
            path::for_shell(&item.place())
        );
        Finding::warning("", cause, remedy).in_file(&item.path)
    };
    clear.into_values().map(warn).collect()
}

/// What `kubectl get secrets -o yaml` writes.
fn lists_clear_secret(item: &Item<'_>) -> bool {
    let is_clear = |object: &Node| {
        object["kind"].text() == "Secret"
            && sops::entries(object).any(|(.., value)| !sops::is_ciphertext(value))
    };
    item.identity.kind.ends_with("List") && item.object()["items"].items().iter().any(is_clear)
}

fn encrypt_command(cluster: &Cluster, folder: &SyncedFolder) -> String {
    if folder.opener == Opener::Cluster {
        return format!("sops --config {} encrypt -i", cluster.sops_config_file());
    }
    let recipients = Some(hub_recipients(cluster).join(",")).filter(|keys| !keys.is_empty());
    seal_to(recipients.as_deref().unwrap_or("RECIPIENT"))
}

fn seal_to(recipients: &str) -> String {
    format!("sops encrypt -i --encrypted-regex '{}' --age {recipients}", sops::VALUES_REGEX)
}
