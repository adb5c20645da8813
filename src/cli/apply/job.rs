//! Chooses the cluster to apply, and reads all that is needed of its package.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::build::Task;
use super::options::Options;
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::cli::console::Console;
use crate::cli::folder::{Checkout, Workspace};
use crate::cli::planned::{self, PlannedPackage};
use crate::cli::{claim, live, packages};
use crate::diagnostic::{Code, Diagnostic, abbreviate, has_error, shell_word};
use crate::krm::path;
use crate::package::Invocation;
use crate::pipeline::PlannedCluster;
use crate::plan::{Cluster, Payload, State};
use crate::yaml::Node;

const NOT_RENDERED: Code = Code::error("not-rendered");

pub struct Job {
    pub cluster: Cluster,
    pub owner: String,
    pub tasks: Vec<Task>,
    /// `None` if the package is in no checkout.
    pub git_paths: Option<GitPaths>,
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
    /// Returns `None` if it has reported errors. The package is not locked afterwards.
    pub fn read(options: &Options, console: &mut Console<'_>) -> Result<Option<Job>> {
        let workspace = Workspace::open(&options.dir)?;
        let mut diagnostics = Vec::new();
        let rendered = packages::render_all(
            &workspace,
            &Invocation::render_in(&options.dir),
            &console.users_keyring(),
            &console.progress(),
            console.discard(),
            &mut diagnostics,
        )?;
        console.report(&diagnostics);
        if has_error(&diagnostics) {
            return Ok(None);
        }

        let mut names = Vec::new();
        let mut jobs = Vec::new();
        planned::each_package(&workspace, console, |mut planned| {
            let is_rendered =
                rendered.iter().all(|each| each.path != planned.path || each.edits.is_empty());
            for each in std::mem::take(&mut planned.clusters) {
                let cluster = &each.plan.cluster;
                names.push(cluster.name.clone());
                let is_chosen = match &options.cluster {
                    Some(name) => *name == cluster.name,
                    None => !cluster.layout.delivery.has_hub,
                };
                if is_chosen {
                    jobs.push(Job::new(each, &planned, workspace.checkout(), is_rendered));
                }
            }
        })?;
        planned::check_selection(options.cluster.as_deref(), &names)?;

        match choose(jobs, options)? {
            Ok(job) => Ok(Some(job)),
            Err(error) => {
                console.report(&[error]);
                Ok(None)
            }
        }
    }

    fn new(
        each: PlannedCluster,
        planned: &PlannedPackage<'_>,
        checkout: Option<&Checkout>,
        is_rendered: bool,
    ) -> Job {
        let git_paths = checkout.map(|checkout| GitPaths::of(&each, planned, checkout));
        let cluster = each.plan.cluster;
        let public_keys = cluster.public_keys(planned.package, each.pending.has_generated_key);
        let mut tasks = Vec::new();
        for step in each.plan.steps {
            tasks.push(Task::new(step, &cluster, planned.package, planned.folder));
        }
        Job { owner: claim::owner(&cluster, &public_keys), cluster, tasks, git_paths, is_rendered }
    }

    pub fn objects(&self) -> impl Iterator<Item = &Node> {
        self.tasks.iter().flat_map(|task| &task.objects)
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
        let mut outside = BTreeSet::new();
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
        return Ok(Err(Diagnostic::new(NOT_RENDERED, "the package is not rendered", remedy)));
    }
    Ok(Ok(job))
}
