//! The command line. All I/O, the environment and the exit codes are in this folder.

mod explain;
mod folder;
mod function;
mod process;
mod progress;
mod render;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::config::schema;
use crate::yaml::{self, Node};

/// Takes a Kubernetes cluster from empty to managed by GitOps.
///
/// Without a command it is a KRM function: it reads a ResourceList on stdin and writes it back with
/// the Kustomizations and Secrets that bootstrap the clusters of its ClusterBootstrap config.
#[derive(Parser)]
#[command(name = "bootstrap-cluster", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

const AFTER_HELP: &str = "\
Examples:
  bootstrap-cluster render fleet
  kpt fn render fleet --allow-exec
  kpt fn eval fleet --exec bootstrap-cluster -- cluster=NAME fleet.url=URL hub.recipients=age1...

Environment:
  SOPS_AGE_KEY, SOPS_AGE_KEY_FILE  The hub's age key. Read only to seal an old secret anew.

Exit codes:
  0 success, 1 a mistake or (with --check) a difference, 2 wrong usage, 70 a bug";

#[derive(Subcommand)]
enum Command {
    /// Render the ClusterBootstrap configs of a folder in place, without kpt
    Render {
        /// The package's folder
        dir: PathBuf,
        /// Write nothing: print the difference, and exit with 1 if there is one
        #[arg(long)]
        check: bool,
    },
    /// Print a config's steps in order, and what must already exist on the hub
    Explain {
        /// The config's file, or its package's folder
        config: PathBuf,
        /// Draw the steps as a Mermaid graph
        #[arg(long)]
        mermaid: bool,
    },
    /// Print the config's JSON Schema, for editors
    Schema {
        /// Print a CustomResourceDefinition, for Porch's injection
        #[arg(long)]
        crd: bool,
    },
}

/// Runs the `bootstrap-cluster` program with the process's arguments and standard streams.
pub fn main() -> ExitCode {
    process::hide_panic_messages();
    // A function is started for every render, and has no arguments to parse.
    let command = if std::env::args_os().len() > 1 { Arguments::parse().command } else { None };
    run(command).unwrap_or_else(|error| {
        process::complain([format!("error: {error:#}")]);
        ExitCode::FAILURE
    })
}

fn run(command: Option<Command>) -> Result<ExitCode> {
    let text = match command {
        None => return function::run(),
        Some(Command::Render { dir, check }) => return render::run(&dir, check),
        Some(Command::Explain { config, mermaid }) => return explain::run(&config, mermaid),
        Some(Command::Schema { crd: true }) => yaml::to_yaml(&Node::of(&schema::crd())),
        Some(Command::Schema { crd: false }) => format!("{:#}\n", schema::json_schema()),
    };
    process::print([text])?;
    Ok(ExitCode::SUCCESS)
}
