//! Azure Service Operator's objects for the Flux extension.

use indexmap::IndexMap;
use serde::Serialize;

use super::flux::PostBuild;
use super::meta::{Spec, StringMap};
use super::source::GitReference;

const API_VERSION: &str = "kubernetesconfiguration.azure.com/v1api20241101";

pub const CONFIGURATION_CRD: &str = "fluxconfigurations.kubernetesconfiguration.azure.com";
pub const MANAGED_CLUSTER_CRD: &str = "managedclusters.containerservice.azure.com";
pub const MANAGED_CLUSTER_API_VERSION: &str = "containerservice.azure.com/v1api20240901";
pub const MANAGED_CLUSTER: &str = "ManagedCluster";
pub const EXTENSION_CRD: &str = "extensions.kubernetesconfiguration.azure.com";

/// With this annotation, deleting an object does not delete its Azure resource.
pub const DETACH_ON_DELETE: (&str, &str) =
    ("serviceoperator.azure.com/reconcile-policy", "detach-on-delete");

#[derive(Clone, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Owner {
    Object { group: &'static str, kind: &'static str, name: String },
    ArmId { arm_id: String },
}

impl Owner {
    pub fn managed_cluster(name: &str) -> Owner {
        let name = name.to_owned();
        Owner::Object { group: "containerservice.azure.com", kind: MANAGED_CLUSTER, name }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExtensionSpec {
    pub azure_name: String,
    pub owner: Owner,
    pub extension_type: &'static str,
    pub auto_upgrade_minor_version: bool,
    pub scope: ExtensionScope,
    pub configuration_settings: StringMap,
}

impl Spec for ExtensionSpec {
    const API_VERSION: &'static str = API_VERSION;
    const KIND: &'static str = "Extension";
}

#[derive(Serialize)]
pub struct ExtensionScope {
    pub cluster: ClusterScope,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterScope {
    pub release_namespace: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FluxConfigurationSpec {
    pub azure_name: String,
    pub owner: Owner,
    pub namespace: String,
    pub scope: &'static str,
    pub suspend: bool,
    pub source_kind: &'static str,
    pub git_repository: Option<GitRepositoryDefinition>,
    pub kustomizations: IndexMap<String, KustomizationDefinition>,
}

impl Spec for FluxConfigurationSpec {
    const API_VERSION: &'static str = API_VERSION;
    const KIND: &'static str = "FluxConfiguration";
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GitRepositoryDefinition {
    pub url: String,
    pub repository_ref: GitReference,
    pub provider: Option<&'static str>,
    pub local_auth_ref: Option<String>,
    pub sync_interval_in_seconds: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KustomizationDefinition {
    pub path: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    pub prune: bool,
    pub force: bool,
    pub wait: bool,
    pub sync_interval_in_seconds: u64,
    pub retry_interval_in_seconds: Option<u64>,
    pub timeout_in_seconds: Option<u64>,
    pub post_build: Option<PostBuild>,
}
