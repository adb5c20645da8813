//! Each sync of a cluster, with the user's manifests that it applies.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::workloads::{Folders, Workloads};
use crate::api::kustomization_file;
use crate::api::views::KustomizationView;
use crate::krm::{Identity, ObjectExt};
use crate::layout::FLEET_SOURCE;
use crate::plan::{Cluster, Repository, Sync};

pub struct SyncState {
    pub sync: Sync,
    /// Whether its file is missing, or is left out of the root's build.
    pub is_hidden: bool,
    /// `None` if the folder cannot be seen.
    pub workloads: Option<Arc<Workloads>>,
}

impl SyncState {
    /// Its objects, as they are named on the cluster.
    pub fn objects(&self, cluster: &Cluster) -> IndexSet<Identity> {
        let fill = |text: &str| {
            if !self.sync.substitutes || !text.contains("${") {
                return text.to_owned();
            }
            cluster.variables.0.iter().fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("${{{name}}}"), &value.text)
            })
        };
        let on_cluster = |object: &Identity| {
            let filled = Identity {
                namespace: fill(&object.namespace).into(),
                name: fill(&object.name).into(),
                ..object.clone()
            };
            kustomization_file::in_namespace(filled, &self.sync.namespace)
        };
        self.workloads.iter().flat_map(|workloads| &workloads.objects).map(on_cluster).collect()
    }
}

pub struct Finder<'f> {
    pub cluster: &'f Cluster,
    pub folders: &'f Folders<'f>,
}

impl Finder<'_> {
    /// By id, the generated syncs and the user's own.
    pub fn find(&self, generated: &[Sync]) -> IndexMap<String, SyncState> {
        let root = self.folders.package.build(&self.cluster.layout.cluster_folder());
        let mut states = IndexMap::new();
        for sync in generated {
            let is_hidden = sync.file.as_ref().is_some_and(|file| {
                !root.files.contains(file) || self.folders.package.disk.is_source_ignored(file)
            });
            states.insert(sync.id.clone(), SyncState { is_hidden, ..self.state_of(sync.clone()) });
        }
        self.add_users_own(&mut states);
        states
    }

    /// Follows the Flux Kustomizations among the user's manifests, to any depth.
    fn add_users_own(&self, states: &mut IndexMap<String, SyncState>) {
        let fleet = self.cluster.layout.source(FLEET_SOURCE);
        let mut position = 0;
        while let Some((_, state)) = states.get_index(position) {
            for object in
                state.workloads.clone().iter().flat_map(|workloads| &workloads.kustomizations)
            {
                let source = KustomizationView::of(object).source.name.to_owned();
                let repository =
                    Repository { is_fleet: source == fleet, source, ..Repository::default() };
                let sync = Sync::of_kustomization(object, repository);
                // A root's folder may contain the root itself.
                if object.name() != self.cluster.layout.root() {
                    states.entry(sync.id.clone()).or_insert_with(|| self.state_of(sync));
                }
            }
            position += 1;
        }
    }

    fn state_of(&self, sync: Sync) -> SyncState {
        let mut workloads = None;
        if sync.repository.is_fleet {
            workloads = self
                .folders
                .workloads_of(self.cluster.layout.in_package(&format!("/{}", sync.path)));
        }
        // A package that may be in another repository says nothing about a folder that it lacks.
        if !self.cluster.is_in_fleet_repository(self.folders.package) {
            workloads = workloads.filter(|found| !found.files.is_empty());
        }
        SyncState { sync, is_hidden: false, workloads }
    }
}
