//! Gives every Secret its ciphertext: new, kept from the last run, or copied from a source.

mod built;
mod copy;
mod exposure;
mod inspect;
mod key;
mod key_order;
mod keyring;
mod sealer;
mod sops;
mod sources;

pub use self::exposure::left_in_clear;
pub use self::keyring::Keyring;
pub use self::sealer::Sealer;
pub use self::sources::Sources;
use crate::config::{API_VERSION, Cluster};
use crate::krm::{Finding, annotation};
use crate::model::{Body, KEY_ID, Origin, Output, SyncedFolder};
use crate::yaml::{Node, map};

/// Turns the body of each of a cluster's outputs into an object. One that fails is left out.
pub fn seal(
    cluster: &Cluster,
    mut outputs: Vec<Output>,
    generates_key: bool,
    synced_folders: &[SyncedFolder],
    sources: &Sources<'_>,
    findings: &mut Vec<Finding>,
) -> Vec<Output> {
    let key = key::settle(cluster, &mut outputs, generates_key, sources.sealer, findings);
    exposure::check(cluster, synced_folders, &key.recipients, sources.sealer.package, findings);
    outputs.retain_mut(|output| {
        findings.extend(exposure::source_in_synced_folder(
            output,
            cluster,
            synced_folders,
            sources,
        ));
        let sealed = match &mut output.body {
            Body::Object(object) => Ok(std::mem::take(object)),
            Body::SopsRules => Ok(sops_rules(cluster, key.recipients.last())),
            Body::Secret(secret) => match &secret.origin {
                Origin::Build(recipe) => {
                    built::object(secret, recipe, &output.id, cluster, sources)
                }
                _ => copy::object(secret, cluster, sources),
            },
        };
        let Ok(mut object) = sealed.map_err(|errors| findings.extend(errors)) else {
            return false;
        };
        let relies_on_key =
            matches!(output.body, Body::SopsRules) || object["spec"]["decryption"].is_map();
        if key.is_generated && relies_on_key && output.id != KEY_ID {
            annotation::set(&mut object, annotation::KEY, "generated");
        }
        output.body = Body::Object(object);
        true
    });
    outputs
}

/// A `.sops.yaml` that kpt also takes for an item. The hub's keys are in it, so that what users
/// encrypt can still be opened when the cluster is gone.
fn sops_rules(cluster: &Cluster, own: Option<&String>) -> Node {
    let recipients: Vec<&str> =
        own.map(String::as_str).into_iter().chain(sealer::hub_recipients(cluster)).collect();
    let rule = map! {"encrypted_regex" => sops::VALUES_REGEX, "mac_only_encrypted" => true, "age" => recipients.join(",")};
    map! {
        "apiVersion" => API_VERSION,
        "kind" => "SopsConfig",
        "metadata" => map! {"name" => &cluster.name, "annotations" => map! {annotation::LOCAL_CONFIG => "true"}},
        "creation_rules" => Node::list([rule]),
    }
}
