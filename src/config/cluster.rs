//! One cluster with all its defaults filled in: what sections plan from.

use std::sync::Arc;

use super::discover::Convention;
use super::document::Place;
use super::types::{ClusterSpec, Key, KeyMode, Osm, SourceRef, Spec, State};
use crate::krm::{Finding, path};
use crate::model::{Part, Secret, flux};
use crate::yaml::{Node, map};

const LAST_KEY_GENERATION: u32 = 100;

pub enum Kubeconfig {
    Secret { name: String, key: String },
    ConfigMap(String),
}

pub struct Cluster {
    pub name: String,
    /// On the hub.
    pub namespace: String,
    pub kubeconfig: Kubeconfig,
    pub part: Part,
    /// Its own fields.
    pub spec: ClusterSpec,
    /// The hub, the fleet and the sections, with its overrides.
    pub config: Arc<Spec>,
    /// The Secrets under `spec.sealed`.
    pub inline_secrets: Arc<[Node]>,
    pub(super) package_name: Arc<str>,
    pub(super) place: Place,
}

impl Cluster {
    pub fn locate(&self, finding: Finding) -> Finding {
        self.place.locate(finding)
    }

    pub fn is_absent(&self) -> bool {
        self.spec.state == State::Absent
    }

    pub fn is_suspended(&self) -> bool {
        self.spec.state == State::Suspended
    }

    pub fn key(&self) -> &Key {
        self.spec.key.as_ref().unwrap_or(&Key::Text(KeyMode::Generate))
    }

    pub fn key_generation(&self) -> u32 {
        self.spec.key_generation.unwrap_or(1).clamp(1, LAST_KEY_GENERATION)
    }

    /// The Secrets of `spec.secrets`.
    pub fn extra_secrets(&self, findings: &mut Vec<Finding>) -> Vec<Secret> {
        let entries = self.config.secrets.iter().enumerate();
        entries.map(|(position, entry)| entry.secret(position, findings)).collect()
    }

    /// Fills in `{cluster}` and `{package}`.
    pub fn expand(&self, text: &str) -> String {
        if !text.contains('{') {
            return text.to_owned();
        }
        text.replace("{cluster}", &self.name).replace("{package}", &self.package_name)
    }

    /// A folder of the package, from the root of the fleet repository.
    pub fn in_repository(&self, folder: &str) -> String {
        path::join(&self.expand(&self.config.fleet.path), folder)
    }

    /// The folder of the cluster part.
    pub fn own_folder(&self) -> String {
        format!("clusters/{}", self.name)
    }

    pub fn sops_config_file(&self) -> String {
        format!("profiles/{}/.sops.yaml", self.name)
    }

    /// The metadata of one of its objects on the hub.
    pub fn hub_metadata(&self, name: &str) -> Node {
        map! {"name" => name, "namespace" => &self.namespace, "labels" => Node::pairs(&self.spec.labels)}
    }

    /// How a Kustomization or a HelmRelease on the hub reaches the cluster.
    pub fn kubeconfig_ref(&self) -> Node {
        match &self.kubeconfig {
            Kubeconfig::Secret { name, key } => {
                map! {"secretRef" => map! {"name" => name, "key" => key}}
            }
            Kubeconfig::ConfigMap(name) => map! {"configMapRef" => flux::named(name)},
        }
    }
}

impl From<&SourceRef> for Node {
    fn from(source: &SourceRef) -> Node {
        map! {"kind" => Node::of(&source.kind), "name" => &source.name, "namespace" => &source.namespace}
    }
}

impl Spec {
    pub(super) fn osm(&self) -> Option<&Osm> {
        self.flux.as_ref()?.osm.as_ref()
    }
}

/// The namespace and the kubeconfig of a cluster on the hub.
pub(super) fn hub_access(
    name: &str,
    spec: &ClusterSpec,
    osm: Option<&Osm>,
    discovered: Option<&Convention>,
) -> (String, Kubeconfig) {
    let convention = discovered.cloned().unwrap_or_else(|| match osm {
        Some(_) => Convention {
            namespace: Osm::NAMESPACE.to_owned(),
            secret: format!("kubeconfig-{name}"),
            key: "kubeconfig",
        },
        None => Convention {
            namespace: flux::NAMESPACE.to_owned(),
            secret: format!("{name}-kubeconfig"),
            key: "value",
        },
    });
    let namespace =
        osm.and_then(|osm| osm.bootstrap_namespace.as_deref()).or(spec.namespace.as_deref());
    let secret = spec.kubeconfig_secret.clone().unwrap_or_default();
    let kubeconfig = match &spec.kubeconfig_config_map {
        Some(config_map) => Kubeconfig::ConfigMap(config_map.name.to_string()),
        None => Kubeconfig::Secret {
            name: secret.name.map_or(convention.secret, |name| name.to_string()),
            key: secret.key.as_deref().unwrap_or(convention.key).to_owned(),
        },
    };
    (namespace.map_or(convention.namespace, str::to_owned), kubeconfig)
}

/// Fields that are each valid, but not together.
pub(super) fn contradictions(cluster: &Cluster) -> impl Iterator<Item = Finding> {
    let spec = &cluster.spec;
    let config = &cluster.config;
    let generates_key = matches!(cluster.key(), Key::Text(KeyMode::Generate));
    let checks = [
        (
            spec.name.is_some() && spec.name_from.is_some(),
            "cluster.nameFrom",
            "`name` is given as well",
            "keep one of them",
        ),
        (
            spec.kubeconfig_secret.is_some() && spec.kubeconfig_config_map.is_some(),
            "cluster.kubeconfigConfigMap",
            "`kubeconfigSecret` is given as well",
            "keep one of them",
        ),
        (
            spec.key_generation.is_some_and(|given| given != cluster.key_generation()),
            "cluster.keyGeneration",
            "this is out of range",
            "use a number from 1 to 100",
        ),
        (
            cluster.key_generation() > 1 && !generates_key,
            "cluster.keyGeneration",
            "only a generated key has generations",
            "remove it, and change the key at its source",
        ),
        (
            spec.namespace.as_deref().is_some_and(|given| given != cluster.namespace),
            "cluster.namespace",
            "`flux.osm.bootstrapNamespace` names another namespace",
            "keep one of them",
        ),
        (
            config.aks.is_some() && config.flux.is_some(),
            "aks",
            "`aks` and `flux` both install Flux",
            "keep one of them",
        ),
        (
            config.fleet.path.contains("{package}") && cluster.package_name.is_empty(),
            "fleet.path",
            "no Kptfile or package context gives a usable name for `{package}`",
            "run `kpt pkg init`, or write the path out",
        ),
    ];
    let failed = checks.into_iter().filter(|(fails, ..)| *fails);
    failed.map(|(_, field, cause, remedy)| Finding::error(field, cause, remedy))
}
