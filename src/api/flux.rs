//! Flux's Kustomization, and what Flux's objects have in common.

use std::fmt;

use serde::Serialize;

use super::kustomize::{Image, Patch};
use super::meta::is_false;
use super::meta::{LocalObjectReference, Object, Spec, StringMap};
use super::version::Version;
use crate::krm::path;
use crate::yaml::{self, Node, Text};

pub const NAMESPACE: &str = "flux-system";
/// Flux's own manifests.
pub const ARTIFACT: &str = "oci://ghcr.io/fluxcd/flux-manifests";
/// A newer default would upgrade every cluster that does not name a version.
pub const DEFAULT_VERSION: &str = "v2.8.8";

pub const KUSTOMIZATION_CRD: &str = "kustomizations.kustomize.toolkit.fluxcd.io";

pub const NEVER_PRUNE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/prune", "disabled");
pub const CREATE_ONLY: (&str, &str) = ("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
const NEVER_RECONCILE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/reconcile", "disabled");
pub const NEVER_SUBSTITUTE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/substitute", "disabled");
/// The labels with which Flux says which Kustomization applied an object.
pub const OWNER_LABELS: [&str; 2] =
    ["kustomize.toolkit.fluxcd.io/namespace", "kustomize.toolkit.fluxcd.io/name"];
pub const RECREATE: (&str, &str) = ("kustomize.toolkit.fluxcd.io/force", "enabled");

/// With this label, a controller reconciles as soon as a Secret that it reads changes.
pub const WATCH: (&str, &str) = ("reconcile.fluxcd.io/watch", "Enabled");

/// Something that older releases of Flux 2 lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub version: Version,
    name: &'static str,
}

impl Feature {
    pub const DELETION_POLICY: Feature = Feature { version: [2, 5, 0], name: "`deletionPolicy`" };
    pub const OCI_REPOSITORY: Feature = Feature { version: [2, 6, 0], name: "OCIRepository `v1`" };
    pub const HELM_RETRY: Feature = Feature { version: [2, 7, 0], name: "`RetryOnFailure`" };
    pub const WORKLOAD_IDENTITY: Feature =
        Feature { version: [2, 7, 0], name: "a kubeconfig ConfigMap" };
    pub const CANCELLED_HEALTH_CHECK: Feature =
        Feature { version: [2, 7, 0], name: "`CancelHealthCheckOnNewRevision`" };
    pub const CONTROLLER_KEY: Feature =
        Feature { version: [2, 7, 0], name: "the controller's own age key" };
    pub const POST_QUANTUM_KEY: Feature =
        Feature { version: [2, 9, 0], name: "a post-quantum age key" };
    pub const AWS_GIT_LOGIN: Feature =
        Feature { version: [2, 9, 0], name: "`provider: aws` with Git" };
    pub const SOURCE_WATCHER: Feature =
        Feature { version: [2, 9, 3], name: "source-watcher among its manifests" };
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version {
            [major, minor, 0] => write!(f, "Flux {major}.{minor}"),
            [major, minor, patch] => write!(f, "Flux {major}.{minor}.{patch}"),
        }?;
        write!(f, " or later, for {}", self.name)
    }
}

/// Whether the API group is one of those that Flux installs.
pub fn is_flux_group(group: &str) -> bool {
    group.ends_with(".toolkit.fluxcd.io")
}

/// Flux takes a marker from a label or an annotation, and all but one of them in any case.
pub fn has_marker(object: &Node, marker @ (key, wanted): (&str, &str)) -> bool {
    let values = ["labels", "annotations"].map(|map| object["metadata"][map][key].text());
    match marker {
        NEVER_SUBSTITUTE => values.contains(&wanted),
        _ => values.iter().any(|value| value.eq_ignore_ascii_case(wanted)),
    }
}

/// Whether Flux deletes the object once its folder no longer has it.
pub fn is_prunable(object: &Node) -> bool {
    !has_marker(object, NEVER_PRUNE) && !has_marker(object, NEVER_RECONCILE)
}

/// Whether Flux leaves the object, or the fields of others in it, to another owner.
pub fn is_shared(object: &Node) -> bool {
    let (ssa, _) = CREATE_ONLY;
    let markers = [CREATE_ONLY, (ssa, "Merge"), (ssa, "Ignore"), NEVER_RECONCILE];
    markers.into_iter().any(|marker| has_marker(object, marker))
}

pub type Kustomization = Object<KustomizationSpec>;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KustomizationSpec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<Dependency>,
    #[serde(skip_serializing_if = "is_false")]
    pub suspend: bool,
    pub interval: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_interval: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Text>,
    pub prune: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub force: bool,
    /// Without one, deleting a Kustomization that prunes deletes what it applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_policy: Option<DeletionPolicy>,
    pub source_ref: SourceReference,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kube_config: Option<KubeConfigReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account_name: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub wait: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub health_checks: Vec<HealthCheck>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub health_check_exprs: Vec<HealthCheckExpression>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decryption: Option<Decryption>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post_build: Option<PostBuild>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Patch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

impl Spec for KustomizationSpec {
    const API_VERSION: &'static str = "kustomize.toolkit.fluxcd.io/v1";
    const KIND: &'static str = "Kustomization";
}

