//! The hub's objects, read with the same few calls for any number of clusters.

use std::collections::{BTreeSet, HashMap};
use std::time::SystemTime;

use anyhow::Result;

use crate::api::flux::{KUSTOMIZATION_CRD, KustomizationSpec};
use crate::api::meta::Spec;
use crate::api::views::KustomizationView;
use crate::api::{health, version};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::annotation;
use crate::ops::live::origin::{Name, is_in_sync_step};
use crate::ops::live::routine;
use crate::plan::PlannedCluster;
use crate::tools::Kubectl;
use crate::yaml::{Node, Text};

pub struct Hub {
    /// Each CRD's name, with the version of what installed it.
    pub crds: HashMap<String, String>,
    pub objects: Vec<Node>,
    positions: HashMap<(Text, Text, Text), usize>,
    /// The positions of the Kustomizations, by their `path`.
    by_folder: HashMap<String, Vec<usize>>,
}

impl Hub {
    pub fn read(clusters: &[&PlannedCluster], kubectl: &Kubectl) -> Result<Hub> {
        let crds = kubectl.labels(&["crds"], [version::LABEL])?;
        let crds: HashMap<_, _> =
            crds.into_iter().map(|(name, [version])| (name, version)).collect();
        let served = health::CRDS.into_iter().filter(|crd| crds.contains_key(*crd));
        let custom = Vec::from_iter(served).join(",");
        let mut objects = if custom.is_empty() {
            Vec::new()
        } else {
            kubectl.list(&[&custom, "--all-namespaces"])?
        };

        let now = SystemTime::now();
        for object in &mut objects {
            routine::look_past(object, now);
        }

        let namespaces: BTreeSet<&str> =
            clusters.iter().map(|each| &*each.plan.cluster.hub.namespace).collect();
        let scope = match Vec::from_iter(namespaces)[..] {
            [only] => format!("--namespace={only}"),
            _ => "--all-namespaces".to_owned(),
        };
        objects.extend(kubectl.list(&[
            "secrets",
            &scope,
            "--field-selector=type!=helm.sh/release.v1",
        ])?);
        objects.extend(kubectl.list(&["configmaps,serviceaccounts", &scope])?);
        Ok(Hub::new(crds, objects))
    }

    pub fn new(crds: HashMap<String, String>, objects: Vec<Node>) -> Hub {
        let key = |Identity { kind, namespace, name, .. }| (kind, namespace, name);
        let positions = objects.iter().map(Identity::of).map(key).zip(0..).collect();
        let mut by_folder: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, object) in objects
            .iter()
            .enumerate()
            .filter(|(_, object)| object.kind() == KustomizationSpec::KIND)
        {
            by_folder.entry(KustomizationView::of(object).folder()).or_default().push(position);
        }
        Hub { crds, objects, positions, by_folder }
    }

    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Node> {
        self.positions
            .get(&(kind.into(), namespace.into(), name.into()))
            .map(|at| &self.objects[*at])
    }

    /// `None` if it has no Flux.
    pub fn flux_version(&self) -> Option<&str> {
        self.crds.get(KUSTOMIZATION_CRD).map(String::as_str)
    }

    /// The Kustomizations whose folder is, or contains, one of `paths`.
    pub fn kustomizations_for(&self, paths: &[&str]) -> impl Iterator<Item = &Node> + use<'_> {
        let mut positions: BTreeSet<usize> = BTreeSet::new();
        for inner in paths.iter().map(|inner| path::join("", inner)) {
            let folders = path::ancestors(&inner).chain([&*inner]);
            positions.extend(folders.filter_map(|folder| self.by_folder.get(folder)).flatten());
        }
        positions.into_iter().map(|position| &self.objects[position])
    }

    /// The cluster that this server is, if a hub or `apply` has given it a root.
    pub fn own_name(&self) -> Option<&str> {
        self.objects.iter().find(|object| is_in_sync_step(object))?.annotation(annotation::CLUSTER)
    }

    /// The Kustomization that has applied an object.
    pub fn parent_of(&self, object: &Node) -> Option<&Node> {
        let parent = Name::of_parent(object)?;
        self.get(KustomizationSpec::KIND, parent.namespace, parent.name)
    }

    /// The source of a Kustomization.
    pub fn source_of(&self, kustomization: &KustomizationView<'_>) -> Option<&Node> {
        let source = kustomization.source;
        self.get(source.kind, source.namespace, source.name)
    }
}
