//! Flux's HelmRelease and HelmRepository.

use serde::Serialize;

use super::flux::{KubeConfigReference, SourceReference};
use super::meta::{LocalObjectReference, ObjectMeta, Spec, is_false};
use super::source;
use crate::yaml::{Node, Text};

/// An uninstall leaves an object with this annotation in place.
pub const KEEP: (&str, &str) = ("helm.sh/resource-policy", "keep");

pub const RELEASE_CRD: &str = "helmreleases.helm.toolkit.fluxcd.io";
pub const REPOSITORY_CRD: &str = "helmrepositories.source.toolkit.fluxcd.io";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HelmRepositorySpec {
    #[serde(rename = "type")]
    pub kind: Option<&'static str>,
    pub interval: &'static str,
    pub url: String,
    pub secret_ref: Option<LocalObjectReference>,
    pub cert_secret_ref: Option<LocalObjectReference>,
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub suspend: bool,
}

impl Spec for HelmRepositorySpec {
    const API_VERSION: &'static str = source::API_VERSION;
    const KIND: &'static str = "HelmRepository";
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HelmReleaseSpec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<ReleaseDependency>,
    pub interval: &'static str,
    pub timeout: Text,
    pub chart: ChartTemplate,
    pub release_name: String,
    pub target_namespace: String,
    pub storage_namespace: String,
    pub kube_config: KubeConfigReference,
    pub service_account_name: Option<String>,
    pub install: Install,
    pub upgrade: Upgrade,
    pub uninstall: Option<Uninstall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values_from: Vec<ValuesReference>,
    pub values: Option<Node>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub post_renderers: Vec<Node>,
    #[serde(skip_serializing_if = "is_false")]
    pub suspend: bool,
}

impl Spec for HelmReleaseSpec {
    const API_VERSION: &'static str = "helm.toolkit.fluxcd.io/v2";
    const KIND: &'static str = "HelmRelease";
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseDependency {
    pub name: String,
    /// In place of that HelmRelease's readiness.
    pub ready_expr: &'static str,
}

/// A file of values in a ConfigMap or a Secret next to the HelmRelease.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ValuesReference {
    pub kind: &'static str,
    pub name: String,
    pub values_key: String,
}

#[derive(Serialize)]
pub struct ChartTemplate {
    pub metadata: Option<ObjectMeta>,
    pub spec: ChartSpec,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChartSpec {
    pub chart: String,
    pub version: String,
    pub source_ref: SourceReference,
    pub verify: Option<Node>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    pub create_namespace: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub disable_hooks: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub disable_wait: bool,
    pub crds: CrdPolicy,
    pub strategy: Strategy,
    pub remediation: Remediation,
}

#[derive(Serialize)]
pub struct Remediation {
    /// A negative number means no limit.
    pub retries: i32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    #[serde(skip_serializing_if = "is_false")]
    pub disable_wait: bool,
    pub crds: CrdPolicy,
    pub strategy: Strategy,
}

#[derive(Serialize)]
pub enum CrdPolicy {
    Skip,
    Create,
    CreateReplace,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Uninstall {
    pub disable_hooks: bool,
}

#[derive(Serialize)]
#[serde(tag = "name", rename_all_fields = "camelCase")]
pub enum Strategy {
    /// The default strategy uninstalls or rolls back between tries.
    RetryOnFailure { retry_interval: Text },
}
