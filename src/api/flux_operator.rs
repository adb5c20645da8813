//! Flux Operator's FluxInstance.

use serde::Serialize;

use super::kustomize::Patch;
use super::meta::Spec;
use super::version::Version;

pub const ARTIFACT: &str = "oci://ghcr.io/controlplaneio-fluxcd/flux-operator-manifests";
pub const DEFAULT_VERSION: &str = "v0.58.1";
/// The newest Flux in the image of that version, and the one release before it that it lacks.
pub const NEWEST_FLUX: Version = [2, 9, 4];
pub const MISSING_FLUX: Version = [2, 8, 4];
/// Its makers' registry, which has its image, and their own builds of Flux below it.
pub const REGISTRY: &str = "ghcr.io/controlplaneio-fluxcd";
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

/// Whether the operator knows which build of Flux the registry has.
pub fn is_makers_registry(registry: &str) -> bool {
    registry.starts_with(REGISTRY) || registry.ends_with(".amazonaws.com/controlplane/fluxcd")
}
