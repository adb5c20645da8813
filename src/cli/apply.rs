//! The flags of `apply`, and a line for each thing that it does.

use std::path::PathBuf;

use anstyle::AnsiColor;
use anyhow::Result;

use super::console::{Console, Exit};
use super::server::ServerFlags;
use crate::config::rules;
use crate::diagnostic::abbreviate;
use crate::ops::apply::{self, Event, Notice, Options};
use crate::plan::Payload;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("target").args(["context", "kubeconfig"]).required(true).multiple(true))]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The cluster of the config, if it has several
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
    /// Check everything and list what would be applied, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not wait for a step to become healthy
    #[arg(long)]
    no_wait: bool,
    /// How long to wait for each step, in place of its own timeout
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<String>,
}

fn duration(text: &str) -> Result<String, String> {
    rules::duration(text).map_err(|problem| format!("{}; {}", problem.cause, problem.remedy))
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let Arguments { dir, cluster, server, dry_run, no_wait, timeout } = arguments;
    let options = Options { dir, cluster, server: server.into(), dry_run, no_wait, timeout };
    let preparation = apply::prepare(&options, &console.context())?;
    console.report(&preparation.diagnostics);
    console.eprint(preparation.failures.iter().map(|failure| format!("error: {failure:#}")));
    let Some(ready) = preparation.ready else { return Ok(Exit::Failure) };

    let outcome = if dry_run {
        "Nothing was changed.".to_owned()
    } else if no_wait {
        "Everything is applied. `bootstrap-cluster status` says when it is ready.".to_owned()
    } else {
        console.palette().paint(AnsiColor::Green, &format!("{} is ready.", ready.cluster()))
    };
    ready.run(&options, &mut |event| console.print_line(describe(event)))?;
    console.print_line(outcome)?;
    Ok(Exit::Success)
}

fn describe(event: Event<'_>) -> String {
    match event {
        Event::Starts { number, total, step, objects } => {
            let what = match &step.payload {
                Payload::Chart(chart) if chart.uninstall => {
                    format!("uninstall the release {}/{}", chart.namespace, chart.release)
                }
                Payload::Chart(chart) if chart.is_only_crds => {
                    format!("the CRDs of the chart {} {}", chart.name, chart.version)
                }
                Payload::Objects(_) if objects.is_empty() => "nothing to apply".to_owned(),
                Payload::Chart(chart) => format!("the chart {} {}", chart.name, chart.version),
                _ => abbreviate(&objects, 3).join(", "),
            };
            format!("[{number}/{total}] {}: {what}", step.name)
        }
        Event::Notice { step, notice } => match notice {
            Notice::WaitsFor(reason) => format!("      {}: waiting for {reason}", step.name),
            Notice::Retries(reason) => format!("      {}: trying again after {reason}", step.name),
            Notice::LeavesAlone(found) => format!("      {}: left alone: {found}", step.name),
        },
    }
}
