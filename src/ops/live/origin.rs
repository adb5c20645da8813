//! Where an object on a server comes from.

use std::fmt;

use crate::api::flux::OWNER_LABELS;
use crate::krm::ObjectExt;
use crate::layout::{ItemId, annotation};
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name<'n> {
    pub namespace: &'n str,
    pub name: &'n str,
}

impl<'n> Name<'n> {
    pub fn of(object: &'n Node) -> Self {
        Name { namespace: object.namespace(), name: object.name() }
    }

    /// The Kustomization that applied the object. It may be on a hub.
    pub fn of_parent(object: &'n Node) -> Option<Self> {
        let [namespace, name] = OWNER_LABELS.map(|key| object.label(key));
        Some(Name { namespace: namespace.unwrap_or(Name::of(object).namespace), name: name? })
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// Whether it was generated for the step that starts a cluster's sync.
pub fn is_in_sync_step(object: &Node) -> bool {
    object.annotation(annotation::ID).is_some_and(|id| ItemId::stored(id).is_in_sync_step())
}
