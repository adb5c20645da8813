//! `rekey DIR`: brings every sealed file to the keys that it should have.
//!
//! A secret source that sops has sealed again has to be copied again, so the work takes a few
//! passes. Each is worked out in memory and then written, keys first and one whole file at a time.
//! What is left to do follows from the files, so a run that is interrupted can simply be repeated.

mod config_files;
mod pass;
mod withdrawal;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use self::config_files::ConfigFiles;
use self::pass::Pass;
use super::context::Context;
use crate::diagnostic::{Diagnostic, did_you_mean, has_error};
use crate::package::{Invocation, NewKeys, Purpose};
use crate::workspace::Workspace;

/// Enough for a render, a base, its overlay, and the copies of what sops has sealed again.
const MAX_PASSES: usize = 8;

pub struct Options {
    pub dir: PathBuf,
    pub is_dry_run: bool,
    /// The clusters that get a new key.
    pub clusters: Vec<String>,
    pub is_for_all: bool,
    /// The keys to take out of every `hub.recipients` first.
    pub withdrawn: Vec<String>,
}

pub struct Report {
    /// What has changed or would change, from the folder that the user named.
    pub files: BTreeSet<String>,
    /// The notes of all passes, and the errors and warnings of the last.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let mut workspace = Workspace::open(&options.dir)?;
    let mut config_files = ConfigFiles::take(&mut workspace)?;
    let withdrawal = withdrawal::stage(&options.withdrawn, &config_files, &mut workspace)?;
    let keyring = context.keyring_with_command();
    let mut invocation = Invocation {
        purpose: Purpose::Rekey,
        new_keys: NewKeys {
            named: options.clusters.iter().cloned().collect(),
            is_for_all: options.is_for_all,
            ..NewKeys::default()
        },
        ..Invocation::render_in(&options.dir)
    };

    let mut changed = BTreeSet::new();
    let mut notes = IndexSet::new();
    let lockout = withdrawal.lockout_note(&keyring);
    for number in 0..MAX_PASSES {
        let mut pass =
            Pass::plan(&workspace, &config_files, &invocation, &keyring, &context.progress)?;
        if has_error(&pass.diagnostics) {
            return Ok(Report { files: changed, diagnostics: pass.diagnostics });
        }
        if number == 0 {
            check_names(&options.clusters, &pass.clusters_with_generated_key())?;
        }
        let files = pass.files(&workspace);
        let own_notes: Vec<_> = pass.diagnostics.extract_if(.., |found| found.is_note()).collect();
        if options.is_dry_run {
            if pass.has_follower() && !files.is_empty() {
                pass.diagnostics.push(Diagnostic::note("A package with `hub.keyFrom` follows these changes, and its files are not listed."));
            }
            pass.diagnostics.extend(lockout);
            return Ok(Report { files, diagnostics: pass.diagnostics });
        }
        if files.is_empty() && invocation.purpose == Purpose::Render {
            pass.diagnostics.extend(notes);
            pass.diagnostics.extend(lockout);
            return Ok(Report { files: changed, diagnostics: pass.diagnostics });
        }
        if files.is_empty() {
            // A plain render reports what could not be repaired.
            invocation.purpose = Purpose::Render;
        }
        notes.extend(own_notes);
        invocation.new_keys.served.extend(pass.served_clusters());
        if !files.is_empty() {
            config_files.keep_new_patches();
        }
        pass.write(&keyring, &workspace.lock, &context.progress)?;
        workspace.clear_stage();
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
