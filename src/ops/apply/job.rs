//! All that `apply` needs of the package for one cluster.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::build::Task;
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::krm::path;
use crate::ops::check::Subject;
use crate::ops::live::profiles::Profiles;
use crate::ops::live::wanted::Readings;
use crate::ops::live::{self, record};
use crate::ops::load::PlannedPackage;
use crate::plan::{Cluster, Payload, PlannedCluster};
use crate::workspace::Checkout;
use crate::yaml::Node;

pub struct Job {
    pub cluster: Cluster,
    pub owner: String,
    pub tasks: Vec<Task>,
    implied_objects: Vec<Node>,
    /// `None` if the package is in no checkout.
    pub git_paths: Option<GitPaths>,
    /// For `check`.
    pub subject: Subject,
    pub profiles: Profiles,
    pub is_rendered: bool,
}

/// The paths are relative to `root`.
pub struct GitPaths {
    pub root: PathBuf,
    pub package: String,
    /// The package, and what the cluster gets from outside it.
    pub all: Vec<String>,
}

impl Job {
    pub fn new(
        each: PlannedCluster,
        planned: &PlannedPackage<'_>,
        readings: &mut Readings<'_>,
    ) -> Job {
        let profiles = Profiles::of(&each, readings);
        let git_paths = planned.checkout.map(|checkout| GitPaths::of(&each, planned, checkout));
        let subject = Subject::of_cluster(&each, planned);
        let tasks = each.plan.steps.iter().map(|step| Task::new(step, &each, planned)).collect();
        let cluster = each.plan.cluster;
        let public_keys = cluster.public_keys(planned.package, each.pending.has_generated_key);
        Job {
            owner: record::owner(&cluster, &public_keys),
            cluster,
            tasks,
            implied_objects: each.plan.implied_objects,
            git_paths,
            subject,
            profiles,
            is_rendered: planned.is_rendered,
        }
    }

    /// All that the cluster has once the steps are done, apart from releases.
    pub fn objects(&self) -> impl Iterator<Item = &Node> {
        self.tasks.iter().flat_map(|task| &task.objects).chain(&self.implied_objects)
    }

    /// Whether `apply` leaves the object alone if it exists. A hub only creates the cluster's key,
    /// since it cannot compare two. `apply` can, and so delivers a rotation.
    pub fn only_creates(&self, object: &Node) -> bool {
        has_marker(object, CREATE_ONLY) && !live::key::is_cluster_key(object, &self.cluster)
    }
}

impl GitPaths {
    fn of(each: &PlannedCluster, planned: &PlannedPackage<'_>, checkout: &Checkout) -> GitPaths {
        let mut folders = BTreeSet::new();
        folders.extend(each.pending.synced_folders.iter().map(|folder| &folder.path));
        for step in &each.plan.steps {
            if let Payload::Folder(folder) = &step.payload {
                folders.insert(&folder.path);
            }
        }
        let mut outside = each.plan.input_files.clone();
        for folder in folders {
            // A kustomization may reach files that are in neither the package nor its own folder.
            let build = planned.package.build(folder);
            let missing = build.missing.into_iter().map(|(file, _)| file);
            let files = build.files.into_iter().chain(missing);
            outside.extend(files.filter(|file| path::below(file, folder).is_none()));
            outside.insert(folder.clone());
        }
        outside.retain(|file| path::is_outside(file));

        let package = checkout.path_of(planned.folder);
        let mut all = vec![package.clone()];
        all.extend(outside.iter().map(|file| path::join(&package, file)));
        all.retain(|file| !path::is_outside(file));
        GitPaths { root: checkout.root.clone(), package, all }
    }
}
