//! Chooses the cluster to apply, and reads all that is needed of its package.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::build::Task;
use super::options::Options;
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::diagnostic::{Code, Diagnostic, abbreviate, has_error, shell_word};
use crate::krm::path;
use crate::ops::check::Subject;
use crate::ops::context::Context;
use crate::ops::live::{self, record};
use crate::ops::load::{Loader, PlannedPackage};
use crate::ops::selection;
use crate::package::Invocation;
use crate::plan::{Cluster, Payload, PlannedCluster, State};
use crate::workspace::{Checkout, Workspace};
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
    is_rendered: bool,
}

/// The paths are relative to `root`.
pub struct GitPaths {
    pub root: PathBuf,
    pub package: String,
    /// The package, and what the cluster gets from outside it.
    pub all: Vec<String>,
}

impl Job {
    /// Returns `None` if it has added errors to `diagnostics`. The package is not locked afterwards.
    pub fn read(
        options: &Options,
        context: &Context,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<Job>> {
        let workspace = Workspace::open(&options.dir)?;
        let loader = Loader {
            workspace: &workspace,
            invocation: &Invocation::render_in(&options.dir),
            keyring: Some(&context.users_keyring()),
            kustomize: None,
            progress: &context.progress,
        };
        let is_chosen = |cluster: &Cluster| match &options.cluster {
            Some(name) => *name == cluster.name,
            None => !cluster.layout.delivery.has_hub,
        };
        let loaded = loader.load(|mut planned| {
            let names =
                Vec::from_iter(planned.clusters.iter().map(|each| each.cluster().name.clone()));
            let chosen = std::mem::take(&mut planned.clusters)
                .into_iter()
                .filter(|each| is_chosen(each.cluster()));
            (
                names,
                Vec::from_iter(chosen.map(|each| Job::new(each, &planned, workspace.checkout()))),
            )
        })?;
        diagnostics.extend(loaded.diagnostics);
        if has_error(diagnostics) {
            return Ok(None);
        }

        let (names, jobs): (Vec<_>, Vec<_>) = loaded.planned.into_iter().flatten().unzip();
        selection::check(
            options.cluster.as_deref(),
            &Vec::from_iter(names.iter().flatten().map(String::as_str)),
        )?;
        let job = choose(jobs.into_iter().flatten().collect(), options)?;
        Ok(job.map_err(|error| diagnostics.push(error)).ok())
    }

    fn new(each: PlannedCluster, planned: &PlannedPackage<'_>, checkout: Option<&Checkout>) -> Job {
        let git_paths = checkout.map(|checkout| GitPaths::of(&each, planned, checkout));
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

/// The outer error is one of the command line.
fn choose(mut jobs: Vec<Job>, options: &Options) -> Result<Result<Job, Diagnostic>> {
    if jobs.iter().any(|job| !job.cluster.is_absent()) {
        jobs.retain(|job| !job.cluster.is_absent());
    }
    if jobs.len() > 1 {
        let names: Vec<_> = jobs.iter().map(|job| &job.cluster.name).collect();
        bail!(
            "the config has several clusters; choose one of {} with --cluster",
            abbreviate(&names, 10).join(", ")
        );
    }
    let Some(job) = jobs.pop().filter(|job| !job.cluster.layout.delivery.has_hub) else {
        return Ok(Err(Diagnostic::new(
            Code::TWO_OWNERS,
            "a hub applies these steps, and the two would overwrite each other",
            "commit and push them, or set `delivery: direct`",
        )));
    };
    if job.cluster.state != State::Present {
        let cause = format!("{} is suspended or absent", job.cluster.name);
        let error = Diagnostic::new(Code::UNSUPPORTED, cause, "set `state: present`, and render");
        return Ok(Err(job.cluster.locate(error.at("cluster.state"))));
    }
    if !job.is_rendered {
        let dir = shell_word(&options.dir.to_string_lossy());
        let remedy = format!("run `bootstrap-cluster render {dir}`, then commit and push");
        return Ok(Err(Diagnostic::new(Code::NOT_RENDERED, "the package is not rendered", remedy)));
    }
    Ok(Ok(job))
}
