//! The arguments of `secret set`, `secret edit` and `secret seal`, and what they print.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::console::{Console, Exit};
use super::{render, secret_input};
use crate::api::names::is_data_key;
use crate::diagnostic::abbreviate;
use crate::ops::secret::{self, EditOptions, Report, SealOptions, SealedFile, SetOptions};
use crate::plan::Plaintext;

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster secret set fleet-git username password
  bootstrap-cluster secret edit fleet-git
  bootstrap-cluster secret seal fleet/profiles/mgmt/apps/database.yaml";

const SET_EXAMPLES: &str = "\
Examples:
  bootstrap-cluster secret set fleet-git username password
  printenv GIT_TOKEN | bootstrap-cluster secret set fleet-git password --dir fleet
  bootstrap-cluster secret set edge-02-kubeconfig value=@../edge-02.kubeconfig";

const EDIT_EXAMPLES: &str = "\
Examples:
  bootstrap-cluster secret edit fleet-git
  EDITOR=nano bootstrap-cluster secret edit fleet/profiles/mgmt/apps/database.yaml";

const SEAL_EXAMPLES: &str = "\
Examples:
  bootstrap-cluster secret seal fleet/profiles/mgmt/apps/database.yaml";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create or change a Secret that a config names with `seal`, and render
    #[command(after_help = SET_EXAMPLES)]
    Set {
        /// The Secret's name
        name: String,
        /// A key, whose value is asked for or read from stdin, or a key and the file with its value
        #[arg(required = true, value_name = "KEY[=@FILE]")]
        keys: Vec<String>,
        /// The package's folder, or one above it
        #[arg(long, default_value = ".")]
        dir: PathBuf,
    },
    /// Edit a sealed Secret in clear text
    #[command(after_help = EDIT_EXAMPLES)]
    Edit {
        /// The name of a Secret that a config names with `seal`, or a sealed file
        #[arg(value_name = "NAME_OR_FILE")]
        secret: String,
        /// The package's folder, or one above it
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Seal Secrets in place, for the clusters that sync them
    #[command(after_help = SEAL_EXAMPLES)]
    Seal {
        /// Files with one Secret each
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The package's folder [default: all packages of the checkout]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let report = match arguments.command {
        Command::Set { name, keys, dir } => {
            let values = read_values(&keys, console)?;
            secret::set(&SetOptions { dir, name, values }, &console.context())?
        }
        Command::Edit { secret, dir } => {
            let options = EditOptions { secret, dir, is_interactive: console.is_interactive() };
            secret::edit(&options, &console.context())?
        }
        Command::Seal { files, dir } => return seal(&SealOptions { files, dir }, console),
    };
    print(&report, console)
}

/// No message repeats an argument that is not a key, since it may be the value itself.
fn read_values(
    arguments: &[String],
    console: &mut Console<'_>,
) -> Result<Vec<(String, Plaintext)>> {
    let mut values = Vec::new();
    let mut asked = Vec::new();
    for argument in arguments {
        let (key, source) = argument
            .split_once('=')
            .map_or((argument.as_str(), None), |(key, source)| (key, Some(source)));
        ensure!(is_data_key(key), "a key may have only letters, digits, `-`, `.` and `_`");
        ensure!(
            !asked.contains(&key) && values.iter().all(|(known, _)| known != key),
            "the key `{key}` is given twice"
        );
        match source.map(|source| source.strip_prefix('@')) {
            None => asked.push(key),
            Some(Some(file)) => {
                values.push((key.to_owned(), secret_input::from_file(Path::new(file))?))
            }
            Some(None) => bail!(
                "a value in an argument would stay in the shell's history; write `{key}` alone to type or pipe it, or `{key}=@FILE`"
            ),
        }
    }
    values
        .extend(asked.iter().map(|key| (*key).to_owned()).zip(secret_input::ask(&asked, console)?));
    Ok(values)
}

fn print(Report { sealed, render }: &Report, console: &mut Console<'_>) -> Result<Exit> {
    if !render.packages.is_empty() {
        return render::print(render, false, console);
    }
    let code = console.report(&render.diagnostics);
    if code == Exit::Success {
        console.print_line(
            sealed.as_ref().map_or("Nothing changed.".to_owned(), |file| {
                format!("Sealed {}.", file.display())
            }),
        )?;
        console.print_lines(render.diagnostics.iter().filter(|each| each.is_note()))?;
    }
    Ok(code)
}

fn seal(options: &SealOptions, console: &mut Console<'_>) -> Result<Exit> {
    let report = secret::seal(options, &console.context())?;
    if console.report(&report.diagnostics) == Exit::Failure {
        return Ok(Exit::Failure);
    }
    for SealedFile { file, clusters } in &report.files {
        let file = file.display();
        console.print_line(match clusters.as_deref() {
            None => format!("{file} is sealed already."),
            Some([]) => format!("Sealed {file}, which no cluster is known to sync."),
            Some(clusters) => format!("Sealed {file} for {}.", abbreviate(clusters, 5).join(", ")),
        })?;
    }
    console.print_lines(report.diagnostics.iter().filter(|each| each.is_note()))?;
    Ok(Exit::Success)
}
