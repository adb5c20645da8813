//! Warnings about the user's Secrets in the folders that we have synced.

use super::sealer::hub_recipients;
use super::sops;

use crate::config::Cluster;
use crate::krm::{Finding, Item, Package, path};
use crate::model::{Opener, SyncedFolder};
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
    format!(
        "sops encrypt -i --encrypted-regex '{}' --age {}",
        sops::VALUES_REGEX,
        recipients.as_deref().unwrap_or("RECIPIENT")
    )
}
