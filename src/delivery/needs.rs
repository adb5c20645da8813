//! Which prerequisites a cluster's stored objects needed already.

use super::copy;
use crate::api::flux::{Feature, KubeConfigReference, KustomizationSpec, SecretKeyReference};
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::source::OciRepositorySpec;
use crate::api::views::{HelmReleaseView, KustomizationView, SourceView};
use crate::api::{carrier, sops};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::{ItemId, Role, annotation};
use crate::package::Package;
use crate::plan::{Cluster, Prerequisite, is_post_quantum};
use crate::yaml::Node;

/// What the last render generated for one cluster.
pub struct StoredNeeds {
    /// With the objects that steps carry.
    objects: Vec<Node>,
    has_sealed_hub_part: bool,
}

impl StoredNeeds {
    pub fn of(cluster: &Cluster, package: &Package<'_>) -> StoredNeeds {
        let hub_file = cluster.layout.hub_file();
        let mut needs = StoredNeeds { objects: Vec::new(), has_sealed_hub_part: false };
        for (_, item) in package.generated_for(&cluster.name) {
            needs.has_sealed_hub_part |=
                item.marks.is_sealed && path::folder(&item.path) == path::folder(&hub_file);
            let object = item.object();
            needs.objects.extend(carrier::unpack(&object));
            needs.objects.push(object);
        }
        needs
    }

    pub fn include(&self, prerequisite: &Prerequisite) -> bool {
        match prerequisite {
            Prerequisite::Flux(feature) => {
                self.objects.iter().any(|object| feature_of(object) >= Some(*feature))
            }
            Prerequisite::KubeconfigSecret { namespace, name, key, .. } => {
                let secret_ref = SecretKeyReference { name: name.clone(), key: key.clone() };
                self.reaches(namespace, KubeConfigReference::Secret { secret_ref })
            }
            Prerequisite::KubeconfigConfigMap { namespace, name, .. } => self.reaches(
                namespace,
                KubeConfigReference::ConfigMap { config_map_ref: name.as_str().into() },
            ),
            Prerequisite::HubKey { namespace, name } => {
                self.steps_in(namespace).any(|step| step.decryption_secret == Some(name))
            }
            Prerequisite::CopiedSecret { namespace, name, keys, .. } => {
                self.steps_in(namespace).next().is_some()
                    && keys.iter().all(|key| self.reads(name, key))
            }
            Prerequisite::PullSecret { namespace, name } => self
                .in_namespace(namespace)
                .any(|object| SourceView::of(object).secret == Some(name)),
            Prerequisite::ServiceAccount { namespace, name, .. } => {
                self.steps_in(namespace).any(|step| step.service_account == Some(name))
            }
            Prerequisite::Provisioner { namespace, name, .. } => {
                let mut dependencies = self.kustomizations().flat_map(|each| each.depends_on);
                dependencies.any(|each| each.namespace == namespace && each.name == name)
            }
            Prerequisite::Operator(operator) => {
                let (_, group) = operator.crd.split_once('.').unwrap_or_default();
                self.objects.iter().any(|object| Identity::of(object).group == group)
            }
            Prerequisite::ManagedCluster { name, .. } => {
                self.objects.iter().any(|object| object["spec"]["owner"]["name"].text() == name)
            }
            Prerequisite::RootFolder(folder) => self
                .kustomizations()
                .any(|each| each.path == folder.path && each.source.name == folder.source.name),
            Prerequisite::Source(source) => {
                self.kustomizations().any(|each| each.source.equals(source, each.source.namespace))
            }
            Prerequisite::PackageSync { namespace, source, path, decryption, .. } => {
                let package = path::join("", path);
                let syncs_package = |step: KustomizationView<'_>| {
                    step.source.equals(source, namespace)
                        && path::below(&step.folder(), &package).is_some()
                };
                self.steps_in(namespace).any(syncs_package)
                    && (decryption.is_none() || self.has_sealed_hub_part)
            }
        }
    }

    fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = &Node> {
        self.objects.iter().filter(move |object| object.namespace() == namespace)
    }

    fn kustomizations(&self) -> impl Iterator<Item = KustomizationView<'_>> {
        let objects = self
            .objects
            .iter()
            .filter(|object| KustomizationSpec::describes(&Identity::of(object)));
        objects.map(KustomizationView::of)
    }

    fn steps_in(&self, namespace: &str) -> impl Iterator<Item = KustomizationView<'_>> {
        self.in_namespace(namespace).filter(|object| is_step(object)).map(KustomizationView::of)
    }

    fn reaches(&self, namespace: &str, kubeconfig: KubeConfigReference) -> bool {
        self.in_namespace(namespace)
            .filter_map(KubeConfigReference::of)
            .any(|each| each == kubeconfig)
    }

    /// Whether a step copies this key of a hub Secret, or a chart takes values from it.
    fn reads(&self, secret: &str, key: &str) -> bool {
        self.objects.iter().any(|object| {
            copy::copies(object, secret, key)
                || HelmReleaseView::of(object).values_secrets.contains(&(secret, key))
        })
    }
}

fn is_step(object: &Node) -> bool {
    object
        .annotation(annotation::ID)
        .is_some_and(|id| matches!(ItemId::stored(id).role(), Role::StepKustomization { .. }))
}

/// The newest feature that the object needs of the hub's Flux.
fn feature_of(object: &Node) -> Option<Feature> {
    let recipients = sops::recipients(object);
    if !recipients.is_empty() && recipients.into_iter().all(is_post_quantum) {
        return Some(Feature::POST_QUANTUM_KEY);
    }
    if HelmReleaseSpec::describes(&Identity::of(object)) {
        return Some(Feature::HELM_RETRY);
    }
    if !is_step(object) {
        return None;
    }
    let step = KustomizationView::of(object);
    let mut newest = Feature::DELETION_POLICY;
    for (is_used, feature) in [
        (step.source.kind == OciRepositorySpec::KIND, Feature::OCI_REPOSITORY),
        (
            matches!(step.kube_config, Some(KubeConfigReference::ConfigMap { .. })),
            Feature::WORKLOAD_IDENTITY,
        ),
        (step.decrypts && step.decryption_secret.is_none(), Feature::CONTROLLER_KEY),
    ] {
        if is_used {
            newest = newest.max(feature);
        }
    }
    Some(newest)
}
