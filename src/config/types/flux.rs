//! The fields of the `flux` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::model::checked::{
    Commit, Duration, GitRef, GitUrl, OciUrl, Registry, RelativePath, Semver, ShortName, Tag,
};
use crate::model::graph::Vertex;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Flux {
    /// The Flux release.
    pub version: Tag,
    /// The OCI artifact with Flux's manifests, for a mirror.
    pub artifact: OciUrl,
    /// A mirror of `ghcr.io/fluxcd`, for the images.
    pub registry: Option<Registry>,
    /// Patches to Flux's manifests.
    pub patches: Vec<Patch>,
    /// How often the section's Kustomizations reconcile. Default: `10m`.
    pub interval: Option<Duration>,
    /// Who keeps Flux up: the hub, the cluster itself, or nobody because it runs there already.
    pub owner: FluxOwner,
    /// More Git repositories for the cluster.
    pub sources: Vec<GitSource>,
    /// Shared profiles to attach.
    pub profiles: Profiles,
    /// More Kustomizations for the cluster to run.
    pub kustomizations: Vec<KustomizationEntry>,
    /// Uses the names and paths of ETSI OSM.
    pub osm: Option<Osm>,
}

impl Default for Flux {
    fn default() -> Self {
        Flux {
            version: "v2.8.8".into(),
            artifact: "oci://ghcr.io/fluxcd/flux-manifests".into(),
            registry: None,
            patches: Vec::new(),
            interval: None,
            owner: FluxOwner::default(),
            sources: Vec::new(),
            profiles: Profiles::default(),
            kustomizations: Vec::new(),
            osm: None,
        }
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Patch {
    /// A strategic merge or JSON 6902 patch, as text.
    pub patch: String,
    /// The objects to patch. A JSON 6902 patch needs it.
    pub target: Option<Selector>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Selector {
    /// Their API group.
    pub group: Option<String>,
    /// Their API version.
    pub version: Option<String>,
    /// Their kind.
    pub kind: Option<String>,
    /// Their name, as a regular expression.
    pub name: Option<String>,
    /// Their namespace.
    pub namespace: Option<String>,
    /// A label selector.
    pub label_selector: Option<String>,
    /// An annotation selector.
    pub annotation_selector: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FluxOwner {
    #[default]
    Hub,
    Cluster,
    None,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GitSource {
    /// What `source` fields call it.
    pub name: ShortName,
    /// Where the cluster clones it from.
    pub url: GitUrl,
    /// The branch to follow. Default: `main`, unless a tag, range or commit is given.
    pub branch: Option<GitRef>,
    /// A tag to follow.
    pub tag: Option<GitRef>,
    /// A range of tags to follow.
    pub semver: Option<Semver>,
    /// A commit to stay at.
    pub commit: Option<Commit>,
    /// Its credentials. Default keys: `username` and `password`.
    pub auth: Option<Source>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Profiles {
    /// Run first.
    pub infra_controllers: Vec<Profile>,
    /// Run after all `infra-controllers`.
    pub infra_configs: Vec<Profile>,
    /// Run after all `infra-configs`.
    pub managed_resources: Vec<Profile>,
    /// Run after all `managed-resources`.
    pub apps: Vec<Profile>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    /// Its name within its kind.
    pub name: ShortName,
    /// Its folder: in this package, or from the root of `source`.
    pub path: RelativePath,
    /// One of `flux.sources`. Default: the fleet repository.
    pub source: Option<ShortName>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KustomizationEntry {
    /// What `dependsOn` calls it.
    pub name: ShortName,
    /// Its folder: in this package, or from the root of `source`.
    pub path: RelativePath,
    /// One of `flux.sources`. Default: the fleet repository. Not under `aks`.
    pub source: Option<ShortName>,
    /// Other entries to wait for. Under `flux` also profiles, as `<kind>` or `<kind>-<name>`.
    #[serde(default)]
    pub depends_on: Vec<ShortName>,
    /// How often it reconciles. Default: the section's `interval`.
    pub interval: Option<Duration>,
    /// Whether to delete what leaves its folder.
    #[serde(default = "yes")]
    pub prune: bool,
    /// Whether to recreate an object whose immutable field changed.
    #[serde(default)]
    pub force: bool,
    /// Whether it is ready only when its objects are healthy.
    #[serde(default = "yes")]
    pub wait: bool,
    /// A namespace for all its objects. It must exist. Not under `aks`.
    pub target_namespace: Option<ShortName>,
}

impl KustomizationEntry {
    pub fn vertex<'a>(&'a self, field: &'a str) -> Vertex<'a> {
        Vertex {
            name: &self.name,
            after: self.depends_on.iter().map(|name| &**name).collect(),
            field,
        }
    }
}

fn yes() -> bool {
    true
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Osm {
    /// The OSM project's folder.
    pub project: RelativePath,
    /// The management cluster's folder under `managed-resources`.
    pub management_cluster: RelativePath,
    /// The software catalogs repository.
    pub catalogs: Catalogs,
    /// Whether the cluster exists already, so that there is no Kustomization to wait for.
    pub imported: bool,
    /// The hub namespace of the steps. Default: `cluster.namespace`, or else `managed-resources`.
    pub bootstrap_namespace: Option<ShortName>,
    /// The hub namespace of the Kustomization that provisions the cluster.
    pub cluster_namespace: ShortName,
    /// The cluster namespace for the second copy of the Git credentials. Default: the bootstrap namespace.
    pub secret_namespace: Option<ShortName>,
}

impl Osm {
    pub const NAMESPACE: &str = "managed-resources";
}

impl Default for Osm {
    fn default() -> Self {
        Osm {
            project: "osm_admin".into(),
            management_cluster: "_management".into(),
            catalogs: Catalogs::default(),
            imported: false,
            bootstrap_namespace: None,
            cluster_namespace: Osm::NAMESPACE.into(),
            secret_namespace: None,
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Catalogs {
    /// Where the cluster clones it from. Default: `sw-catalogs-osm.git` beside the fleet repository.
    pub url: Option<GitUrl>,
}
