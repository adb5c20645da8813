//! `status DIR`: what each cluster waits for. It changes nothing.

mod direct;
mod hub;
mod orphans;
mod prerequisites;
mod report;
mod routine;
mod steps;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use self::direct::Expected;
use self::hub::Hub;
pub use self::report::{ClusterStatus, Fault, Orphan, PrerequisiteStatus, Report, Waiting};
use super::context::Context;
use super::kustomize::Kustomize;
use super::live::record::ApplyRecord;
use super::load::Loader;
use super::selection;
use crate::diagnostic::Diagnostic;
use crate::package::Invocation;
use crate::plan::PlannedCluster;
use crate::tools::{Kubectl, Server};
use crate::workspace::Workspace;

pub struct Options {
    pub dir: PathBuf,
    pub cluster: Option<String>,
    pub server: Server,
}

pub struct Outcome {
    /// `None` if the clusters cannot be planned, and an error if they cannot be asked.
    pub report: Result<Option<Report>>,
    /// What a render of the folder would refuse.
    pub errors: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Outcome> {
    let loader = Loader {
        workspace: &Workspace::open(&options.dir)?,
        invocation: &Invocation::inspect(&options.dir),
        keyring: Some(&context.users_keyring()),
        kustomize: Some(Kustomize::Run),
        progress: &context.progress,
    };
    let loaded = loader.load(|planned| {
        let with_steps = |each: PlannedCluster| (direct::expected(&each, planned.package), each);
        Vec::from_iter(planned.clusters.into_iter().map(with_steps))
    })?;
    let errors = loaded.errors();
    let clusters = loaded.planned.map(|packages| Vec::from_iter(packages.into_iter().flatten()));
    let report = clusters.map(|clusters| compare(&clusters, options)).transpose();
    Ok(Outcome { report, errors })
}

fn compare(clusters: &[(Vec<Expected>, PlannedCluster)], options: &Options) -> Result<Report> {
    let names: Vec<&str> = clusters.iter().map(|(_, each)| each.cluster().name.as_str()).collect();
    selection::check(options.cluster.as_deref(), &names)?;
    let mut with_hub = Vec::new();
    let mut without_hub = Vec::new();
    for (expected, each) in clusters {
        let cluster = each.cluster();
        if options.cluster.as_ref().is_some_and(|name| *name != cluster.name) {
            continue;
        }
        if cluster.layout.delivery.has_hub {
            with_hub.push(each);
        } else if !cluster.is_absent() {
            without_hub.push((expected, &each.plan));
        }
    }

    let kubectl = Kubectl::new(&options.server)?;
    let mut report = Report::default();
    if !without_hub.is_empty() {
        let record = ApplyRecord::read(&kubectl).context("cannot reach the cluster")?;
        for (expected, plan) in without_hub {
            let waiting = direct::check(plan, expected, &record, &kubectl)?;
            report.clusters.push(ClusterStatus::new(&plan.cluster, waiting));
        }
    }
    if !with_hub.is_empty() {
        let hub = Hub::read(&with_hub, &kubectl).context("cannot read the hub")?;
        report.orphans = orphans::find(&with_hub, &names, options.cluster.is_some(), &hub);
        with_hub.retain(|each| !each.cluster().is_absent());
        report.prerequisites = prerequisites::check(&with_hub, &hub);
        for each in with_hub {
            report
                .clusters
                .push(ClusterStatus::new(each.cluster(), steps::first_unready(each, &hub)));
        }
    }
    Ok(report)
}
