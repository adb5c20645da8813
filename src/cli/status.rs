//! The flags of `status`, and its report as text or JSON.

use std::path::PathBuf;
use std::time::Duration;

use anstyle::AnsiColor;
use anyhow::Result;
use indexmap::IndexMap;

use super::clock::{self, Clock};
use super::colour::Palette;
use super::console::{Console, Exit};
use super::server::{SelectionFlags, ServerFlags};
use crate::diagnostic::{abbreviate, count};
use crate::ops::status::{
    self, ClusterStatus, Fault, Options, Orphan, PrerequisiteStatus, Report, Waiting,
};

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster status sites --context mgmt
  bootstrap-cluster status sites --context mgmt --group dev --wait";

const MAX_NAMES: usize = 5;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    server: ServerFlags,
    /// Keep looking until every cluster is ready
    #[arg(long)]
    wait: bool,
    /// How long to wait
    #[arg(long, value_name = "DURATION", value_parser = clock::duration, default_value = "15m", requires = "wait")]
    timeout: Duration,
    /// The format
    #[arg(long, short, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let Arguments { dir, selection, server, wait, timeout, output } = arguments;
    let options = Options { dir, selection: selection.into(), server: server.into() };
    let preparation = status::prepare(&options, &console.context())?;
    let code = console.report(&preparation.errors);
    let Some(status) = preparation.status? else { return Ok(code) };

    let timeout =
        if code == Exit::Success { wait.then_some(timeout) } else { Some(Duration::ZERO) };
    let mut clock = Clock::start();
    let report =
        status.wait(timeout, &mut |report| console.eprint(clock.line("", &progress(report))))?;
    match output {
        Format::Json => console.print_line(format!("{:#}", serde_json::to_value(&report)?))?,
        Format::Text => {
            let parts = [
                failures(&report, console.palette()),
                table(&report.clusters, console.palette()),
                summary(&report),
            ];
            let parts = Vec::from_iter(
                parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")),
            );
            console.print_line(parts.join("\n\n"))?;
        }
    }
    Ok(if report.is_ready() { code } else { Exit::Failure })
}

fn progress(report: &Result<Report>) -> String {
    match report {
        Ok(report) => {
            let first = failures(report, Palette::default()).into_iter().next().unwrap_or_default();
            format!("{} {first}", ready_count(&report.clusters))
        }
        Err(error) => format!("{error:#}"),
    }
}

fn failures(
    Report { faults, prerequisites, clusters, .. }: &Report,
    palette: Palette,
) -> Vec<String> {
    let mut lines = Vec::new();
    for Fault { message, remedy, .. } in faults {
        lines.push(format!("{}: {message}; {remedy}", palette.paint(AnsiColor::Red, "not ready")));
    }
    for PrerequisiteStatus { description, fault, .. } in prerequisites {
        if let Some(Fault { message, remedy, .. }) = fault {
            lines.push(format!("{} {description}", palette.paint(AnsiColor::Red, "The hub needs")));
            lines.push(format!("      {message}; {remedy}"));
        }
    }
    let mut by_cause: IndexMap<&Waiting, Vec<&str>> = IndexMap::new();
    for ClusterStatus { name, waiting, .. } in clusters {
        if let Some(waiting) = waiting {
            by_cause.entry(waiting).or_default().push(name);
        }
    }
    for (waiting, names) in by_cause {
        let Fault { message, remedy, .. } = &waiting.fault;
        let names = abbreviate(&names, MAX_NAMES).join(", ");
        lines.push(format!("{names}  {}: {message}; {remedy}", state(Some(waiting), palette)));
    }
    lines
}

fn table(clusters: &[ClusterStatus], palette: Palette) -> Vec<String> {
    if clusters.is_empty() {
        return Vec::new();
    }
    let mut rows =
        vec![["CLUSTER", "GROUPS", "FLUX", "REVISION", "AGE", "STATUS"].map(str::to_owned)];
    for each in clusters {
        let cells = [
            each.name.clone(),
            each.groups.join(","),
            each.flux.clone().unwrap_or_default(),
            each.revision.clone().unwrap_or_default(),
            each.age_in_seconds().map(age).unwrap_or_default(),
            state(each.waiting.as_ref(), palette),
        ];
        rows.push(cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell }));
    }
    let widths: [usize; 6] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |row: &[String; 6]| {
        let padded: String =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        padded.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn state(waiting: Option<&Waiting>, palette: Palette) -> String {
    match waiting {
        None => palette.paint(AnsiColor::Green, "ready"),
        Some(Waiting { step: None, .. }) => palette.paint(AnsiColor::Yellow, "not ready"),
        Some(Waiting { step: Some(step), .. }) => {
            palette.paint(AnsiColor::Yellow, &format!("waits for {step}"))
        }
    }
}

/// In its largest unit, as kubectl shows it.
fn age(seconds: u64) -> String {
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

fn ready_count(clusters: &[ClusterStatus]) -> String {
    format!(
        "{} of {} ready.",
        clusters.iter().filter(|each| each.ready).count(),
        count(clusters.len(), "cluster")
    )
}

fn summary(Report { prerequisites, clusters, orphans, .. }: &Report) -> Vec<String> {
    let describe = |Orphan { object, cluster, remedy }: &Orphan| {
        format!("orphaned {object}, of {cluster}; {remedy}")
    };
    let mut lines = Vec::from_iter(orphans.iter().map(describe));
    if clusters.is_empty() {
        lines.push("Every cluster of the config is retired.".to_owned());
        return lines;
    }
    let ready = || clusters.iter().filter(|each| each.ready);
    let unchecked = ready().filter(|each| !each.profiles_checked).count();
    if unchecked > 0 {
        lines.push(format!(
            "The profiles of {} were not checked, which takes `cluster.context`.",
            count(unchecked, "cluster")
        ));
    }
    let apart = Vec::from_iter(
        ready()
            .filter(|each| each.profiles_checked && !each.profiles_compared)
            .map(|each| &each.name),
    );
    if !apart.is_empty() {
        lines.push(format!(
            "The profiles of {} are healthy, but follow another branch or tag than this checkout.",
            abbreviate(&apart, MAX_NAMES).join(", ")
        ));
    }
    if ready().any(|each| !each.steps_checked) {
        lines.push("The steps were not checked, which takes the hub's context.".to_owned());
    }
    let mut last = ready_count(clusters);
    if !prerequisites.is_empty() {
        let met = prerequisites.iter().filter(|each| each.ready).count();
        last += &format!(" The hub has {met} of {} prerequisites.", prerequisites.len());
    }
    lines.push(last);
    lines
}
