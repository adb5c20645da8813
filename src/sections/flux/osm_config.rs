//! The fields of `flux.osm`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{Name, RelativePath, ShortName, SourceUrl};
use crate::config::types::with_source_fields;
use crate::layout::osm;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Osm {
    /// The OSM project's folder.
    pub project: RelativePath,
    /// The management cluster's folder under `managed-resources`.
    pub management_cluster: RelativePath,
    /// The software catalogs repository.
    pub catalogs: Catalogs,
    /// The folders of the four profiles, in this package.
    pub profile_paths: ProfilePaths,
    /// The hub Secret with the cluster's generated key. Default: `sops-age-<cluster>`.
    pub age_secret_name: Option<Name>,
    /// Whether the cluster exists already, so that there is no Kustomization to wait for.
    pub imported: bool,
    /// The hub namespace of the steps. Default: `cluster.namespace`, or else `managed-resources`.
    pub bootstrap_namespace: Option<ShortName>,
    /// The hub namespace of the Kustomization that provisions the cluster.
    pub cluster_namespace: ShortName,
    /// The cluster namespace for the second copy of the Git credentials. Default: the bootstrap namespace.
    pub secret_namespace: Option<ShortName>,
}

impl Default for Osm {
    fn default() -> Self {
        Osm {
            project: "osm_admin".into(),
            management_cluster: "_management".into(),
            catalogs: Catalogs::default(),
            profile_paths: ProfilePaths::default(),
            age_secret_name: None,
            imported: false,
            bootstrap_namespace: None,
            cluster_namespace: osm::NAMESPACE.into(),
            secret_namespace: None,
        }
    }
}

with_source_fields! {
    #[derive(Default)]
    pub struct Catalogs {
        /// Where the cluster clones it from. Default: `sw-catalogs-osm.git` next to the fleet repository.
        pub url: Option<SourceUrl>,
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct ProfilePaths {
    /// Default: `<project>/infra-controller-profiles/<cluster>`.
    pub infra_controllers: Option<RelativePath>,
    /// Default: `<project>/infra-config-profiles/<cluster>`.
    pub infra_configs: Option<RelativePath>,
    /// Default: `<project>/managed-resources/<cluster>`.
    pub managed_resources: Option<RelativePath>,
    /// Default: `<project>/app-profiles/<cluster>`.
    pub apps: Option<RelativePath>,
}

impl ProfilePaths {
    /// In the order of the profiles.
    pub fn all(&self) -> [&Option<RelativePath>; 4] {
        [&self.infra_controllers, &self.infra_configs, &self.managed_resources, &self.apps]
    }
}
