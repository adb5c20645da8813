//! The arguments of `check`, and what it prints.

use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, Exit};
use super::render::fail_unless_rendered;
use crate::diagnostic::count;
use crate::ops::check::{self, Options};

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster check fleet";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(Arguments { dir }: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let report = check::run(&Options { dir }, &console.context())?;
    if console.report(&report.render.diagnostics) == Exit::Failure {
        return Ok(Exit::Failure);
    }
    fail_unless_rendered(&report.render, console)?;
    console.print_lines(&report.unseen)?;
    console.print_lines(
        report.render.packages.iter().flat_map(|package| &package.unused_allowances),
    )?;
    console.print_line(format_args!(
        "No mistakes in {}, after {} with Flux.",
        count(report.clusters, "cluster"),
        count(report.builds, "build")
    ))?;
    Ok(Exit::Success)
}
