//! A step: one thing to apply, what it needs first, and when it is ready.

use std::sync::Arc;

use super::chart::Chart;
use super::secret::Secret;
use crate::api::flux::{self, HealthCheck, HealthCheckExpression, SourceReference};
use crate::api::flux_build::{BuildSettings, Substitution};
use crate::api::kustomize::{Image, Patch};
use crate::api::meta::{Resource, StringMap};
use crate::api::source::{Access, OciReference, OciRepositorySpec};
use crate::diagnostic::FieldPath;
use crate::package::GroupKind;
use crate::yaml::{Node, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Cluster,
    Hub,
}

impl Target {
    pub fn label(self) -> &'static str {
        match self {
            Target::Cluster => "cluster",
            Target::Hub => "hub",
        }
    }
}

/// Something that one step provides and others require. If no step provides it, it has to exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Capability {
    /// The cluster is provisioned, and its kubeconfig is on the hub.
    Kubeconfig,
    Flux,
    /// The program that installs Flux, if a step of its own installs that.
    FluxInstaller,
    /// The namespace exists, together with whatever its owner installs in it.
    Namespace(String),
    /// The namespace exists, and may still be empty.
    EmptyNamespace(String),
    /// The namespace has its labels and policies, from a step that waits for no pod.
    PreparedNamespace(String),
    /// The Secrets in this namespace that something may need in order to start. Several steps can
    /// provide it, and all of them come first.
    EarlySecrets(String),
    /// A release of the chart with this name is installed.
    Chart(String),
    Crd(GroupKind),
    HubOperator(Operator),
    /// Azure Service Operator's object for the cluster, in the namespace of the steps.
    ManagedCluster(String),
}

/// An operator that the hub has to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operator {
    pub description: &'static str,
    /// The name of one of its CRDs.
    pub crd: &'static str,
}

#[derive(Clone, Debug)]
pub enum Readiness {
    Applied,
    AllHealthy,
    Healthy(Vec<HealthCheck>),
}

#[derive(Clone)]
pub enum Payload {
    Objects(Vec<Arc<dyn Resource>>),
    Secrets(Vec<Arc<Secret>>),
    Chart(Box<Chart>),
    Artifact(Artifact),
    Folder(Folder),
}

impl Payload {
    pub fn object(object: impl Resource) -> Payload {
        Payload::Objects(vec![Arc::new(object)])
    }

    pub fn secrets(secrets: impl IntoIterator<Item = Secret>) -> Payload {
        Payload::Secrets(secrets.into_iter().map(Arc::new).collect())
    }
}

/// Manifests in an OCI registry.
#[derive(Clone, Debug)]
pub struct Artifact {
    pub url: String,
    pub reference: OciReference,
    pub folder: &'static str,
    pub access: Access,
}

/// Flux's own manifests.
impl Default for Artifact {
    fn default() -> Self {
        let reference = OciReference::Tag { tag: flux::DEFAULT_VERSION.to_owned() };
        Artifact {
            url: flux::ARTIFACT.to_owned(),
            reference,
            folder: "",
            access: Access::default(),
        }
    }
}

impl From<&Artifact> for OciRepositorySpec {
    fn from(Artifact { url, reference, access, .. }: &Artifact) -> Self {
        let reference = reference.clone();
        OciRepositorySpec {
            interval: "1h",
            url: url.clone(),
            reference,
            access: access.clone(),
            suspend: false,
        }
    }
}

/// A folder of the user's manifests.
#[derive(Clone)]
pub struct Folder {
    /// Another of the hub's repositories. `None` means this package.
    pub source: Option<SourceReference>,
    pub path: String,
    pub has_sealed_secrets: bool,
}

