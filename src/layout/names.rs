//! The names of generated objects and steps.

use super::scheme::{Layout, Scheme};
use crate::api::flux;
use crate::api::names::{short_hash, shorten};
use crate::krm::Identity;
use strum::IntoStaticStr;

/// What a `source` field calls the fleet repository. Names on the cluster start with it too.
pub const FLEET_SOURCE: &str = "fleet";
/// In the standard layout and in OSM's.
pub(super) const SYNC_STEPS: [&str; 2] = ["sync", "fluxctrl"];

/// The namespace and name of the ConfigMap in which `apply` records a cluster's name.
pub const APPLY_RECORD: (&str, &str) = ("kube-system", "bootstrap-cluster");
/// On a release that `apply` installed: a digest of its chart and values.
pub const RELEASE_LABEL: &str = "bootstrap.fn.kpt.dev/digest";
/// On a release: the number of the last revision that `apply` made. Later ones inherit it.
pub const REVISION_LABEL: &str = "bootstrap.fn.kpt.dev/revision";

/// The namespace on a cluster in which a hub keeps Helm's record of the charts that it installs once.
/// The cluster's own HelmRelease then has another record, and the two do not upgrade over each other.
pub const HANDOVER_NAMESPACE: &str = "bootstrap-cluster";

/// The step that delivers the variables ahead of a root that Flux Operator makes.
pub const VARIABLES_STEP: &str = "variables";

/// The Secret with the hub's own key, unless the config names another.
pub const DECRYPTION_SECRET: &str = "sops-age";

/// The inline step that applies a Secret which would otherwise be in the hub part.
pub const HUB_SECRET_STEP: &str = "hub-secret";

/// The step that replaces the cluster's key Secret with one that has more keys.
pub const KEY_UPDATE_STEP: &str = "key-update";

/// The step that gives the hub a sealed kubeconfig.
pub const KUBECONFIG_STEP: &str = "kubeconfig";

/// The step that has to pass before [`KEY_UPDATE_STEP`]. `subject` is all that it checks.
pub fn key_check_step(subject: &str) -> String {
    format!("key-check-{}", short_hash(subject))
}

/// The step that delivers sealed Secrets, or else the copies of one hub Secret.
pub fn secrets_step(prefix: &str, copied_from: Option<&str>) -> String {
    match copied_from {
        Some(from) => shorten(format!("{prefix}copy-{from}")),
        None => format!("{prefix}secrets"),
    }
}

/// The Secret with the credentials of an AKS Flux configuration's source.
pub fn aks_source_secret(configuration: &str) -> String {
    format!("{configuration}-repo-secrets")
}

/// The Secret with the credentials of a cluster's RootSync.
pub fn root_sync_secret(cluster: &str) -> String {
    shorten(format!("{cluster}-access-token-configsync"))
}

/// Names that only the OSM layout has.
pub mod osm {
    /// The hub namespace of the steps, unless the config names another.
    pub const NAMESPACE: &str = "managed-resources";
    pub const CATALOGS_SOURCE: &str = "sw-catalogs";
    /// The suffix of each step that copies Git credentials, and the name of its Secret.
    pub const GIT_SECRETS: [(&str, &str); 3] =
        [("flux", ROOT), ("fleet", FLEET_SOURCE), ("catalogs", CATALOGS_SOURCE)];
    pub(super) const ROOT: &str = "flux-system";
    pub(super) const FLEET_SOURCE: &str = "fleet-repo";
    pub(super) const KEY_SECRET: &str = "sops-age";

    /// The name that OSM derives from one that a user typed.
    pub fn cluster_name(typed: &str) -> String {
        typed.replace(['.', '/', '_', ' '], "-").to_lowercase()
    }

    pub fn hub_key_secret(cluster: &str) -> String {
        format!("{KEY_SECRET}-{cluster}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ProfileKind {
    InfraControllers,
    InfraConfigs,
    ManagedResources,
    Apps,
}

impl ProfileKind {
    /// In the order in which they are applied.
    pub const ALL: [ProfileKind; 4] =
        [Self::InfraControllers, Self::InfraConfigs, Self::ManagedResources, Self::Apps];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Where a cluster's kubeconfig is on the hub.
#[derive(Clone, Debug, PartialEq)]
pub struct KubeconfigLocation {
    pub namespace: String,
    pub secret: String,
    pub key: &'static str,
}

impl KubeconfigLocation {
    /// Cluster API's convention, which Nephio and the standard layout follow.
    pub fn cluster_api(cluster: &str, namespace: &str) -> Self {
        let secret = format!("{cluster}-kubeconfig");
        KubeconfigLocation { namespace: namespace.to_owned(), secret, key: "value" }
    }

    pub fn kamaji(cluster: &str, namespace: &str) -> Self {
        let secret = format!("{cluster}-admin-kubeconfig");
        KubeconfigLocation { namespace: namespace.to_owned(), secret, key: "admin.conf" }
    }
}

/// On the hub.
impl Layout {
    pub fn default_kubeconfig(&self) -> KubeconfigLocation {
        match self.scheme {
            Scheme::Standard { .. } => {
                KubeconfigLocation::cluster_api(&self.cluster, flux::NAMESPACE)
            }
            Scheme::Osm { .. } => KubeconfigLocation {
                namespace: osm::NAMESPACE.to_owned(),
                secret: format!("kubeconfig-{}", self.cluster),
                key: "kubeconfig",
            },
        }
    }

    pub fn step_kustomization(&self, step: &str) -> String {
        shorten(self.full_step_kustomization(step))
    }

    /// The name before it is shortened.
    pub fn full_step_kustomization(&self, step: &str) -> String {
        [self.cluster.as_str(), self.choose("-", "-bstrp-"), step].concat()
    }

    /// Any other object of this cluster, such as a HelmRelease.
    pub fn hub_object(&self, suffix: &str) -> String {
        shorten(format!("{}-{suffix}", self.cluster))
    }

    /// Flux uninstalls a release whose name or namespace changes. With both in this name, such a
    /// change makes a new object instead.
    pub fn release_object(&self, namespace: &str, release: &str) -> String {
        if namespace == release {
            self.hub_object(release)
        } else {
            self.hub_object(&format!("{namespace}-{release}"))
        }
    }

    /// A label for each step's Kustomization and source.
    pub fn step_label(&self) -> Option<(String, String)> {
        self.choose(false, true).then(|| ("cluster".to_owned(), self.cluster.clone()))
    }

    pub fn step_interval(&self) -> &'static str {
        self.choose("10m", "5m")
    }

    pub fn namespace_step(&self) -> &'static str {
        self.choose("namespaces", "ns")
    }

    /// For a cluster that has a step of its own with the usual name.
    pub fn other_namespace_step(&self) -> String {
        format!("create-{}", self.namespace_step())
    }

    pub fn flux_operator_step(&self) -> &'static str {
        "flux-operator"
    }

