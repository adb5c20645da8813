//! The flags of `status`, and its report as text or JSON.

use std::path::PathBuf;

use anstyle::AnsiColor;
use anyhow::Result;

use super::colour::Palette;
use super::console::{Console, Exit};
use super::server::ServerFlags;
use crate::ops::status::{
    self, ClusterStatus, Fault, Options, Orphan, PrerequisiteStatus, Report, Waiting,
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Check only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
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
    let Arguments { dir, cluster, server, output } = arguments;
    let outcome =
        status::run(&Options { dir, cluster, server: server.into() }, &console.context())?;
    let code = console.report(&outcome.errors);
    let Some(report) = outcome.report? else { return Ok(code) };
    match output {
        Format::Json => console.print_line(format!("{:#}", serde_json::to_value(&report)?))?,
        Format::Text => console.print_lines(lines(&report, console.palette()))?,
    }
    Ok(if report.is_ready() { code } else { Exit::Failure })
}

fn lines(Report { prerequisites, clusters, orphans }: &Report, palette: Palette) -> Vec<String> {
    let mut lines = Vec::new();
    if !prerequisites.is_empty() {
        let met = prerequisites.iter().filter(|each| each.ready).count();
        lines.push(format!("The hub has {met} of {} prerequisites.", prerequisites.len()));
    }
    for PrerequisiteStatus { description, fault, .. } in prerequisites {
        if let Some(Fault { message, remedy }) = fault {
            lines.push(format!("  {} {description}", palette.paint(AnsiColor::Red, "needs")));
            lines.push(format!("      {message}; {remedy}"));
        }
    }
    if clusters.is_empty() {
        lines.push("Every cluster of the config is retired.".to_owned());
    }
    let width = clusters.iter().map(|each| each.name.len()).max().unwrap_or(0);
    for ClusterStatus { name, waiting, .. } in clusters {
        lines.push(format!("{name:width$}  {}", state(waiting.as_ref(), palette)));
    }
    for Orphan { object, cluster, remedy } in orphans {
        lines.push(format!(
            "{} {object}, of {cluster}; {remedy}",
            palette.paint(AnsiColor::Yellow, "orphaned")
        ));
    }
    lines
}

fn state(waiting: Option<&Waiting>, palette: Palette) -> String {
    let Some(Waiting { step, fault }) = waiting else {
        return palette.paint(AnsiColor::Green, "ready");
    };
    let state = step.as_ref().map_or("not ready".to_owned(), |step| format!("waits for {step}"));
    format!("{}: {}; {}", palette.paint(AnsiColor::Yellow, &state), fault.message, fault.remedy)
}
