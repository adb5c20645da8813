//! Chooses the clusters to apply, and the context of each.

use std::mem;

use anyhow::{Result, bail};

use super::job::Job;
use super::options::Options;
use crate::diagnostic::{Code, Diagnostic, abbreviate, has_error, shell_word};
use crate::ops::Context;
use crate::ops::live::wanted::Readings;
use crate::ops::load::{Loader, PlannedPackage};
use crate::package::Invocation;
use crate::plan::{Cluster, State};
use crate::tools::Server;
use crate::workspace::Workspace;

/// `apply` has no kubeconfig context for a cluster.
const MISSING_CONTEXT: Code = Code::error("missing-context");

/// A cluster of the package, and the server that it is.
pub struct Target {
    pub(super) job: Job,
    pub(super) server: Server,
}

impl Target {
    pub fn name(&self) -> &str {
        &self.job.cluster.name
    }
}

/// There are none if it has added errors to `diagnostics`. The package is not locked afterwards.
pub fn choose(
    options: &Options,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Target>> {
    let workspace = Workspace::open(&options.dir)?;
    let loader = Loader {
        workspace: &workspace,
        invocation: &Invocation::render_in(&options.dir),
        keyring: Some(&context.users_keyring()),
        kustomize: None,
        progress: &context.progress,
    };
    let loaded = loader.load(|planned| split(planned, options))?;
    diagnostics.extend(loaded.diagnostics);
    if has_error(diagnostics) {
        return Ok(Vec::new());
    }
    let (jobs, others): (Vec<_>, Vec<_>) = loaded.planned.into_iter().flatten().unzip();
    let mut jobs = Vec::from_iter(jobs.into_iter().flatten());
    options.selection.check(&Vec::from_iter(
        jobs.iter().map(|job| &job.cluster).chain(others.iter().flatten()),
    ))?;

    let is_wanted = |job: &Job| {
        if options.is_for_all {
            job.cluster.state == State::Present
        } else {
            !job.cluster.is_absent()
        }
    };
    if jobs.iter().any(is_wanted) {
        jobs.retain(is_wanted);
    }
    if jobs.len() > 1 && !options.is_for_all {
        let names: Vec<_> = jobs.iter().map(|job| &job.cluster.name).collect();
        bail!(
            "the config has several clusters; choose one of {} with --cluster, or use --all",
            abbreviate(&names, 10).join(", ")
        );
    }
    diagnostics.extend(refusal(&jobs, options));
    let mut targets = Vec::new();
    let mut unknown = Vec::new();
    for job in jobs {
        match server_of(&job.cluster, options) {
            Some(server) => targets.push(Target { job, server }),
            None => unknown.push(job.cluster.name),
        }
    }
    if !unknown.is_empty() {
        let cause =
            format!("no kubeconfig context is known for {}", abbreviate(&unknown, 5).join(", "));
        let remedy = if options.is_for_all {
            "set `cluster.context`, as in `context: \"admin@{cluster}\"` in a group"
        } else {
            "give --context or --kubeconfig, or set `cluster.context`"
        };
        diagnostics.push(Diagnostic::new(MISSING_CONTEXT, cause, remedy));
    }
    Ok(if has_error(diagnostics) { Vec::new() } else { targets })
}

/// A job for each selected cluster that has no hub, and the other clusters.
fn split(mut planned: PlannedPackage<'_>, options: &Options) -> (Vec<Job>, Vec<Cluster>) {
    let mut readings = Readings::new(planned.package);
    let mut jobs = Vec::new();
    let mut others = Vec::new();
    for each in mem::take(&mut planned.clusters) {
        if options.selection.has(each.cluster()) && !each.cluster().layout.delivery.has_hub {
            jobs.push(Job::new(each, &planned, &mut readings));
        } else {
            others.push(each.plan.cluster);
        }
    }
    (jobs, others)
}

fn refusal(jobs: &[Job], options: &Options) -> Option<Diagnostic> {
    if jobs.is_empty() {
        let cause = "a hub applies these steps, and the two would overwrite each other";
        return Some(Diagnostic::new(
            Code::TWO_OWNERS,
            cause,
            "commit and push them, or set `delivery: direct`",
        ));
    }
    if let Some(Job { cluster, .. }) = jobs.iter().find(|job| job.cluster.state != State::Present) {
        let cause = format!("{} is suspended or absent", cluster.name);
        let error = Diagnostic::new(Code::UNSUPPORTED, cause, "set `state: present`, and render");
        return Some(cluster.locate(error.at("cluster.state")));
    }
    if jobs.iter().all(|job| job.is_rendered) {
        return None;
    }
    let dir = shell_word(&options.dir.to_string_lossy());
    let remedy = format!("run `bootstrap-cluster render {dir}`, then commit and push");
    Some(Diagnostic::new(Code::NOT_RENDERED, "the package is not rendered", remedy))
}

/// The current context is too easy to get wrong, so it is used only with a kubeconfig that the user names.
fn server_of(cluster: &Cluster, options: &Options) -> Option<Server> {
    let given = &options.server;
    match &cluster.context {
        _ if given.context.is_some() => Some(given.clone()),
        Some(context) => Some(given.with_context(context)),
        None => (given.kubeconfig.is_some() && !options.is_for_all).then(|| given.clone()),
    }
}
