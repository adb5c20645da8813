//! `rekey DIR`: brings every sealed file to the keys that it should have.
//!
//! A secret source that sops has sealed again has to be copied again, so the work takes a few
//! passes. Each is worked out in memory and then written, keys first and one whole file at a time.
//! What is left to do follows from the files, so a run that is interrupted can simply be repeated.

mod pass;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use self::pass::Pass;
use super::console::{Console, Exit};
use super::folder::Workspace;
use crate::diagnostic::{Diagnostic, did_you_mean, has_error};
use crate::package::{Invocation, NewKeys, Purpose};

/// Enough for a render, a base, its overlay, and the copies of what sops has sealed again.
const MAX_PASSES: usize = 8;

#[derive(clap::Args)]
pub struct Options {
    /// The package's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Add a new key to this cluster. Can be repeated
    #[arg(long, value_name = "NAME")]
    cluster: Vec<String>,
    /// Add a new key to every cluster
    #[arg(long, conflicts_with = "cluster")]
    all: bool,
    /// Write nothing, and list the files that would change
    #[arg(long)]
    dry_run: bool,
}

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let mut workspace = Workspace::open(&options.dir)?;
    let config_files = pass::take_config_files(&mut workspace)?;
    let keyring = console.keyring_with_command();
    let mut invocation = Invocation {
        purpose: Purpose::Rekey,
        new_keys: NewKeys {
            named: options.cluster.iter().cloned().collect(),
            is_for_all: options.all,
            ..NewKeys::default()
        },
        ..Invocation::render_in(&options.dir)
    };

    let mut changed = BTreeSet::new();
    let mut notes = Vec::new();
    for number in 0..MAX_PASSES {
        let mut pass = Pass::plan(&workspace, &config_files, &invocation, &keyring, console)?;
        if has_error(&pass.diagnostics) {
            return Ok(console.report(&pass.diagnostics));
        }
        if number == 0 {
            check_names(&options.cluster, &pass.clusters_with_generated_key())?;
        }
        let files = pass.files(&workspace);
        if options.dry_run {
            console.report(&pass.diagnostics);
            return print_files(&files, true, &[], console);
        }
        if files.is_empty() && invocation.purpose == Purpose::Render {
            let code = console.report(&pass.diagnostics);
            print_files(&changed, false, &notes, console)?;
            return Ok(code);
        }
        if files.is_empty() {
            // A plain render reports what could not be repaired.
            invocation.purpose = Purpose::Render;
        }
        notes.extend(pass.diagnostics.extract_if(.., |found| found.is_note()));
        invocation.new_keys.served.extend(pass.served_clusters());
        pass.write(&keyring)?;
        changed.extend(files);
    }
    bail!("the files keep changing, which is a bug; please report it")
}

fn check_names(wanted: &[String], known: &BTreeSet<&str>) -> Result<()> {
    for name in wanted {
        ensure!(
            known.contains(name.as_str()),
            "no cluster named `{name}` has a generated key; {}",
            did_you_mean(name, known.iter().copied())
        );
    }
    Ok(())
}

fn print_files(
    files: &BTreeSet<String>,
    is_dry_run: bool,
    notes: &[Diagnostic],
    console: &mut Console<'_>,
) -> Result<Exit> {
    let verb = if is_dry_run { "would change" } else { "changed" };
    let mut lines: Vec<String> = files.iter().map(|file| format!("{verb} {file}")).collect();
    lines.extend(notes.iter().map(ToString::to_string).collect::<IndexSet<_>>());
    lines.push(match (files.len(), is_dry_run) {
        (0, _) => "Every sealed file has the right keys.".to_owned(),
        (_, true) => "Nothing was written.".to_owned(),
        (1, false) => "Changed 1 file. Commit it.".to_owned(),
        (count, false) => format!("Changed {count} files. Commit them together."),
    });
    console.print(lines.into_iter().map(|line| line + "\n"))?;
    Ok(Exit::Success)
}
