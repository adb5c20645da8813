//! Flux Operator's FluxInstance.

use serde::Serialize;

use super::flux::KustomizationSpec;
use super::kustomize::Patch;
use super::meta::{Spec, stub};
use super::source::{self, GitRepositorySpec};
use super::version::Version;
use crate::yaml::Node;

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
pub const INSTANCE_CRD: &str = "fluxinstances.fluxcd.controlplane.io";

/// Where the operator's chart is, which has its name, and the chart that has one FluxInstance.
pub const CHARTS: &str = "oci://ghcr.io/controlplaneio-fluxcd/charts";
pub const INSTANCE_CHART: &str = "flux-instance";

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
    pub domain: Option<String>,
}

#[derive(Serialize)]
pub struct Kustomize {
    pub patches: Vec<Patch>,
}

/// Whether the operator knows which build of Flux the registry has.
pub fn is_makers_registry(registry: &str) -> bool {
    registry.starts_with(REGISTRY) || registry.ends_with(".amazonaws.com/controlplane/fluxcd")
}

/// The source and the Kustomization that the operator makes of an instance's `sync`, before its patches.
pub fn sync_objects(spec: &Node, namespace: &str) -> Option<[Node; 2]> {
    let sync = &spec["sync"];
    let field = |key: &str| sync[key].as_str().filter(|text| !text.is_empty());
    let name = field("name").unwrap_or(namespace);
    let kind = field("kind").unwrap_or(GitRepositorySpec::KIND);

    let mut source = stub(source::API_VERSION, kind, namespace, name);
    let source_spec = source.entry("spec");
    source_spec.set("url", field("url")?);
    let reference = if kind == GitRepositorySpec::KIND { "name" } else { "tag" };
    source_spec.set("ref", Node::pairs([(reference, sync["ref"].text())]));
    if let Some(secret) = field("pullSecret") {
        source_spec.set("secretRef", Node::pairs([("name", secret)]));
    }
    if let Some(provider) = field("provider") {
        source_spec.set("provider", provider);
    }

    let mut root = stub(KustomizationSpec::API_VERSION, KustomizationSpec::KIND, namespace, name);
    let root_spec = root.entry("spec");
    root_spec.set("path", sync["path"].text());
    root_spec.set("prune", true);
    root_spec.set("sourceRef", Node::pairs([("kind", kind), ("name", name)]));
    Some([source, root])
}
