//! The flags of `rekey`, and what it prints.

use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, Exit};
use crate::ops::rekey::{self, Options, Report};

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster rekey
  bootstrap-cluster rekey fleet --cluster edge-01
  bootstrap-cluster rekey --withdraw age1...";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Add a new key to this cluster. Can be repeated
    #[arg(long, value_name = "NAME")]
    cluster: Vec<String>,
    /// Add a new key to every cluster
    #[arg(long, conflicts_with = "cluster")]
    all: bool,
    /// Take this public key out of every `hub.recipients` first. Can be repeated
    #[arg(long, value_name = "KEY")]
    withdraw: Vec<String>,
    /// Write nothing, and list the files that would change
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let Arguments { dir, cluster, all, withdraw, dry_run } = arguments;
    let options = Options {
        dir,
        is_dry_run: dry_run,
        clusters: cluster,
        is_for_all: all,
        withdrawn: withdraw,
    };
    let Report { files, diagnostics } = rekey::run(&options, &console.context())?;
    if console.report(&diagnostics) == Exit::Failure {
        return Ok(Exit::Failure);
    }

    let verb = if dry_run { "would change" } else { "changed" };
    let mut lines: Vec<String> = files.iter().map(|file| format!("{verb} {file}")).collect();
    lines.extend(diagnostics.iter().filter(|each| each.is_note()).map(ToString::to_string));
    lines.push(match files.len() {
        0 => "Every sealed file has the right keys.".to_owned(),
        _ if dry_run => "Nothing was written.".to_owned(),
        1 => "Changed 1 file. Commit it.".to_owned(),
        count => format!("Changed {count} files. Commit them together."),
    });
    console.print_lines(lines)?;
    Ok(Exit::Success)
}
