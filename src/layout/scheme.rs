//! What decides a cluster's paths and names: the standard layout or OSM's, and the delivery.

use super::delivery::{DeliveryFacts, DeliveryKind};

/// The paths and names of one cluster.
#[derive(Clone, Debug)]
pub struct Layout {
    pub(super) cluster: String,
    /// The package's folder, from the root of the fleet repository.
    pub(super) package_path: String,
    pub(super) scheme: Scheme,
    pub delivery: DeliveryFacts,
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

impl Layout {
    pub fn new(
        cluster: &str,
        package_path: &str,
        scheme: Scheme,
        delivery: DeliveryKind,
        key_secret: Option<String>,
    ) -> Layout {
        Layout {
            cluster: cluster.to_owned(),
            package_path: package_path.to_owned(),
            scheme,
            delivery: delivery.facts(),
            key_secret,
        }
    }

    /// The standard layout of a package at the repository's root.
    pub fn standard(cluster: &str) -> Layout {
        Layout::new(cluster, "", Scheme::default(), DeliveryKind::default(), None)
    }

    pub(super) fn choose<T>(&self, standard: T, osm: T) -> T {
        match self.scheme {
            Scheme::Standard { .. } => standard,
            Scheme::Osm { .. } => osm,
        }
    }
}
