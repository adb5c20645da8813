//! The fields that name and describe clusters.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::free_form::FreeMap;
use super::secret_source::{Keys, SecretSource};
use crate::config::checked::{
    ConfigMapName, DataKey, EnvironmentVariable, KeyGeneration, LabelKey, LabelValue, Line, Name,
    PartName, Recipient, RepositoryPath, SecretSourceName, ShortName,
};

/// `C` is a [`ClusterSpec`], or its tree while the cluster's name is not yet known.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClusterList<C> {
    /// The cluster to bootstrap.
    pub cluster: Option<C>,
    /// Many clusters, in place of `cluster`. At most 10,000.
    pub clusters: Option<Vec<C>>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Options {
    /// Variables, for `{vars.NAME}` in the config and `${NAME}` in manifests.
    pub vars: Option<FreeMap>,
    /// Where more variables come from. A later entry wins, and so does `vars`.
    pub vars_from: Option<Vec<VarsSource>>,
    /// By name, what some clusters share: `vars`, the fields of a cluster, anything that `overrides` takes, and `matchLabels` to select clusters.
    pub groups: Option<FreeMap>,
    /// Adds the clusters that are declared in the package, or under its `paths`.
    pub discover: Option<Discover>,
    /// What to generate: `all`, `hub`, `cluster` or `step/<name>`. Default: `all`, and `hub` under kustomize.
    pub part: Option<PartName>,
    /// Whole sealed Secrets, for `seal` fields to name. The `seal` command adds them.
    pub sealed: Vec<FreeMap>,
    /// By cluster, its key and built kubeconfigs, sealed. Only the `seal` command writes it.
    pub generated: IndexMap<String, Vec<FreeMap>>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ClusterSpec {
    /// The cluster's name, which may contain `{package}`. Default: the config's `metadata.name`.
    pub name: Option<String>,
    /// Takes the name from an item, for a blueprint that Porch clones.
    pub name_from: Option<NameFrom>,
    /// The groups that it is in, besides those that match its labels. A later one wins.
    pub groups: Vec<String>,
    /// Its own variables.
    pub vars: Option<FreeMap>,
    /// Where more of its own variables come from.
    pub vars_from: Option<Vec<VarsSource>>,
    /// On the hub: the namespace of its kubeconfig, its steps and every Secret that they read. Default: `flux-system`.
    pub namespace: Option<ShortName>,
    /// The hub Secret with its kubeconfig.
    pub kubeconfig_secret: Option<KubeconfigSecret>,
    /// In place of the Secret: a hub ConfigMap for Flux's workload identity.
    pub kubeconfig_config_map: Option<NameRef>,
    /// Its context in your own kubeconfig, for `apply` and `status`.
    pub context: Option<Line>,
    /// `openshift` patches Flux for the restricted security context.
    pub platform: Platform,
    /// Hub Kustomizations that provision the cluster.
    pub depends_on: Vec<Dependency>,
    /// Labels for its hub objects.
    pub labels: IndexMap<LabelKey, LabelValue>,
    /// Its age key: `generate`, `none`, `controller` for a KMS identity, or a secret source with its public key. Default: `generate`, or `none` if `flux.from` has the root.
    pub key: Option<Key>,
    /// The Secret on the cluster that has its key. Default: `fleet-age`, or the one that the root of `flux.from` names.
    pub key_secret_name: Option<Name>,
    /// Raise it to add a new generated key next to the old ones. Default: 1.
    pub key_generation: Option<KeyGeneration>,
    /// `suspended` suspends its hub objects; `absent` removes everything that was generated for it.
    pub state: State,
    /// Changes to `delivery`, `hub`, `fleet`, `secrets`, `outputPatches`, `allow` or any section for this cluster. Maps merge, lists replace, and null removes.
    pub overrides: Option<FreeMap>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct VarsSource {
    /// A ConfigMap in the package, such as `kptfile.kpt.dev` or one that Porch injects.
    pub config_map: Option<ConfigMapName>,
    /// In place of that: a flat JSON or YAML map, a ConfigMap, or what `terraform output -json` prints. It is in this package, or from the root of the repository if it starts with `/`.
    pub file: Option<RepositoryPath>,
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
    /// `{seal: NAME}`: a Secret in the package with the kubeconfig under that key, which the hub then gets from Git.
    pub from: Option<SecretSource>,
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
    Map(Box<ProvidedKey>),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum KeyMode {
    #[default]
    Generate,
    None,
    Controller,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProvidedKey {
    /// A Secret on the hub, which the hub copies.
    pub copy: Option<Name>,
    /// A Secret in the package, with an entry that ends in `.agekey`.
    pub seal: Option<SecretSourceName>,
    /// With `copy`: a map from new key to old. Default: `{age.agekey: agekey}`.
    pub keys: Option<Keys>,
    /// For `apply`: by a key that ends in `.agekey`, the environment variable that has it.
    pub env: Option<IndexMap<DataKey, EnvironmentVariable>>,
    /// A Secret that something else puts on the cluster.
    pub existing: Option<Name>,
    /// The public key, which `seal` requires. Without it, nothing checks what is sealed to the key.
    pub recipient: Option<Recipient>,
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
    /// The folders or files to look in, as Flux builds them: in this package, or from the root of the repository if they start with `/`. Default: the whole package.
    pub paths: Vec<RepositoryPath>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum ClusterKind {
    Cluster,
    TenantControlPlane,
    WorkloadCluster,
}
