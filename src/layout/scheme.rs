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
    pub(super) names: ChosenNames,
}

/// The names on the cluster that the config, or the repository's own definition, chooses.
#[derive(Clone, Debug, Default)]
pub struct ChosenNames {
    pub flux_namespace: Option<String>,
    /// The root's source, if it is not named like the root.
    pub root_source: Option<String>,
    pub key_secret: Option<String>,
    pub variables: Option<String>,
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
        names: ChosenNames,
    ) -> Layout {
        Layout {
            cluster: cluster.to_owned(),
            package_path: package_path.to_owned(),
            scheme,
            delivery: delivery.facts(),
            names,
        }
    }

    /// The standard layout of a package at the repository's root.
    pub fn standard(cluster: &str) -> Layout {
        Layout { cluster: cluster.to_owned(), ..Layout::of_package("") }
    }

    /// For the paths of a package, before it has a cluster.
    pub fn of_package(package_path: &str) -> Layout {
        Layout::new(
            "",
            package_path,
            Scheme::default(),
            DeliveryKind::default(),
            ChosenNames::default(),
        )
    }

    pub(super) fn choose<T>(&self, standard: T, osm: T) -> T {
        match self.scheme {
            Scheme::Standard { .. } => standard,
            Scheme::Osm { .. } => osm,
        }
    }
}
