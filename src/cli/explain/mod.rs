//! The flags of `explain`, and the steps as words or as a graph.

mod mermaid;
mod prose;
mod self_sync;

use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, Exit};
use crate::ops::explain::{self, Options};

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster explain fleet --cluster edge-01";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The config's file, or its package's folder
    #[arg(default_value = ".")]
    config: PathBuf,
    /// Show only this cluster, with its groups and variables. For a blueprint, the clone of this name
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Draw the steps as a Mermaid graph
    #[arg(long)]
    mermaid: bool,
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let options = Options { target: arguments.config, cluster: arguments.cluster };
    let report = explain::run(&options, &console.context())?;
    let code = console.report(&report.diagnostics);
    match &report.clusters {
        Some(clusters) if arguments.mermaid => console.print(&mermaid::draw(clusters))?,
        Some(clusters) => console.print(&prose::describe(
            clusters,
            options.cluster.is_some(),
            &report.diagnostics,
        ))?,
        None => {}
    }
    Ok(code)
}
