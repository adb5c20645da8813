//! The flags of `render`, and what it prints.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::console::{Console, Exit};
use crate::diagnostic::{Diagnostic, abbreviate, count};
use crate::ops::Setting;
use crate::ops::render::{self, Options, Report};
use crate::workspace::Edit;

const MAX_FILES_NAMED: usize = 20;
const MAX_SUMMARIES: usize = 5;
const NO_CHANGE: &str = "No file changed.";

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster render fleet
  bootstrap-cluster render sites --set groups.dev.flux.version=v2.9.0
  bootstrap-cluster render fleet --check";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write nothing: print the difference, and exit with 1 if there is one
    #[arg(long)]
    check: bool,
    /// Change a field of the config first. An entry of a list goes by its name, and `null` removes
    #[arg(long, value_name = "FIELD=VALUE", conflicts_with = "check")]
    set: Vec<Setting>,
    /// Name every file and every prerequisite
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(
    Arguments { dir, check, set, verbose }: Arguments,
    console: &mut Console<'_>,
) -> Result<Exit> {
    let report = render::run(&Options { dir, is_check: check, settings: set }, &console.context())?;
    if !check {
        return print(&report, verbose, console);
    }
    if console.report(&report.diagnostics) == Exit::Failure {
        return Ok(Exit::Failure);
    }
    fail_unless_rendered(&report, console)?;
    console.print_line(NO_CHANGE)?;
    console.print_lines(report.packages.iter().flat_map(|package| &package.unused_allowances))?;
    Ok(Exit::Success)
}

/// Prints what a render has written.
pub fn print(report: &Report, is_verbose: bool, console: &mut Console<'_>) -> Result<Exit> {
    let code = console.report(&report.diagnostics);
    if code == Exit::Success || !report.packages.is_empty() {
        console.print_lines(describe(report, &edits_of(report), is_verbose))?;
    }
    Ok(code)
}

fn edits_of(report: &Report) -> Vec<(String, &Edit)> {
    report.packages.iter().flat_map(|package| package.files().zip(&package.edits)).collect()
}

/// Prints what a render would change. A warning fails it too.
pub fn fail_unless_rendered(report: &Report, console: &mut Console<'_>) -> Result<()> {
    let edits = edits_of(report);
    console.print(&edits.iter().map(|(file, edit)| edit.difference(file)).collect::<String>())?;
    ensure!(
        edits.is_empty(),
        "a render would change {}; run `bootstrap-cluster render`, and commit",
        count(edits.len(), "file")
    );
    ensure!(
        report.diagnostics.iter().all(Diagnostic::is_note),
        "a check fails on warnings; fix those above"
    );
    Ok(())
}

fn describe(
    Report { packages, diagnostics }: &Report,
    edits: &[(String, &Edit)],
    is_verbose: bool,
) -> Vec<String> {
    let mut lines = if is_verbose || edits.len() <= MAX_FILES_NAMED {
        edits.iter().map(|(file, edit)| format!("{}d {file}", edit.verb())).collect()
    } else {
        by_folder(edits)
    };
    lines.push(if edits.is_empty() {
        NO_CHANGE.to_owned()
    } else {
        format!("Changed {}.", count(edits.len(), "file"))
    });

    let shown = packages
        .iter()
        .filter(|package| is_verbose || packages.len() == 1 || !package.edits.is_empty());
    let summaries: Vec<_> =
        shown.filter_map(|package| package.summary.as_one_note(is_verbose)).collect();
    lines.extend(abbreviate(&summaries, if is_verbose { usize::MAX } else { MAX_SUMMARIES }));
    lines.extend(diagnostics.iter().filter(|each| each.is_note()).map(ToString::to_string));
    lines
}

/// One line for each verb and top-level folder.
fn by_folder(edits: &[(String, &Edit)]) -> Vec<String> {
    let mut groups: IndexMap<(&str, &str), Vec<&str>> = IndexMap::new();
    for (file, edit) in edits {
        let top = file.split_once('/').map_or(".", |(folder, _)| folder);
        groups.entry((edit.verb(), top)).or_default().push(file);
    }
    let describe = |((verb, folder), files): (&(&str, &str), &Vec<&str>)| match files[..] {
        [file] => format!("{verb}d {file}"),
        _ => format!("{verb}d {} files in {folder}", files.len()),
    };
    abbreviate(&groups.iter().map(describe).collect::<Vec<_>>(), MAX_FILES_NAMED)
}
