//! A step: one thing that the hub applies, and what it comes after.

use super::flux::{Adjustments, Artifact, Health};
use super::k8s;
use super::output::Body;
use super::secret::{Origin, Secret};
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Cluster,
    Hub,
}

pub struct Manifest {
    pub file: String,
    pub body: Body,
}

impl Manifest {
    pub fn object(file_stem: &str, object: Node) -> Manifest {
        Manifest { file: k8s::file_for(file_stem), body: Body::Object(object) }
    }
}

impl From<Secret> for Manifest {
    /// A sealed Secret has a file to itself, as sops keeps one MAC a file.
    fn from(secret: Secret) -> Manifest {
        let stem = match (&secret.origin, secret.namespace.as_str()) {
            (Origin::Copy { .. }, _) => "secret".to_owned(),
            (_, super::flux::NAMESPACE) => secret.name.clone(),
            (_, namespace) => format!("{namespace}_{}", secret.name),
        };
        Manifest { file: k8s::file_for(&stem), body: Body::Secret(Box::new(secret)) }
    }
}

pub enum Content {
    /// Objects that we write into the step's folder.
    Manifests(Vec<Manifest>),
    Artifact(Artifact),
    /// A folder that is there already: in the package, or in another `source` of the hub.
    Folder {
        source: Option<Node>,
        path: String,
        is_sealed: bool,
    },
}

pub struct Step {
    pub name: String,
    /// The config field that asks for it.
    pub field: String,
    pub after: Vec<String>,
    pub before: Vec<String>,
    pub target: Target,
    /// Whether it has to wait until the cluster is provisioned.
    pub needs_cluster: bool,
    pub content: Content,
    pub health: Health,
    pub prune: bool,
    pub force: bool,
    pub interval: Option<String>,
    pub timeout: &'static str,
    pub adjustments: Adjustments,
}

impl Step {
    pub fn new(name: &str, field: &str, after: &[String], content: Content) -> Step {
        Step {
            name: name.to_owned(),
            field: field.to_owned(),
            after: after.to_vec(),
            before: Vec::new(),
            target: Target::Cluster,
            needs_cluster: true,
            content,
            health: Health::Applied,
            prune: true,
            force: false,
            interval: None,
            timeout: "5m",
            adjustments: Adjustments::default(),
        }
    }

    /// A step that applies `objects`, all from one file named after it.
    pub fn applying(name: &str, field: &str, after: &[String], objects: Vec<Node>) -> Step {
        let manifests = objects.into_iter().map(|object| Manifest::object(name, object));
        Step::new(name, field, after, Content::Manifests(manifests.collect()))
    }

    pub fn manifests(&self) -> &[Manifest] {
        match &self.content {
            Content::Manifests(manifests) => manifests,
            _ => &[],
        }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.manifests().iter().filter_map(|manifest| manifest.body.secret())
    }
}
