//! Flux's objects.

use super::k8s;
use crate::krm::path;
use crate::yaml::{Node, map};

pub const NAMESPACE: &str = "flux-system";
pub const KUSTOMIZE_API: &str = "kustomize.toolkit.fluxcd.io/v1";
pub const SOURCE_API: &str = "source.toolkit.fluxcd.io/v1";
pub const HELM_API: &str = "helm.toolkit.fluxcd.io/v2";
pub const DEFAULT_INTERVAL: &str = "10m";

pub const NEVER_PRUNE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/prune", "disabled");
pub const CREATE_ONLY: (&str, &str) = ("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
pub const RECREATE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/force", "enabled");

/// When a Kustomization counts as ready.
#[derive(Clone, Default)]
pub enum Health {
    #[default]
    Applied,
    AllObjects,
    Objects(Vec<Node>),
    /// All objects, with a CEL expression for a kind whose status Flux cannot read by itself.
    Expression {
        api_version: &'static str,
        kind: &'static str,
        current: &'static str,
    },
}

#[derive(Clone, Default)]
pub enum Decryption {
    #[default]
    None,
    ControllerKey,
    Secret(String),
}

/// Changes to the manifests on their way to the cluster.
#[derive(Clone, Default)]
pub struct Adjustments {
    pub patches: Vec<Node>,
    pub images: Vec<Node>,
}

#[derive(Default)]
pub struct Kustomization<'a> {
    pub metadata: Node,
    pub depends_on: Vec<Node>,
    pub interval: &'a str,
    pub retry_interval: Option<&'a str>,
    pub timeout: Option<&'a str>,
    pub suspend: bool,
    pub prune: bool,
    pub force: bool,
    /// Whether deleting the Kustomization deletes what it applied.
    pub deletes_objects: bool,
    pub source: Node,
    /// From the root of the source.
    pub path: String,
    pub target_namespace: Option<&'a str>,
    pub kubeconfig: Node,
    pub service_account: Option<&'a str>,
    pub health: Health,
    pub decryption: Decryption,
    pub post_build: Node,
    pub adjustments: Adjustments,
}

impl From<Kustomization<'_>> for Node {
    fn from(k: Kustomization<'_>) -> Node {
        let wait = matches!(k.health, Health::AllObjects | Health::Expression { .. });
        let (checks, expression) = match k.health {
            Health::Objects(objects) => (objects, None),
            Health::Expression { api_version, kind, current } => (
                Vec::new(),
                Some(map! {"apiVersion" => api_version, "kind" => kind, "current" => current}),
            ),
            Health::Applied | Health::AllObjects => (Vec::new(), None),
        };
        let decryption = match k.decryption {
            Decryption::None => Node::Null,
            Decryption::ControllerKey => map! {"provider" => "sops"},
            Decryption::Secret(name) => map! {"provider" => "sops", "secretRef" => named(&name)},
        };
        let spec = map! {
            "dependsOn" => Node::list(k.depends_on),
            "suspend" => k.suspend.then_some(true),
            "interval" => k.interval,
            "retryInterval" => k.retry_interval,
            "timeout" => k.timeout,
            "prune" => k.prune,
            "force" => k.force.then_some(true),
            "deletionPolicy" => (!k.deletes_objects).then_some("Orphan"),
            "sourceRef" => k.source,
            "path" => source_path(&k.path),
            "targetNamespace" => k.target_namespace,
            "kubeConfig" => k.kubeconfig,
            "serviceAccountName" => k.service_account,
            "wait" => wait.then_some(true),
            "healthChecks" => Node::list(checks),
            "healthCheckExprs" => Node::list(expression),
            "decryption" => decryption,
            "postBuild" => k.post_build,
            "patches" => Node::list(k.adjustments.patches),
            "images" => Node::list(k.adjustments.images),
        };
        k8s::object(KUSTOMIZE_API, "Kustomization", k.metadata, spec)
    }
}

/// A path as Flux's own tools write it.
pub fn source_path(folder: &str) -> String {
    format!("./{}", path::join("", folder))
}

pub fn named(name: &str) -> Node {
    map! {"name" => name}
}

/// A reference to a source in the same namespace.
pub fn source(kind: &str, name: &str) -> Node {
    map! {"kind" => kind, "name" => name}
}

pub fn git_repository(name: &str, url: &str, reference: Node, secret: Option<&str>) -> Node {
    let spec = map! {
        "interval" => "1m",
        "url" => url,
        "ref" => reference,
        "secretRef" => secret.map(named),
    };
    k8s::object(SOURCE_API, "GitRepository", k8s::meta(name, NAMESPACE), spec)
}

/// Manifests that a registry holds.
#[derive(Clone)]
pub struct Artifact {
    pub url: String,
    pub tag: String,
}

impl Artifact {
    pub fn repository(&self, metadata: Node) -> Node {
        let spec =
            map! {"interval" => "1h", "url" => &self.url, "ref" => map! {"tag" => &self.tag}};
        k8s::object(SOURCE_API, "OCIRepository", metadata, spec)
    }
}

/// A patch that lays `metadata` and `spec` over each object that `target` selects.
pub fn merge_patch(target: Node, mut metadata: Node, spec: Node) -> Node {
    let (api_version, kind) = match target["kind"].text() {
        "Deployment" => ("apps/v1", "Deployment"),
        "" => ("v1", "Any"),
        kind => ("v1", kind),
    };
    metadata.set("name", "any");
    let patch = crate::yaml::to_yaml(&k8s::object(api_version, kind, metadata, spec));
    map! {"target" => target, "patch" => patch}
}

pub fn annotation_patch(target: Node, annotation: (&str, &str)) -> Node {
    merge_patch(target, map! {"annotations" => Node::pairs([annotation])}, Node::Null)
}
