//! Flux Operator's FluxInstance.

use serde::Serialize;

use super::kustomize::Patch;
use super::meta::Spec;

pub const ARTIFACT: &str = "oci://ghcr.io/controlplaneio-fluxcd/flux-operator-manifests";
pub const DEFAULT_VERSION: &str = "v0.58.1";
/// The folder of the artifact that has the operator, and the name of its Deployment.
pub const NAME: &str = "flux-operator";
/// The operator accepts no other name.
pub const INSTANCE_NAME: &str = "flux";
pub const NEVER_PRUNE: (&str, &str) = ("fluxcd.controlplane.io/prune", "disabled");
pub const PAUSE: &str = "fluxcd.controlplane.io/reconcile=disabled";

#[derive(Serialize)]
pub struct FluxInstanceSpec {
    pub distribution: Distribution,
    pub components: Vec<&'static str>,
    pub cluster: ClusterSettings,
    pub kustomize: Option<Kustomize>,
}

impl Spec for FluxInstanceSpec {
    const API_VERSION: &'static str = "fluxcd.controlplane.io/v1";
    const KIND: &'static str = "FluxInstance";
}

#[derive(Serialize)]
pub struct Distribution {
    pub version: String,
    pub registry: String,
    pub variant: Option<&'static str>,
}

#[derive(Serialize)]
pub struct ClusterSettings {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub multitenant: bool,
}

#[derive(Serialize)]
pub struct Kustomize {
    pub patches: Vec<Patch>,
}
