//! One cluster's config: valid, with its overrides applied and its placeholders expanded.

use std::sync::Arc;

use super::checked::text_of;
use super::types::{ClusterSpec, Key, KeyMode, Settings};
use crate::diagnostic::Locate;
use crate::layout::{ChosenNames, KubeconfigLocation, Layout, Part, Scheme};
use crate::plan::{EmbeddedSecrets, OutputPatches, Variables};

pub struct ClusterConfig<S> {
    pub cluster: Cluster,
    pub sections: Arc<S>,
}

/// Everything outside the sections.
pub struct Cluster {
    pub name: String,
    /// The name of its package, if that is a clone.
    pub package: Option<String>,
    /// In the order in which they apply.
    pub groups: Vec<String>,
    pub variables: Arc<Variables>,
    pub spec: ClusterSpec,
    pub settings: Arc<Settings>,
    pub output_patches: Arc<OutputPatches>,
    /// Where the item that declares the cluster says that its kubeconfig is.
    pub discovered_kubeconfig: Option<KubeconfigLocation>,
    /// The port of its API server, if that item has one.
    pub discovered_port: Option<u32>,
    pub part: Part,
    pub embedded: Arc<EmbeddedSecrets>,
    pub location: Arc<dyn Locate>,
}

impl Cluster {
    pub fn layout(&self, scheme: Scheme, mut names: ChosenNames) -> Layout {
        let package_path = self.settings.fleet.path.as_deref().unwrap_or(".");
        let delivery = self.settings.delivery.unwrap_or_default();
        let existing = match self.key() {
            Key::Map(key) => text_of(&key.existing),
            Key::Text(_) => None,
        };
        names.key_secret = text_of(&self.spec.key_secret_name).or(existing).or(names.key_secret);
        Layout::new(&self.name, package_path, scheme, delivery, names)
    }

    pub fn key(&self) -> &Key {
        self.spec.key.as_ref().unwrap_or(&Key::Text(KeyMode::Generate))
    }

    pub fn key_generation(&self) -> u32 {
        self.spec.key_generation.map_or(1, |generation| generation.0)
    }
}