impl KustomizationSpec {
    /// Applies `folder` of `source`, and prunes what is removed from it.
    pub fn new(source: SourceReference, folder: &str, interval: &str) -> Self {
        KustomizationSpec {
            depends_on: Vec::new(),
            suspend: false,
            interval: interval.to_owned(),
            retry_interval: None,
            timeout: None,
            prune: true,
            force: false,
            deletion_policy: None,
            source_ref: source,
            path: source_path(folder),
            target_namespace: None,
            kube_config: None,
            service_account_name: None,
            wait: false,
            health_checks: Vec::new(),
            health_check_exprs: Vec::new(),
            decryption: None,
            post_build: None,
            patches: Vec::new(),
            images: Vec::new(),
        }
    }
}

/// A folder of a source, written as Flux's own tools write it.
pub fn source_path(folder: &str) -> String {
    ["./", &path::join("", folder)].concat()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum DeletionPolicy {
    Orphan,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dependency {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl From<String> for Dependency {
    fn from(name: String) -> Self {
        Dependency { name, namespace: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SourceReference {
    pub kind: &'static str,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl SourceReference {
    /// A source in the same namespace.
    pub fn local<S: Spec>(name: &str) -> Self {
        SourceReference { kind: S::KIND, name: name.to_owned(), namespace: None }
    }
}

impl fmt::Display for SourceReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// How a Kustomization or a HelmRelease reaches another cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum KubeConfigReference {
    Secret { secret_ref: SecretKeyReference },
    ConfigMap { config_map_ref: LocalObjectReference },
}

impl KubeConfigReference {
    /// Reads it from a Kustomization or a HelmRelease.
    pub fn of(kustomization: &Node) -> Option<Self> {
        let reference = &kustomization["spec"]["kubeConfig"];
        if let Some(name) = reference["configMapRef"]["name"].as_str() {
            return Some(KubeConfigReference::ConfigMap { config_map_ref: name.into() });
        }
        let secret = &reference["secretRef"];
        let name = secret["name"].as_str()?.to_owned();
        let key = secret["key"].text().to_owned();
        Some(KubeConfigReference::Secret { secret_ref: SecretKeyReference { name, key } })
    }

    pub fn name(&self) -> &str {
        match self {
            KubeConfigReference::Secret { secret_ref } => &secret_ref.name,
            KubeConfigReference::ConfigMap { config_map_ref } => &config_map_ref.name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SecretKeyReference {
    pub name: String,
    pub key: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheck {
    pub api_version: Text,
    pub kind: Text,
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
}

impl HealthCheck {
    pub fn new(api_version: &'static str, kind: &'static str, namespace: &str, name: &str) -> Self {
        let name = name.to_owned();
        let namespace = namespace.to_owned();
        HealthCheck { api_version: api_version.into(), kind: kind.into(), name, namespace }
    }

    pub fn of<S: Spec>(namespace: &str, name: &str) -> Self {
        HealthCheck::new(S::API_VERSION, S::KIND, namespace, name)
    }
}

/// CEL expressions that say when an object of one kind is ready, and when it has failed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheckExpression {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub current: Text,
    /// Ends the wait, which would otherwise hold one of the controller's workers until the timeout.
    pub failed: Text,
}

impl HealthCheckExpression {
    /// For one of Flux's own kinds, which keep retrying and so never count as failed by default.
    pub fn ready_condition<S: Spec>() -> Self {
        HealthCheckExpression {
            api_version: S::API_VERSION,
            kind: S::KIND,
            current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')".into(),
            failed: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')".into(),
        }
    }

    /// The object also fails unless this field of its spec has `value`.
    pub fn with_spec(self, field: &str, value: &str) -> Self {
        // A JSON string is a CEL string too.
        let value = yaml::to_json(&value.into());
        HealthCheckExpression {
            current: format!("spec.{field} == {value} && ({})", self.current).into(),
            failed: format!("spec.{field} != {value} || ({})", self.failed).into(),
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Decryption {
    provider: &'static str,
    /// Without one, the controller uses its own key.
    pub secret_ref: Option<LocalObjectReference>,
}

impl Decryption {
    pub fn sops(secret: Option<&str>) -> Decryption {
        Decryption { provider: "sops", secret_ref: secret.map(Into::into) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PostBuild {
    #[serde(skip_serializing_if = "StringMap::is_empty")]
    pub substitute: StringMap,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub substitute_from: Vec<SubstituteReference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SubstituteReference {
    pub kind: &'static str,
    pub name: String,
}

/// The controller that every installation has.
pub const MAIN_CONTROLLER: &str = "kustomize-controller";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_counts_only_with_its_value() {
        let has = |map: &str, value: &str, marker: (&str, &str)| {
            let object =
                crate::yaml::parse(&format!("metadata: {{{map}: {{{}: {value}}}}}", marker.0));
            has_marker(&object.unwrap(), marker)
        };
        assert!(
            has("annotations", "Enabled", RECREATE) && !has("annotations", "disabled", RECREATE)
        );
        assert!(has("labels", "ifnotpresent", CREATE_ONLY) && !has("labels", "Merge", CREATE_ONLY));
        assert!(
            has("labels", "disabled", NEVER_SUBSTITUTE)
                && !has("labels", "Disabled", NEVER_SUBSTITUTE)
        );
    }
}
