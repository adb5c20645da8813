//! An item to generate: what it is, where it goes, and which part it belongs to.

use super::secret::{Origin, Secret};
use super::step::Target;
use crate::krm::Identity;
use crate::yaml::Node;

/// The id of a generated key, the same wherever a layout puts its file.
pub const KEY_ID: &str = "key";
pub const KEY_FIELD: &str = "cluster.key";

/// Which of a cluster's items a run generates.
#[derive(Clone, PartialEq)]
pub enum Part {
    All,
    Hub,
    Cluster,
    Step(String),
}

impl Part {
    /// An id starts with its part: `hub/`, `cluster/` or `step/<name>/`.
    pub fn includes(&self, id: &str) -> bool {
        match self {
            Part::All => true,
            Part::Hub => id.starts_with("hub/"),
            Part::Cluster => id.starts_with("cluster/"),
            Part::Step(name) => Part::step_of(id) == Some(name),
        }
    }

    pub fn step_of(id: &str) -> Option<&str> {
        id.strip_prefix("step/")?.split('/').next()
    }
}

pub enum Body {
    Object(Node),
    Secret(Box<Secret>),
    /// The cluster's `.sops.yaml`, which has to wait for its key.
    SopsRules,
}

impl Body {
    pub fn secret(&self) -> Option<&Secret> {
        match self {
            Body::Secret(secret) => Some(secret),
            _ => None,
        }
    }

    pub fn identity(&self) -> Identity {
        match self {
            Body::Object(object) => Identity::of(object),
            Body::Secret(secret) => Identity {
                group: String::new(),
                kind: "Secret".to_owned(),
                namespace: secret.namespace.clone(),
                name: secret.name.clone(),
            },
            Body::SopsRules => Identity::default(),
        }
    }

    pub fn is_generated_key(&self) -> bool {
        self.secret().is_some_and(|secret| matches!(secret.origin, Origin::Generate(_)))
    }
}

pub struct Output {
    pub id: String,
    pub path: String,
    /// Where it is applied; nowhere for a file that only tools read.
    pub target: Option<Target>,
    /// The config field that asks for it.
    pub field: String,
    pub body: Body,
}
