//! `status DIR`: what each cluster waits for. It changes nothing.

mod direct;
mod hub;
mod orphans;
mod prerequisites;
mod report;
mod steps;

use std::path::PathBuf;

use anyhow::{Context, Result};

use self::hub::Hub;
use self::report::{ClusterStatus, Report};
use super::claim::Claim;
use super::console::{Console, Exit};
use super::folder::Workspace;
use super::planned;
use super::programs::{Kubectl, Server};
use crate::pipeline::PlannedCluster;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Check only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    #[command(flatten)]
    server: Server,
    /// The format
    #[arg(long, short, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let (mut names, mut with_hub, mut without) = (Vec::new(), Vec::new(), Vec::new());
    let errors = planned::each_package(&Workspace::open(&options.dir)?, console, |planned| {
        for each in planned.clusters {
            let cluster = &each.plan.cluster;
            names.push(cluster.name.clone());
            if options.cluster.as_ref().is_some_and(|name| *name != cluster.name) {
                continue;
            }
            if cluster.layout.delivery.has_hub {
                with_hub.push(each);
            } else if !cluster.is_absent() {
                without.push((direct::expected(&each.plan, planned.package), each.plan));
            }
        }
    })?;
    if !errors.is_empty() {
        return Ok(console.report(&errors));
    }
    planned::check_selection(options.cluster.as_deref(), &names)?;
    let mut with_hub: Vec<&PlannedCluster> = with_hub.iter().collect();

    let (kubectl, mut report) = (Kubectl::new(&options.server)?, Report::default());
    if !without.is_empty() {
        let claim = Claim::read(&kubectl).context("cannot reach the cluster")?;
        for (expected, plan) in &without {
            let status = direct::check(plan, expected, &claim, &kubectl)?;
            report.clusters.push(ClusterStatus::new(&plan.cluster, status));
        }
    }
    if !with_hub.is_empty() {
        let hub = Hub::read(&with_hub, &kubectl).context("cannot read the hub")?;
        report.orphans = orphans::find(&with_hub, &names, options.cluster.is_some(), &hub);
        with_hub.retain(|each| !each.plan.cluster.is_absent());
        report.prerequisites = prerequisites::check(&with_hub, &hub);
        report.clusters.extend(
            with_hub.iter().map(|each| {
                ClusterStatus::new(&each.plan.cluster, steps::first_unready(each, &hub))
            }),
        );
    }
    console.print([match options.output {
        Format::Json => format!("{:#}\n", serde_json::to_value(&report)?),
        Format::Text => report.to_text(console.palette()),
    }])?;
    Ok(if report.is_ready() { Exit::Success } else { Exit::Failure })
}