    pub fn flux_step(&self) -> &'static str {
        self.choose("flux", "install")
    }

    /// The step of one Secret, where each needs its own.
    pub fn secret_step(&self, group: &str, namespace: &str, name: &str) -> String {
        match namespace {
            flux::NAMESPACE => format!("{group}-{name}"),
            _ => format!("{group}-{namespace}-{name}"),
        }
    }

    /// The hub Secret in which OSM keeps a cluster's generated key.
    pub fn hub_key_secret(&self) -> String {
        match &self.scheme {
            Scheme::Osm { hub_key_secret: Some(name), .. } => name.clone(),
            _ => osm::hub_key_secret(&self.cluster),
        }
    }

    pub fn sync_step(&self) -> &'static str {
        self.choose(SYNC_STEPS[0], SYNC_STEPS[1])
    }
}

/// On the cluster, in Flux's namespace.
impl Layout {
    pub fn flux_namespace(&self) -> &str {
        self.names.flux_namespace.as_deref().unwrap_or(flux::NAMESPACE)
    }

    /// The root source and Kustomization.
    pub fn root(&self) -> &str {
        match &self.scheme {
            Scheme::Standard { root, .. } => root.as_deref().unwrap_or(FLEET_SOURCE),
            Scheme::Osm { .. } => osm::ROOT,
        }
    }

    /// What `source` fields call the root source.
    pub fn root_source(&self) -> &str {
        match &self.scheme {
            Scheme::Standard { root_source: Some(entry), .. } => entry,
            _ => FLEET_SOURCE,
        }
    }

    /// The Secret with a source's credentials. `flux bootstrap` and OSM give it the source's name.
    pub fn auth_secret(&self, source: &str) -> String {
        match source {
            osm::ROOT => source.to_owned(),
            _ => shorten(format!("{source}-auth")),
        }
    }

    /// Another Secret of a source, such as the one with its CA.
    pub fn source_secret(&self, source: &str, purpose: &str) -> String {
        shorten(format!("{source}-{purpose}"))
    }

    pub fn proxy_secret(&self, source: &str) -> String {
        self.source_secret(source, "proxy")
    }

    pub fn key_secret(&self) -> &str {
        self.names.key_secret.as_deref().unwrap_or(self.choose("fleet-age", osm::KEY_SECRET))
    }

    /// What `source` fields call the sources that the layout itself creates.
    pub fn builtin_source_names(&self) -> &'static [&'static str] {
        self.choose(&[FLEET_SOURCE], &[FLEET_SOURCE, osm::CATALOGS_SOURCE])
    }

    /// The ConfigMap with the cluster's variables.
    pub fn variables(&self) -> &str {
        self.names.variables.as_deref().unwrap_or("fleet-vars")
    }

    /// The Secret with the variables that `apply` reads from the environment.
    pub fn secret_variables(&self) -> String {
        shorten(format!("{}-env", self.variables()))
    }

    /// The source that a `source` field means.
    pub fn source(&self, entry: &str) -> String {
        let is_osm = self.choose(false, true);
        match entry {
            _ if entry == self.root_source() && !is_osm => {
                self.names.root_source.as_deref().unwrap_or(self.root()).to_owned()
            }
            FLEET_SOURCE => osm::FLEET_SOURCE.to_owned(),
            osm::CATALOGS_SOURCE if is_osm => entry.to_owned(),
            _ => shorten(format!("{FLEET_SOURCE}-{entry}")),
        }
    }

    /// The Kustomization for a profile or an entry of `flux.kustomizations`.
    pub fn cluster_kustomization(&self, entry: &str) -> String {
        shorten([self.choose("fleet-", ""), entry].concat())
    }

    /// The source and Kustomization with which a cluster upgrades its own Flux.
    pub fn self_managed_flux(&self) -> &'static str {
        "fleet-flux"
    }

    /// The ConfigMap that keeps a profile's folder from being empty.
    pub fn profile_marker(&self, kind: ProfileKind) -> String {
        [FLEET_SOURCE, kind.name()].join("-")
    }
}

/// Of the Secrets that are only stored, in the package or in the config.
impl Layout {
    /// `secret` is `None` for the cluster's key. kustomize refuses two objects with one name, even
    /// as local config.
    pub fn stored_secret(&self, secret: Option<&Identity>) -> String {
        match secret {
            None => format!("{}-age-key", self.cluster),
            Some(secret) => format!("{}-{}", self.cluster, secret.name),
        }
    }
}
