//! A cluster and its hub, with every default filled in.

use std::sync::Arc;

use super::embedded::EmbeddedSecrets;
use super::output_patch::OutputPatches;
use super::variables::Variables;
use crate::api::flux::{Decryption, Dependency, KubeConfigReference, SourceReference};
use crate::api::meta::{ObjectMeta, StringMap};
use crate::diagnostic::{Diagnostic, Locate};
use crate::layout::{ItemId, Layout, Part};
use crate::package::{self, Package};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Present,
    Suspended,
    Absent,
}

pub struct Cluster {
    pub name: String,
    /// The name of its package, if that is a clone.
    pub package: Option<String>,
    /// In the order in which they apply.
    pub groups: Vec<String>,
    /// Its context in the user's kubeconfig.
    pub context: Option<String>,
    pub variables: Arc<Variables>,
    pub output_patches: Arc<OutputPatches>,
    pub state: State,
    pub part: Part,
    pub layout: Layout,
    /// The URL of the fleet repository.
    pub fleet_url: Option<String>,
    pub hub: Hub,
    /// The public key of a cluster key that the user provides.
    pub provided_key: Option<String>,
    pub embedded: Arc<EmbeddedSecrets>,
    pub location: Arc<dyn Locate>,
}

/// The hub as one cluster uses it.
pub struct Hub {
    /// The namespace of the cluster's steps, its kubeconfig and every Secret that the steps read.
    pub namespace: String,
    /// For the cluster's objects on the hub.
    pub labels: StringMap,
    pub kubeconfig: KubeConfigReference,
    /// Whether the controller that provisions the cluster writes its kubeconfig.
    pub is_kubeconfig_provisioned: bool,
    /// The Kustomizations that provision the cluster.
    pub provisioners: Vec<Dependency>,
    /// The fleet repository.
    pub source: SourceReference,
    pub service_account: Option<String>,
    pub decryption: Decryption,
    /// The hub's age public keys, without duplicates.
    pub recipients: Vec<String>,
    /// The file of another package that some of them come from.
    pub key_file: Option<String>,
    /// Patterns for the user's files that it applies too. `None` if the config does not say.
    pub resources: Option<Vec<String>>,
}

impl Cluster {
    pub fn is_absent(&self) -> bool {
        self.state == State::Absent
    }

    pub fn is_suspended(&self) -> bool {
        self.state == State::Suspended
    }

    /// Whether the hub syncs the package through a generated `kustomization.yaml`. A clone with inline
    /// steps gets one only on request, since Config Sync fails on it.
    pub fn needs_listing(&self) -> bool {
        let delivery = self.layout.delivery;
        delivery.has_listing
            || (delivery.is_applied_whole && self.package.is_some() && self.hub.resources.is_some())
    }

    /// Whether that `kustomization.yaml` decides which of the user's files the hub gets.
    pub fn hub_syncs_package(&self) -> bool {
        self.layout.hub_syncs_package()
            || (self.layout.delivery.is_applied_whole && self.needs_listing())
    }

    /// Whether the run can see the folders of the fleet repository. Without generated folders, a
    /// package may be anywhere.
    pub fn is_in_fleet_repository(&self, package: &Package<'_>) -> bool {
        self.layout.delivery.has_cluster_folder
            || package.disk.is_at(self.fleet_url.as_deref(), &self.layout.in_repository(""))
    }

    /// The name under which the package has known this running cluster until now, if it is renamed.
    pub fn predecessor<'p>(&self, package: &'p Package<'_>) -> Option<&'p str> {
        if self.is_absent() || !self.layout.delivery.has_hub {
            return None;
        }
        package.predecessor_of(&self.name, &self.hub.namespace, &self.hub.kubeconfig)
    }

    /// The Secret that `seal` names, as it is stored. Sealing reports one that is missing.
    pub fn find_secret_source(&self, name: &str, package: &Package<'_>) -> Option<Node> {
        let in_package = || package.find_input("Secret", name).ok().map(|(_, item)| item.object());
        self.embedded.sources.get(name).cloned().or_else(in_package)
    }

    /// The public keys of the key that it has, oldest first.
    pub fn public_keys(&self, package: &Package<'_>, has_generated_key: bool) -> Vec<String> {
        if has_generated_key {
            if let Some(stored) = package.generated_key_of(&self.name) {
                return stored.public_keys().to_vec();
            }
            if let Some(embedded) = self.embedded.generated_for(&self.name, &ItemId::KEY) {
                return package::public_keys(embedded);
            }
        }
        Vec::from_iter(self.provided_key.clone())
    }

    /// Planning names fields as if the config had one cluster. This finds the real field.
    pub fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.cluster = Some(self.name.clone());
        self.location.locate(diagnostic)
    }

    pub fn locate_all(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.into_iter().map(|diagnostic| self.locate(diagnostic)).collect()
    }
}

impl Hub {
    pub fn metadata(&self, name: &str) -> ObjectMeta {
        ObjectMeta { labels: self.labels.clone(), ..ObjectMeta::new(name, &self.namespace) }
    }

    pub fn recipients(&self) -> Vec<&str> {
        self.recipients.iter().map(String::as_str).collect()
    }
}

#[cfg(test)]
impl Cluster {
    /// A cluster named `edge` with the defaults of a config.
    pub fn example() -> Cluster {
        use crate::api::flux::SecretKeyReference;
        use crate::api::source::GitRepositorySpec;

        struct InPlace;
        impl Locate for InPlace {
            fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
                diagnostic
            }
        }
        let secret_ref = SecretKeyReference { name: "edge-kubeconfig".into(), key: "value".into() };
        Cluster {
            name: "edge".into(),
            package: None,
            groups: Vec::new(),
            context: None,
            variables: Arc::default(),
            output_patches: Arc::default(),
            state: State::Present,
            part: Part::All,
            layout: Layout::standard("edge"),
            fleet_url: None,
            hub: Hub {
                namespace: "flux-system".into(),
                labels: StringMap::new(),
                kubeconfig: KubeConfigReference::Secret { secret_ref },
                is_kubeconfig_provisioned: false,
                provisioners: Vec::new(),
                source: SourceReference::local::<GitRepositorySpec>("flux-system"),
                service_account: None,
                decryption: Decryption::sops(Some("sops-age")),
                recipients: Vec::new(),
                key_file: None,
                resources: None,
            },
            provided_key: None,
            embedded: Arc::default(),
            location: Arc::new(InPlace),
        }
    }
}
