//! The top of the config, the hub, the fleet repository and the sources of secrets.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Aks, Argocd, ClusterSpec, Discover, Flux, FreeMap, KubeconfigEntry, Packages};
use crate::model::checked::{
    Commit, DataKey, GitRef, GitUrl, Line, Name, PartName, Recipient, RelativePath, Semver,
    ShortName,
};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Spec {
    /// The cluster to bootstrap.
    pub cluster: Option<ClusterSpec>,
    /// Many clusters, in place of `cluster`. At most 10,000.
    pub clusters: Option<Vec<ClusterSpec>>,
    /// Adds the clusters that are declared among the items.
    pub discover: Option<Discover>,
    /// What to generate: `all`, `hub`, `cluster` or `step/<name>`. Default: `all`, and `hub` under kustomize.
    pub part: Option<PartName>,
    /// Whole Secrets that sops has sealed, for `seal` to name where there are no other items.
    pub sealed: Vec<FreeMap>,
    /// The cluster whose Flux applies the steps.
    pub hub: Hub,
    /// The Git repository that holds this package.
    pub fleet: FleetRepository,
    /// Secrets to deliver to the cluster, with their namespaces.
    pub secrets: Vec<SecretEntry>,
    /// Installs Flux and has the cluster sync itself. It is on if no other section is given.
    pub flux: Option<Flux>,
    /// Installs kube-prometheus-stack, Argo CD and a first Application.
    pub argocd: Option<Argocd>,
    /// Installs Azure's Flux extension through Azure Service Operator.
    pub aks: Option<Aks>,
    /// Kubeconfig Secrets to build for the hub.
    pub kubeconfigs: Option<Vec<KubeconfigEntry>>,
    /// Applies whole folders of manifests to the cluster.
    pub packages: Option<Packages>,
}

impl Spec {
    /// The fields that switch a section on.
    pub const SECTIONS: [&str; 5] = ["flux", "argocd", "aks", "kubeconfigs", "packages"];
    /// The other fields that a cluster may override.
    pub const SHARED: [&str; 3] = ["hub", "fleet", "secrets"];

    pub fn is_overridable(field: &str) -> bool {
        Spec::SECTIONS.contains(&field) || Spec::SHARED.contains(&field)
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Hub {
    /// The hub's age public keys. Needed only where something is sealed.
    pub recipients: Vec<Recipient>,
    /// The fleet repository as the hub knows it.
    pub source_ref: SourceRef,
    /// The hub Secret with its age key, or `none` where the controller holds the key.
    pub decryption_secret: Name,
    /// The ServiceAccount that Flux impersonates, on the hub and on the cluster.
    pub service_account_name: Option<Name>,
}

impl Hub {
    /// The Secret with the hub's key, unless the controller holds it.
    pub fn key_secret(&self) -> Option<&str> {
        Some(&*self.decryption_secret).filter(|name| *name != "none")
    }
}

impl Default for Hub {
    fn default() -> Self {
        Hub {
            recipients: Vec::new(),
            source_ref: SourceRef::default(),
            decryption_secret: "sops-age".into(),
            service_account_name: None,
        }
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SourceRef {
    /// The name of the Flux source on the hub.
    pub name: Name,
    /// Its namespace.
    pub namespace: ShortName,
    /// Its kind.
    pub kind: SourceKind,
}

impl Default for SourceRef {
    fn default() -> Self {
        SourceRef {
            name: "flux-system".into(),
            namespace: "flux-system".into(),
            kind: SourceKind::default(),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
pub enum SourceKind {
    #[default]
    GitRepository,
    #[serde(rename = "OCIRepository")]
    OciRepository,
    Bucket,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct FleetRepository {
    /// Where the cluster clones it from. `flux` and `aks` need it.
    pub url: Option<GitUrl>,
    /// The branch to follow. Default: `main`, unless a tag, range or commit is given.
    pub branch: Option<GitRef>,
    /// A tag to follow.
    pub tag: Option<GitRef>,
    /// A range of tags to follow.
    pub semver: Option<Semver>,
    /// A commit to stay at.
    pub commit: Option<Commit>,
    /// Where this package sits in the repository. It may hold `{cluster}` and `{package}`.
    pub path: RelativePath,
    /// Its credentials; leave out for a public repository. Default keys: `username` and `password`.
    pub auth: Option<Source>,
}

impl Default for FleetRepository {
    fn default() -> Self {
        FleetRepository {
            url: None,
            branch: None,
            tag: None,
            semver: None,
            commit: None,
            path: ".".into(),
            auth: None,
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Source {
    /// A Secret on the hub, which the hub copies. Single-line values only.
    pub copy: Option<Name>,
    /// A Secret among the items, whose ciphertext is copied.
    pub seal: Option<Name>,
    /// With `copy`: the keys to copy, as a list or as a map from new key to old.
    pub keys: Option<Keys>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum Keys {
    List(Vec<DataKey>),
    Map(IndexMap<DataKey, DataKey>),
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretEntry {
    /// Its name on the cluster.
    pub name: Name,
    /// Its namespace, which is created if it is missing.
    pub namespace: ShortName,
    /// Its type. Default: that of a sealed source, or else `Opaque`.
    #[serde(rename = "type")]
    pub kind: Option<Line>,
    /// Where its values come from. Default keys: `username` and `password`, or `dockerconfigjson` for a pull secret.
    pub from: Source,
}
