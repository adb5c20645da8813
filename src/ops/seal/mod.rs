//! `seal CONFIG [SECRET_FILE...]`: puts keys and Secrets into the config itself, sealed.

mod config_file;
mod entries;
mod leaks;
mod overlay;
mod secret_files;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::context::Context;
use crate::diagnostic::{Diagnostic, consolidate, has_error};
use crate::package::Invocation;
use crate::workspace::{self, Lock};

pub(super) use self::config_file::{SealedConfig, Sealing};
pub use self::entries::{EntryAction, EntryChange};

pub struct Options {
    pub config: PathBuf,
    pub secret_files: Vec<PathBuf>,
}

/// With an error among `diagnostics`, nothing has been written.
#[derive(Default)]
pub struct Report {
    pub changes: Vec<EntryChange>,
    pub has_written: bool,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let target = &options.config;
    let name = target.display().to_string();
    let file = target.canonicalize().with_context(|| format!("cannot open {name}"))?;
    ensure!(!file.is_dir(), "{name} is a folder; name the config's file");
    let lock = Lock::take(file.parent().unwrap_or(&file));

    let sealing = Sealing {
        file: &file,
        name: &name,
        secret_files: &options.secret_files,
        invocation: &Invocation::render_in(target.parent().unwrap_or(target)),
        keyring: &context.users_keyring(),
    };
    let mut report = Report::default();
    let sealed = sealing.run(&mut report.diagnostics)?;
    consolidate(&mut report.diagnostics);
    if has_error(&report.diagnostics) {
        return Ok(report);
    }
    if let Some(text) = &sealed.text {
        lock.require()?;
        workspace::replace_file(&file, text).with_context(|| format!("cannot update {name}"))?;
        report.has_written = true;
    }
    Ok(Report { changes: sealed.changes, ..report })
}
