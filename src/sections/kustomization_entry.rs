//! An entry of `flux.kustomizations` or `aks.kustomizations`.

use super::kustomization_options::{with_kustomization_options, yes};
use crate::config::checked::{Duration, RepositoryPath, ShortName};

with_kustomization_options! {
    pub struct KustomizationEntry {
        /// What `dependsOn` calls it.
        pub name: ShortName,
        /// Its folder: in this package, or from the root of the repository if it starts with `/` or has a `source`.
        pub path: RepositoryPath,
        /// One of `flux.sources`. Default: the fleet repository. Not under `aks`.
        pub source: Option<ShortName>,
        /// Other entries to wait for. Under `flux` also profiles, as `<kind>` or `<kind>-<name>`.
        #[serde(default)]
        pub depends_on: Vec<ShortName>,
        /// How often it reconciles. Default: the section's `interval`.
        pub interval: Option<Duration>,
        /// Whether to delete what is removed from its folder.
        #[serde(default = "yes")]
        pub prune: bool,
        /// Whether to recreate an object whose immutable field changed.
        #[serde(default)]
        pub force: bool,
        /// Whether it is ready only when all its objects are healthy. Default: true, unless it has `healthChecks`.
        pub wait: Option<bool>,
        /// A namespace for all its objects. It must exist. Not under `aks`.
        pub target_namespace: Option<ShortName>,
    }
}
