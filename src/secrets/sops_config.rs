//! The `.sops.yaml` with which users seal Secrets for a cluster.

use serde::Serialize;

use super::sops;
use crate::api::meta::ObjectMeta;
use crate::krm;
use crate::layout::ItemId;
use crate::package::{CONFIG_API_VERSION, Item, Package};
use crate::plan::Cluster;
use crate::plan::key::{are_examples, is_example};
use crate::yaml::Node;

/// Nobody could decrypt what is sealed to an example's keys. sops refuses this one, and prints it.
const NO_KEY: &str = "replace-the-example-in-hub.recipients-and-render";
const PATH_REGEX: &str = "path_regex";

/// A `.sops.yaml` that kpt also accepts as an item.
#[derive(Serialize)]
struct SopsConfig {
    #[serde(rename = "apiVersion")]
    api_version: &'static str,
    kind: &'static str,
    metadata: ObjectMeta,
    creation_rules: Vec<Node>,
}

#[derive(Serialize)]
struct CreationRule {
    encrypted_regex: &'static str,
    mac_only_encrypted: bool,
    age: String,
}

/// It includes the hub's keys, so that users' Secrets can be decrypted when the cluster is gone.
pub fn keys_of<'c>(cluster: &'c Cluster, cluster_key: Option<&'c String>) -> Vec<&'c str> {
    if are_examples(&cluster.hub.recipients)
        && cluster.provided_key.as_deref().is_none_or(is_example)
    {
        return vec![NO_KEY];
    }
    cluster_key.into_iter().chain(&cluster.hub.recipients).map(String::as_str).collect()
}

pub fn object(cluster: &Cluster, cluster_key: Option<&String>, package: &Package<'_>) -> Node {
    let mut stored = package.generated_for(&cluster.name).map(|(_, item)| item);
    let stored = stored.find(|item| item.id() == Some(&ItemId::SOPS_CONFIG));
    with_keys(&cluster.name, &keys_of(cluster, cluster_key), stored)
}

pub fn with_keys(name: &str, keys: &[&str], stored: Option<&Item<'_>>) -> Node {
    let rule = CreationRule {
        encrypted_regex: sops::VALUES_REGEX,
        mac_only_encrypted: true,
        age: keys.join(","),
    };
    // The user's own rules come first, since sops takes the first that matches.
    let stored = stored.filter(|item| item.text.contains(PATH_REGEX));
    let mut rules =
        stored.map_or(Vec::new(), |item| item.object()["creation_rules"].items().to_vec());
    rules.retain(|rule| !rule[PATH_REGEX].is_null());
    rules.push(Node::of(&rule));
    Node::of(&SopsConfig {
        api_version: CONFIG_API_VERSION,
        kind: "SopsConfig",
        metadata: ObjectMeta::new(name, "").annotated((krm::annotation::LOCAL_CONFIG, "true")),
        creation_rules: rules,
    })
}
