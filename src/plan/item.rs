//! An item to generate, before its secrets are sealed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::folders::SyncedFolder;
use super::prerequisite::Prerequisite;
use super::secret::{Origin, Secret};
use super::step::Target;
use crate::api::meta::Resource;
use crate::diagnostic::FieldPath;
use crate::krm::Identity;
use crate::layout::ItemId;

/// What applies an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    /// The hub's own sync of the package.
    HubPart,
    Step(Target),
    /// A step that has the item in no file of its own: inside its Kustomization, or only in the plan.
    Carried(Target),
    /// The cluster's root Kustomization.
    ClusterPart,
    /// The Kustomization of a profile.
    Profile,
    /// Only tools read it.
    Nothing,
}

impl Destination {
    pub fn is_carried(self) -> bool {
        matches!(self, Destination::Carried(_))
    }

    /// The API server that the item reaches.
    pub fn target(self) -> Option<Target> {
        match self {
            Destination::HubPart => Some(Target::Hub),
            Destination::Step(target) | Destination::Carried(target) => Some(target),
            Destination::ClusterPart | Destination::Profile => Some(Target::Cluster),
            Destination::Nothing => None,
        }
    }
}

#[derive(Clone)]
pub enum Content {
    Object(Arc<dyn Resource>),
    Secret(Arc<Secret>),
    /// The cluster's `.sops.yaml`, which depends on its key.
    SopsConfig,
}

impl Content {
    pub fn object(object: impl Resource) -> Content {
        Content::Object(Arc::new(object))
    }

    pub fn secret(&self) -> Option<&Secret> {
        match self {
            Content::Secret(secret) => Some(secret),
            _ => None,
        }
    }

    pub fn is_generated_key(&self) -> bool {
        self.secret().is_some_and(|secret| matches!(secret.origin, Origin::Generate { .. }))
    }

    /// `None` for a file that is not applied.
    pub fn identity(&self) -> Option<Identity> {
        match self {
            Content::Object(object) => Some(object.identity()),
            Content::Secret(secret) => Some(secret.identity()),
            Content::SopsConfig => None,
        }
    }
}

#[derive(Clone)]
pub struct PendingItem {
    pub id: ItemId,
    /// A carried item has one only if its ciphertext has to be kept for the next run.
    pub path: String,
    pub destination: Destination,
    /// The config field that asks for it.
    pub field: FieldPath,
    pub content: Content,
}

/// The items of one cluster that a run generates.
pub struct Pending {
    pub items: Vec<PendingItem>,
    /// Whether the cluster has a generated key, even if this run's part does not include it.
    pub has_generated_key: bool,
    /// The secret sources of the items in other parts.
    pub unused_secret_sources: Vec<String>,
    pub synced_folders: Vec<SyncedFolder>,
    pub prerequisites: Vec<Prerequisite>,
    /// The positions of the cluster's output patches that select one of its objects.
    pub used_patches: BTreeSet<usize>,
}

impl Pending {
    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.items.iter().filter_map(|item| item.content.secret())
    }

    /// The names of the secret sources that the items use.
    pub fn secret_sources(&self) -> impl Iterator<Item = &str> {
        self.secrets().flat_map(Secret::secret_sources).map(|(name, _)| name)
    }
}
