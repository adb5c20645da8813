//! The flags of `apply`, and a line for each thing that it does.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anstyle::AnsiColor;
use anyhow::Result;

use super::clock::{self, Clock};
use super::console::{Console, Exit};
use super::server::{SelectionFlags, ServerFlags};
use crate::diagnostic::{abbreviate, count, list_of};
use crate::krm::Identity;
use crate::ops::apply::{self, Event, Notice, Options, Target};
use crate::plan::{Payload, Step};

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster apply fleet --context mgmt --dry-run
  bootstrap-cluster apply fleet --context mgmt
  bootstrap-cluster apply fleet --all";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Every cluster that has no hub, each with its `context`. It goes on past one that fails
    #[arg(long, conflicts_with_all = ["cluster", "context"])]
    all: bool,
    #[command(flatten)]
    server: ServerFlags,
    /// Check everything and mark each step new, changed or unchanged, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not wait for a step or a profile to become healthy
    #[arg(long)]
    no_wait: bool,
    /// How long to wait for each step and profile [default: 5m, or a step's own timeout]
    #[arg(long, value_name = "DURATION", value_parser = clock::duration)]
    timeout: Option<Duration>,
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let Arguments { dir, selection, all, server, dry_run, no_wait, timeout } = arguments;
    let options = Options {
        dir,
        selection: selection.into(),
        is_for_all: all,
        server: server.into(),
        dry_run,
        no_wait,
        timeout,
    };
    let mut diagnostics = Vec::new();
    let targets = apply::choose(&options, &console.context(), &mut diagnostics);
    let code = console.report(&diagnostics);
    let targets = targets?;
    if code == Exit::Failure {
        return Ok(code);
    }

    let total = targets.len();
    let mut failed = Vec::new();
    for (number, target) in (1..).zip(targets) {
        let name = target.name().to_owned();
        if all {
            console.print_line(format!("==> {name} ({number} of {total})"))?;
        }
        if run_one(target, &options, console)? == Exit::Failure {
            failed.push(name);
        }
    }
    if all {
        let mut summary =
            format!("==> {} of {} done.", total - failed.len(), count(total, "cluster"));
        if !failed.is_empty() {
            summary += &format!(" Failed: {}.", list_of(&failed));
        }
        console.print_line(summary)?;
    }
    Ok(if failed.is_empty() { Exit::Success } else { Exit::Failure })
}

fn run_one(target: Target, options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let name = target.name().to_owned();
    let preparation = apply::prepare(target, &console.context());
    console.report(&preparation.diagnostics);
    console.eprint(preparation.failures.iter().map(|failure| format!("error: {failure:#}")));
    let Some(ready) = preparation.ready else { return Ok(Exit::Failure) };

    let mut clock = Clock::start();
    let mut left_alone = HashSet::new();
    let result = ready.run(options, &mut |event| {
        console.print_lines(match event {
            Event::Starts { number, total, step, objects, change } => Some(format!(
                "[{number}/{total}] {}: {} ({change})",
                step.name,
                content_of(step, &objects)
            )),
            Event::Notice { subject, notice: Notice::WaitsFor(reason) } => {
                clock.line(subject, &format!("{subject}: waiting for {reason}"))
            }
            Event::Notice { subject, notice: Notice::Retries(reason) } => {
                clock.line(subject, &format!("{subject}: trying again after {reason}"))
            }
            Event::Notice { subject, notice: Notice::LeavesAlone(found) } => left_alone
                .insert(subject.to_owned())
                .then(|| format!("      {subject}: left alone: {found}")),
        })
    });
    if let Err(failure) = result {
        console.eprint([format!("error: {failure:#}")]);
        return Ok(Exit::Failure);
    }
    console.print_line(if options.dry_run {
        "Nothing was changed.".to_owned()
    } else if options.no_wait {
        "Everything is applied. `bootstrap-cluster status --wait` says when it is ready.".to_owned()
    } else {
        console.palette().paint(AnsiColor::Green, &format!("{name} is ready."))
    })?;
    Ok(Exit::Success)
}

fn content_of(step: &Step, objects: &[Identity]) -> String {
    match &step.payload {
        Payload::Chart(chart) if chart.uninstall => {
            format!("uninstall the release {}/{}", chart.namespace, chart.release)
        }
        Payload::Chart(chart) if chart.is_only_crds => {
            format!("the CRDs of the chart {} {}", chart.name, chart.version)
        }
        Payload::Chart(chart) => format!("the chart {} {}", chart.name, chart.version),
        Payload::Objects(_) if objects.is_empty() => "nothing to apply".to_owned(),
        _ => abbreviate(objects, 3).join(", "),
    }
}
