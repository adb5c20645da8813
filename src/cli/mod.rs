//! The command line. All I/O, the environment and the exit codes are in this folder.

mod age_keys;
mod apply;
mod claim;
mod colour;
mod completions;
mod config_file;
mod console;
mod diff;
mod discard;
mod explain;
mod fold;
mod folder;
mod function;
mod init;
mod live;
mod packages;
mod planned;
mod process;
mod programs;
mod progress;
mod rekey;
mod render;
mod seal;
mod status;
mod text;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::console::{Console, Exit};
use crate::pipeline;
use crate::yaml::{self, Node};

/// Takes a Kubernetes cluster from empty to managed by GitOps.
///
/// Without a command it is a KRM function: it reads a ResourceList on stdin and writes it back with
/// the Kustomizations and Secrets that bootstrap the clusters of its ClusterBootstrap config.
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

const PROGRAM: &str = "bootstrap-cluster";
const AFTER_HELP: &str = "\
Function config:
  apiVersion: fn.kpt.dev/v1alpha1
  kind: ClusterBootstrap
  metadata:
    name: edge-01
    annotations:
      config.kubernetes.io/local-config: \"true\"
  spec:
    hub:
      recipients: [age1...]
    fleet:
      url: https://git.example.com/acme/fleet.git
      path: fleet
      auth: {copy: fleet-git}

Examples:
  bootstrap-cluster init fleet --cluster edge-01
  bootstrap-cluster apply fleet --context edge-01
  bootstrap-cluster render fleet
  bootstrap-cluster rekey fleet --cluster edge-01
  bootstrap-cluster seal bootstrap.yaml git-credentials.yaml
  kpt fn render fleet --allow-exec
  kpt fn eval fleet --exec bootstrap-cluster -- cluster=NAME fleet.url=URL hub.recipients=age1...

Environment:
  SOPS_AGE_KEY, SOPS_AGE_KEY_FILE  A private key of `hub.recipients`, to apply or to seal a secret again.
                                   Commands also look where sops and `init` keep keys.
  NO_COLOR                         Turns colour off.

Exit codes:
  0 success, 1 a mistake or (with --check) a difference, 2 wrong usage, 70 a bug";

#[derive(Subcommand)]
enum Command {
    /// Write and render a package for a first cluster
    Init(init::Options),
    /// Render the ClusterBootstrap configs of a folder in place, without kpt
    Render {
        /// The package's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Write nothing: print the difference, and exit with 1 if there is one
        #[arg(long)]
        check: bool,
        /// Name every file and every prerequisite
        #[arg(long, short)]
        verbose: bool,
    },
    /// Run the steps of a cluster that has no hub
    Apply(apply::Options),
    /// Say what each cluster waits for, and exit with 1 unless all are ready
    Status(status::Options),
    /// Say what a change does to the clusters
    Diff(diff::Options),
    /// Bring every sealed file to the keys that it should have, or add a key to clusters
    Rekey(rekey::Options),
    /// Add the missing cluster keys, and these Secrets, to a config, sealed, for kustomize
    Seal {
        /// The config's file, or a kustomize patch file for it
        config: PathBuf,
        /// Files with the Secrets that its `seal` fields name. They are not changed
        #[arg(value_name = "SECRET_FILE")]
        secrets: Vec<PathBuf>,
    },
    /// Print a config's steps in order, and what must already exist on the hub
    Explain {
        /// The config's file, or its package's folder
        #[arg(default_value = ".")]
        config: PathBuf,
        /// Show only this cluster, with its groups and variables
        #[arg(long, value_name = "NAME")]
        cluster: Option<String>,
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
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `bootstrap-cluster` program with the process's arguments and standard streams.
pub fn main() -> ExitCode {
    process::hide_panic_messages();
    let mut console = Console {
        stdin: &mut io::stdin().lock(),
        stdout: &mut io::stdout().lock(),
        stderr: &mut io::stderr(),
        owns_process: true,
    };
    ExitCode::from(execute(std::env::args_os().skip(1).collect(), &mut console) as u8)
}

/// Runs the program inside a test's process, and returns its exit code. `arguments` do not include
/// the program's name. No environment variable is read. This is not part of the public API.
#[doc(hidden)]
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    stdin: &mut dyn Read,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> u8 {
    let mut console = Console { stdin, stdout, stderr, owns_process: false };
    execute(arguments.into_iter().map(Into::into).collect(), &mut console) as u8
}

fn execute(arguments: Vec<OsString>, console: &mut Console<'_>) -> Exit {
    dispatch(arguments, console).unwrap_or_else(|error| {
        console.eprint([format!("error: {error:#}")]);
        Exit::Failure
    })
}

fn dispatch(arguments: Vec<OsString>, console: &mut Console<'_>) -> Result<Exit> {
    // Hosts start the function for every render, so it skips building the argument parser.
    if arguments.is_empty() {
        return function::run(console);
    }
    let parsed = Arguments::try_parse_from([PROGRAM.into()].into_iter().chain(arguments));
    let text = match parsed.map(|arguments| arguments.command) {
        Ok(None) => return function::run(console),
        Ok(Some(Command::Render { dir, check, verbose })) => {
            return render::run(&dir, check, verbose, console);
        }
        Ok(Some(Command::Init(options))) => return init::run(&options, console),
        Ok(Some(Command::Apply(options))) => return apply::run(&options, console),
        Ok(Some(Command::Status(options))) => return status::run(&options, console),
        Ok(Some(Command::Rekey(options))) => return rekey::run(&options, console),
        Ok(Some(Command::Diff(options))) => return diff::run(&options, console),
        Ok(Some(Command::Completions { shell })) => {
            completions::script(shell, Arguments::command())?
        }
        Ok(Some(Command::Seal { config, secrets })) => {
            return seal::run(&config, &secrets, console);
        }
        Ok(Some(Command::Explain { config, cluster, mermaid })) => {
            return explain::run(&config, cluster.as_deref(), mermaid, console);
        }
        Ok(Some(Command::Schema { crd: true })) => yaml::to_yaml(&Node::of(&pipeline::CRD())),
        Ok(Some(Command::Schema { crd: false })) => format!("{:#}\n", pipeline::JSON_SCHEMA()),
        Err(error) if error.use_stderr() => {
            console.eprint([error.to_string().trim_end()]);
            return Ok(Exit::Usage);
        }
        Err(help) => help.to_string(),
    };
    console.print([text])?;
    Ok(Exit::Success)
}
