//! `status DIR`: compares what runs with what the package asks for. It changes nothing.

mod asked;
mod direct;
mod hub;
mod look;
mod orphans;
mod own;
mod prerequisites;
mod report;
mod steps;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::asked::Asked;
use super::kustomize::Kustomize;
use super::live::routine::LONGEST_WAIT;
use super::load::Loader;
use super::{Context, Selection};
use crate::diagnostic::{Diagnostic, shell_word};
use crate::package::Invocation;
use crate::tools::{Kubectl, Prompt, Server};
use crate::workspace::Workspace;

pub use self::report::{ClusterStatus, Orphan, PrerequisiteStatus, Report};
pub use super::live::fault::{Fault, Waiting};

const POLL_INTERVAL: Duration = Duration::from_secs(3);

pub struct Options {
    pub dir: PathBuf,
    pub selection: Selection,
    pub server: Server,
}

pub struct Preparation {
    /// `None` if the clusters cannot be planned, and an error if they cannot be asked.
    pub status: Result<Option<Status>>,
    /// What a render of the folder would refuse.
    pub errors: Vec<Diagnostic>,
}

/// The package has been read, and is no longer locked.
pub struct Status {
    selected: Vec<Asked>,
    /// Of all clusters of the folder.
    names: Vec<String>,
    is_narrowed: bool,
    /// What is wrong with the package itself.
    faults: Vec<Fault>,
    /// `None` unless the package is in a clone of the fleet repository.
    checkout: Option<PathBuf>,
    /// For the context on the command line.
    kubectl: Kubectl,
    prompt: Prompt,
}

pub fn prepare(options: &Options, context: &Context) -> Result<Preparation> {
    let workspace = Workspace::open(&options.dir)?;
    let loader = Loader {
        workspace: &workspace,
        invocation: &Invocation::inspect(&options.dir),
        keyring: Some(&context.users_keyring()),
        kustomize: Some(Kustomize::Run),
        progress: &context.progress,
    };
    let loaded = loader.load(|planned| (planned.is_stale(), Asked::all_of(planned)))?;
    let errors = loaded.errors();
    let Some(packages) = loaded.planned else {
        return Ok(Preparation { status: Ok(None), errors });
    };

    let mut faults = Vec::new();
    if errors.is_empty() && packages.iter().any(|(is_stale, _)| *is_stale) {
        let dir = shell_word(&options.dir.to_string_lossy());
        let remedy = format!("run `bootstrap-cluster render {dir}`, then commit and push");
        faults.push(Fault::new("the package is not rendered", remedy).lasting());
    }
    let all = Vec::from_iter(packages.into_iter().flat_map(|(_, clusters)| clusters));
    Ok(Preparation {
        status: Status::new(all, faults, &workspace, options, context).map(Some),
        errors,
    })
}

impl Status {
    fn new(
        mut all: Vec<Asked>,
        faults: Vec<Fault>,
        workspace: &Workspace,
        options: &Options,
        context: &Context,
    ) -> Result<Status> {
        options.selection.check(&Vec::from_iter(all.iter().map(Asked::cluster)))?;
        let names = all.iter().map(|each| each.cluster().name.clone()).collect();
        all.retain(|each| options.selection.has(each.cluster()));
        let checkout = workspace.checkout().filter(|checkout| {
            all.iter().all(|each| checkout.may_be_clone_of(each.cluster().fleet_url.as_deref()))
        });
        Ok(Status {
            checkout: checkout.map(|checkout| checkout.root.clone()),
            selected: all,
            names,
            is_narrowed: options.selection.is_narrowed(),
            faults,
            kubectl: Kubectl::new(&options.server)?,
            prompt: context.prompt,
        })
    }

    /// Looks until all is ready, or the time is up. With no `timeout`, it only lets Flux finish with
    /// a new revision. `on_waiting` gets each look but the last.
    pub fn wait(
        &self,
        timeout: Option<Duration>,
        on_waiting: &mut dyn FnMut(&Result<Report>),
    ) -> Result<Report> {
        let start = Instant::now();
        let is_settled = |report: &Report| {
            report.is_ready()
                || !report.may_get_ready()
                || (timeout.is_none() && !report.is_passing())
        };
        // A first look that fails has the wrong context, and a later one a hub that is restarting.
        let mut report = Ok(self.look()?);
        while start.elapsed() < timeout.unwrap_or(LONGEST_WAIT)
            && !report.as_ref().is_ok_and(is_settled)
        {
            on_waiting(&report);
            thread::sleep(POLL_INTERVAL);
            report = self.look();
        }
        report
    }
}
