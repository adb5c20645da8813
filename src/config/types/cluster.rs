//! The fields that name and describe clusters.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FreeMap, Keys};
use crate::model::checked::{DataKey, LabelKey, LabelValue, Name, Recipient, ShortName};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ClusterSpec {
    /// The cluster's name. Default: the config's `metadata.name`.
    pub name: Option<String>,
    /// Takes the name from an item, for a blueprint that Porch clones.
    pub name_from: Option<NameFrom>,
    /// On the hub: the namespace of its kubeconfig, its steps and every Secret that they read. Default: `flux-system`.
    pub namespace: Option<ShortName>,
    /// The hub Secret with its kubeconfig.
    pub kubeconfig_secret: Option<KubeconfigSecret>,
    /// In place of the Secret: a hub ConfigMap for Flux's workload identity.
    pub kubeconfig_config_map: Option<NameRef>,
    /// `openshift` patches Flux for the restricted security context.
    pub platform: Platform,
    /// Hub Kustomizations that provision the cluster.
    pub depends_on: Vec<Dependency>,
    /// Labels for its hub objects.
    pub labels: IndexMap<LabelKey, LabelValue>,
    /// Its age key: `generate`, `none`, or a source with its public half. Default: `generate`.
    pub key: Option<Key>,
    /// Raise it to add a new generated key beside the old ones. Default: 1.
    pub key_generation: Option<u32>,
    /// `suspended` suspends its hub objects; `absent` removes all that was generated for it.
    pub state: State,
    /// Changes to `hub`, `fleet`, `secrets` or any section for this cluster. Maps merge, lists replace, and null removes.
    pub overrides: Option<FreeMap>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum NameFrom {
    #[default]
    WorkloadCluster,
    PackageContext,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct KubeconfigSecret {
    /// Its name. Default: `<cluster>-kubeconfig`.
    pub name: Option<Name>,
    /// Its key. Default: `value`.
    pub key: Option<DataKey>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NameRef {
    /// Its name.
    pub name: Name,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Platform {
    #[default]
    Kubernetes,
    Openshift,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Dependency {
    /// The Kustomization's name.
    pub name: Name,
    /// Its namespace. Default: `cluster.namespace`.
    pub namespace: Option<ShortName>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum Key {
    Text(KeyMode),
    Map(KeySource),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum KeyMode {
    #[default]
    Generate,
    None,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KeySource {
    /// A Secret on the hub, which the hub copies.
    pub copy: Option<Name>,
    /// A Secret among the items, with an entry that ends in `.agekey`.
    pub seal: Option<Name>,
    /// With `copy`: a map from new key to old. Default: `{age.agekey: agekey}`.
    pub keys: Option<Keys>,
    /// The key's public half.
    pub recipient: Recipient,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum State {
    #[default]
    Present,
    Suspended,
    Absent,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Discover {
    /// The kinds to look for. Default: all three.
    pub kinds: Vec<ClusterKind>,
    /// Labels that an item must have.
    pub match_labels: IndexMap<LabelKey, LabelValue>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum ClusterKind {
    Cluster,
    TenantControlPlane,
    WorkloadCluster,
}
