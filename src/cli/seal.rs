//! The arguments of `seal`, and what it prints.

use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, Exit};
use crate::diagnostic::abbreviate;
use crate::ops::seal::{self, EntryAction, EntryChange, Options};

const MAX_LINES: usize = 40;

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster seal fleet ../git-credentials.yaml";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder that kustomize builds, the config's file, or a patch file for it
    config: PathBuf,
    /// Files with the Secrets that its `seal` fields name. They are not changed
    #[arg(value_name = "SECRET_FILE")]
    secrets: Vec<PathBuf>,
}

pub fn run(Arguments { config, secrets }: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let options = Options { config, secret_files: secrets };
    let report = seal::run(&options, &console.context())?;
    if console.report(&report.diagnostics) == Exit::Failure {
        return Ok(Exit::Failure);
    }

    let mut lines = abbreviate(&Vec::from_iter(report.changes.iter().map(describe)), MAX_LINES);
    lines.extend(report.diagnostics.iter().filter(|each| each.is_note()).map(ToString::to_string));
    lines.extend(report.written.iter().map(|file| format!("Updated {}.", file.display())));
    if report.written.is_empty() {
        lines.push("Nothing changed.".to_owned());
    }
    console.print_lines(lines)?;
    Ok(Exit::Success)
}

fn describe(EntryChange { field, name, action }: &EntryChange) -> String {
    match action {
        EntryAction::Added => format!("added {name} in spec.{field}"),
        EntryAction::Updated => format!("updated {name} in spec.{field}"),
        EntryAction::Removed => format!("removed {name} from spec.{field}"),
        EntryAction::StaysInBase => format!("{name} stays in spec.{field} of the base"),
        EntryAction::Inherited => {
            format!(
                "{name} has its key from the base or an earlier patch; give another cluster another name"
            )
        }
    }
}
