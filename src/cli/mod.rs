//! The command line. Each command parses its arguments, calls its module in `ops`, and prints.

mod apply;
mod check;
mod clock;
mod colour;
mod completions;
mod console;
mod diff;
mod explain;
mod function;
mod init;
mod next_steps;
mod process;
mod progress;
mod rekey;
mod render;
mod seal;
mod secret;
mod secret_input;
mod server;
mod status;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::console::{Console, Exit};
use crate::ops::schema;
use crate::yaml;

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
  bootstrap-cluster init fleet --cluster edge-01 --private
  bootstrap-cluster apply fleet --context edge-01
  bootstrap-cluster help secret set
  kpt fn render fleet --allow-exec
  kpt fn eval fleet --exec bootstrap-cluster -- cluster=NAME fleet.url=URL hub.recipients=age1...

Environment:
  SOPS_AGE_KEY, SOPS_AGE_KEY_FILE  A private key of `hub.recipients`, to apply or to seal a secret again.
                                   Commands also look where sops and `init` keep keys.
  NO_COLOR                         Turns colour off.

Exit codes:
  0 success, 1 a mistake or (in a check) a difference, 2 wrong usage, 70 a bug";

#[derive(Subcommand)]
enum Command {
    /// Write and render a package for a first cluster
    Init(init::Arguments),
    /// Render the ClusterBootstrap configs of a folder in place, without kpt
    Render(render::Arguments),
    /// Check that a folder is rendered, and that Flux can build and apply all of it
    Check(check::Arguments),
    /// Run the steps of clusters that have no hub
    Apply(apply::Arguments),
    /// Compare what runs with what the package asks for, and exit with 1 unless all is ready
    Status(status::Arguments),
    /// Say what a change does to the clusters
    Diff(diff::Arguments),
    /// Set, edit or seal a Secret
    Secret(secret::Arguments),
    /// Bring every sealed file to the keys that it should have, or add a key to clusters
    Rekey(rekey::Arguments),
    /// Add the missing cluster keys, and these Secrets, to a config, sealed, for kustomize
    Seal(seal::Arguments),
    /// Print a config's steps in order, and what must already exist on the hub
    Explain(explain::Arguments),
    /// Print the config's JSON Schema, for editors
    #[command(
        after_help = "Examples:\n  bootstrap-cluster schema > bootstrap.schema.json\n  bootstrap-cluster schema --crd | kubectl apply -f -"
    )]
    Schema {
        /// Print a CustomResourceDefinition, for Porch's injection
        #[arg(long)]
        crd: bool,
    },
    /// Print completions for a shell
    #[command(after_help = "Examples:\n  source <(bootstrap-cluster completions bash)")]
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
    let command = match Arguments::try_parse_from([PROGRAM.into()].into_iter().chain(arguments)) {
        Ok(parsed) => parsed.command,
        Err(error) if error.use_stderr() => {
            console.eprint([error.to_string().trim_end()]);
            return Ok(Exit::Usage);
        }
        Err(help) => return print(&help.to_string(), console),
    };
    match command {
        None => function::run(console),
        Some(Command::Init(arguments)) => init::run(arguments, console),
        Some(Command::Render(arguments)) => render::run(arguments, console),
        Some(Command::Check(arguments)) => check::run(arguments, console),
        Some(Command::Apply(arguments)) => apply::run(arguments, console),
        Some(Command::Status(arguments)) => status::run(arguments, console),
        Some(Command::Diff(arguments)) => diff::run(arguments, console),
        Some(Command::Secret(arguments)) => secret::run(arguments, console),
        Some(Command::Rekey(arguments)) => rekey::run(arguments, console),
        Some(Command::Seal(arguments)) => seal::run(arguments, console),
        Some(Command::Explain(arguments)) => explain::run(arguments, console),
        Some(Command::Schema { crd: true }) => print(&yaml::to_yaml(&schema::crd()), console),
        Some(Command::Schema { crd: false }) => {
            print(&format!("{:#}\n", schema::json_schema()), console)
        }
        Some(Command::Completions { shell }) => {
            print(&completions::script(shell, Arguments::command())?, console)
        }
    }
}

fn print(text: &str, console: &mut Console<'_>) -> Result<Exit> {
    console.print(text)?;
    Ok(Exit::Success)
}