#[derive(Clone)]
pub struct Step {
    pub name: String,
    /// The config field that asks for it.
    pub field: FieldPath,
    pub payload: Payload,
    pub target: Target,
    pub provides: Vec<Capability>,
    pub requires: Vec<Capability>,
    /// Like `requires`, unless the step that provides one comes after this step.
    pub prefers: Vec<Capability>,
    /// If another step provides this, that step takes its place.
    pub is_default_for: Option<Capability>,
    /// The names of steps that have to be ready first. In a [`Plan`](super::Plan) it includes
    /// those that follow from `requires` and from other steps' `before`.
    pub after: Vec<String>,
    pub before: Vec<String>,
    /// Whether the user wrote `after` and `before`.
    pub is_user_ordered: bool,
    /// In a [`Plan`](super::Plan), those of `after` that the user wrote.
    pub named_after: Vec<String>,
    pub readiness: Readiness,
    /// What healthy means for kinds whose status Flux does not interpret well by itself.
    pub health_expressions: Vec<HealthCheckExpression>,
    pub prune: bool,
    pub force: bool,
    /// Whether it only creates its objects, which the cluster then keeps up to date.
    pub create_only: bool,
    pub interval: Option<String>,
    /// As the user wrote it.
    pub own_retry_interval: Option<String>,
    pub timeout: Text,
    /// In place of the hub's.
    pub service_account: Option<String>,
    /// What to substitute in its manifests.
    pub variables: Option<StringMap>,
    /// Whether the cluster needs it in order to become ready, so that it must not wait for that.
    pub precedes_provisioners: bool,
    pub patches: Vec<Patch>,
    pub images: Vec<Image>,
}

impl Step {
    pub fn new(
        name: &str,
        field: impl Into<FieldPath>,
        after: &[String],
        payload: Payload,
    ) -> Step {
        Step {
            name: name.to_owned(),
            field: field.into(),
            payload,
            target: Target::Cluster,
            provides: Vec::new(),
            requires: vec![Capability::Kubeconfig],
            after: after.to_vec(),
            before: Vec::new(),
            is_user_ordered: false,
            named_after: Vec::new(),
            prefers: Vec::new(),
            is_default_for: None,
            readiness: Readiness::Applied,
            health_expressions: Vec::new(),
            prune: true,
            force: false,
            create_only: false,
            interval: None,
            own_retry_interval: None,
            timeout: "5m".into(),
            service_account: None,
            variables: None,
            precedes_provisioners: false,
            patches: Vec::new(),
            images: Vec::new(),
        }
    }

    pub fn retry_interval(&self) -> &str {
        self.own_retry_interval.as_deref().unwrap_or("1m")
    }

    /// A step that applies one Secret to the hub.
    pub fn on_hub(name: &str, secret: Secret) -> Step {
        let step = Step::new(name, secret.field.clone(), &[], Payload::secrets([secret]));
        Step { target: Target::Hub, requires: Vec::new(), ..step }
    }

    /// Whether it applies the manifests of Flux, or of its operator.
    pub fn applies_flux(&self) -> bool {
        let is_flux =
            |each: &Capability| matches!(each, Capability::Flux | Capability::FluxInstaller);
        matches!(self.payload, Payload::Artifact(_) | Payload::Folder(_))
            && self.provides.iter().any(is_flux)
    }

    pub fn chart(&self) -> Option<&Chart> {
        match &self.payload {
            Payload::Chart(chart) => Some(chart),
            _ => None,
        }
    }

    /// Its chart, if that is installed as a Helm release.
    pub fn release(&self) -> Option<&Chart> {
        self.chart().filter(|chart| !chart.is_only_crds)
    }

    pub fn waits_for_cluster(&self) -> bool {
        self.requires.contains(&Capability::Kubeconfig)
    }

    pub fn waits_for_provisioners(&self) -> bool {
        self.waits_for_cluster() && !self.precedes_provisioners
    }

    /// How a hub would build its folder or artifact.
    pub fn build_settings(&self) -> BuildSettings {
        let spec =
            Node::pairs([("patches", Node::of(&self.patches)), ("images", Node::of(&self.images))]);
        let substitution = |values| Substitution { values, ..Substitution::default() };
        BuildSettings {
            substitution: self.variables.clone().map(substitution),
            ..BuildSettings::of(&spec, "")
        }
    }

    pub fn objects(&self) -> &[Arc<dyn Resource>] {
        match &self.payload {
            Payload::Objects(objects) => objects,
            _ => &[],
        }
    }

    pub fn secrets(&self) -> &[Arc<Secret>] {
        match &self.payload {
            Payload::Secrets(secrets) => secrets,
            _ => &[],
        }
    }
}
