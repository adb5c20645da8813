//! What decides a cluster's paths and names: the standard layout or OSM's, and the delivery.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The paths and names of one cluster.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(super) cluster: String,
    /// The package's folder, from the root of the fleet repository.
    pub(super) package_path: String,
    pub(super) scheme: Scheme,
    pub delivery: DeliveryKind,
    pub(super) key_secret: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Scheme {
    Standard {
        /// The name of the root source and Kustomization, if the config chooses one.
        root: Option<String>,
        /// The entry of `flux.sources` that is the root source, if the fleet repository is not.
        root_source: Option<String>,
    },
    /// The paths and names that ETSI OSM looks for.
    Osm {
        project: String,
        management_cluster: String,
        /// In the order of the profiles, the folders that the config chooses.
        profile_folders: [Option<String>; 4],
        hub_key_secret: Option<String>,
    },
}

impl Default for Scheme {
    fn default() -> Self {
        Scheme::Standard { root: None, root_source: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DeliveryKind {
    #[default]
    Folders,
    Inline,
    Direct,
}

impl Layout {
    pub fn new(cluster: &str, package_path: &str, scheme: Scheme) -> Layout {
        let (cluster, package_path) = (cluster.to_owned(), package_path.to_owned());
        Layout { cluster, package_path, scheme, ..Layout::default() }
    }

    /// The standard layout of a package at the repository's root.
    pub fn standard(cluster: &str) -> Layout {
        Layout::new(cluster, "", Scheme::default())
    }

    pub fn with_key_secret(self, key_secret: Option<String>) -> Layout {
        Layout { key_secret, ..self }
    }

    /// Whether the package has generated folders, and so has to be in the fleet repository.
    pub fn has_folders(&self) -> bool {
        self.delivery != DeliveryKind::Inline
    }

    /// Whether a hub applies the steps.
    pub fn has_hub(&self) -> bool {
        self.delivery != DeliveryKind::Direct
    }

    pub(super) fn choose<T>(&self, standard: T, osm: T) -> T {
        match self.scheme {
            Scheme::Standard { .. } => standard,
            Scheme::Osm { .. } => osm,
        }
    }
}
