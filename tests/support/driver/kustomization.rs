//! A Flux Kustomization as a server holds it.

use std::fmt;

use serde_json::Value;

use super::objects;
use crate::support::yaml::{elements, text};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub server: &'static str,
    pub namespace: String,
    pub name: String,
}

impl Key {
    /// From an object's `metadata`, or a reference that may leave out the namespace.
    pub fn new(server: &'static str, reference: &Value, default_namespace: &str) -> Self {
        let namespace = reference["namespace"].as_str().unwrap_or(default_namespace);
        Self { server, namespace: namespace.into(), name: text(&reference["name"]).into() }
    }

    /// The Kustomization that last applied this object, by its labels.
    pub fn owner_of(server: &'static str, object: &Value) -> Self {
        let label = |name| text(&object["metadata"]["labels"][objects::flux_key(name)]).to_owned();
        Self { server, namespace: label("namespace"), name: label("name") }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}/{}", self.server, self.namespace, self.name)
    }
}

#[derive(Clone)]
pub struct Kustomization {
    pub key: Key,
    /// The Kustomization that applies this one, if there is one on the same server.
    pub parent: Key,
    pub spec: Value,
}

impl Kustomization {
    pub fn new(server: &'static str, object: &Value) -> Self {
        Self {
            key: Key::new(server, &object["metadata"], ""),
            parent: Key::owner_of(server, object),
            spec: object["spec"].clone(),
        }
    }

    pub fn is(&self, switch: &str) -> bool {
        self.spec[switch] == true
    }

    pub fn dependencies(&self) -> Vec<Key> {
        let references = elements(&self.spec["dependsOn"]).iter();
        references.map(|other| Key::new(self.key.server, other, &self.key.namespace)).collect()
    }

    pub fn deletes_its_objects(&self) -> bool {
        !self.is("suspend")
            && match text(&self.spec["deletionPolicy"]) {
                "" | "MirrorPrune" => self.is("prune"),
                policy => policy != "Orphan",
            }
    }
}
