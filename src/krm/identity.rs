//! What distinguishes one object on an API server from another.

use std::fmt;

use super::object::ObjectExt;
use super::path;
use crate::yaml::{Node, Text};

/// The core group is empty, and so is the namespace of a cluster-scoped object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub group: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

impl Identity {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Identity {
        Identity {
            group: path::folder(api_version).into(),
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    pub fn of(object: &Node) -> Identity {
        Identity::new(object.api_version(), object.kind(), object.namespace(), object.name())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(f, "{} {}", self.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}
