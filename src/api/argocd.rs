//! Argo CD's Application.

use serde::Serialize;

use super::meta::Spec;
use crate::yaml::Node;

/// The label that makes a Secret a repository.
pub const REPOSITORY_LABEL: (&str, &str) = ("argocd.argoproj.io/secret-type", "repository");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApplicationSpec {
    pub project: String,
    pub source: ApplicationSource,
    pub destination: Destination,
    pub sync_policy: Node,
}

impl Spec for ApplicationSpec {
    const API_VERSION: &'static str = "argoproj.io/v1alpha1";
    const KIND: &'static str = "Application";
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApplicationSource {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub chart: Option<String>,
    pub path: Option<String>,
    pub target_revision: String,
    pub helm: Option<HelmSource>,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HelmSource {
    pub release_name: Option<String>,
    pub values_object: Option<Node>,
    pub values: Option<String>,
}

#[derive(Serialize)]
pub struct Destination {
    pub server: Option<String>,
    pub name: Option<String>,
    pub namespace: String,
}
