//! `seal CONFIG [SECRET_FILE...]`: puts keys and Secrets into the config itself, sealed.

mod config_file;
mod entries;
mod leaks;
pub(super) mod overlay;
mod secret_files;
pub(super) mod target;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use self::target::NewPatch;
use super::context::Context;
use super::kustomize::Kustomize;
use crate::diagnostic::{Diagnostic, consolidate, has_error};
use crate::package::Invocation;
use crate::secrets::SecretFile;
use crate::workspace::{self, Lock, Plugin};

pub(super) use self::config_file::{SealedConfig, Sealing};
pub use self::entries::{EntryAction, EntryChange};

pub struct Options {
    /// A config's file, a patch for one, or the folder that kustomize builds.
    pub config: PathBuf,
    pub secret_files: Vec<PathBuf>,
}

/// With an error among `diagnostics`, nothing has been written.
#[derive(Default)]
pub struct Report {
    pub changes: Vec<EntryChange>,
    pub written: Vec<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A file to seal into.
struct Target {
    /// It is absolute.
    file: PathBuf,
    /// As the user would type it.
    shown: PathBuf,
    plugin: Option<Plugin>,
    new_patch: Option<NewPatch>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let mut diagnostics = Vec::new();
    let secrets = secret_files::read(&options.secret_files, &mut diagnostics)?;
    add(&options.config, &secrets, diagnostics, context)
}

/// `diagnostics` are those of reading the Secrets.
pub(super) fn add(
    given: &Path,
    secrets: &[SecretFile],
    diagnostics: Vec<Diagnostic>,
    context: &Context,
) -> Result<Report> {
    let path = given.canonicalize().with_context(|| format!("cannot open {}", given.display()))?;
    let lock = Lock::take(if path.is_dir() { &path } else { path.parent().unwrap_or(&path) });
    let targets = if path.is_dir() {
        targets_in(&path, given, secrets)?
    } else {
        vec![Target {
            plugin: Plugin::of_file(&path),
            file: path,
            shown: given.to_owned(),
            new_patch: None,
        }]
    };

    let mut report = Report { diagnostics, ..Report::default() };
    let mut results = Vec::new();
    for Target { file, shown, plugin, .. } in &targets {
        let sealing = Sealing {
            file,
            name: &shown.display().to_string(),
            plugin: plugin.as_ref(),
            kustomize: Kustomize::Follow,
            secrets,
            invocation: &Invocation::render_in(shown.parent().unwrap_or(shown)),
            keyring: &context.users_keyring(),
        };
        results.push(sealing.run(&mut report.diagnostics)?);
    }
    consolidate(&mut report.diagnostics);
    if has_error(&report.diagnostics) {
        return Ok(report);
    }
    for (Target { file, shown, new_patch, .. }, sealed) in targets.into_iter().zip(results) {
        if let Some(text) = sealed.text {
            lock.require()?;
            workspace::replace_file(&file, &text)
                .with_context(|| format!("cannot update {}", shown.display()))?;
            report.written.push(shown);
            if let Some(patch) = new_patch {
                patch.keep();
            }
        }
        report.changes.extend(sealed.changes);
    }
    Ok(report)
}

/// One for each config that the folder's build runs.
fn targets_in(folder: &Path, given: &Path, secrets: &[SecretFile]) -> Result<Vec<Target>> {
    let name = given.display();
    let plugins = Plugin::in_build_of(folder);
    ensure!(
        !plugins.is_empty(),
        "{name} is a folder whose kustomization runs no config; name the config's file"
    );
    ensure!(
        plugins.len() == 1 || secrets.is_empty(),
        "{name} has several configs; name the file of the one that needs these Secrets"
    );
    let mut targets: Vec<Target> = Vec::new();
    for plugin in plugins {
        target::check_own(&plugin)?;
        let (file, new_patch) = match target::existing(&plugin)? {
            Some(file) => (file, None),
            None => NewPatch::add_to(&plugin, Kustomize::Follow)
                .map(|patch| (patch.file.clone(), Some(patch)))?,
        };
        let shown = file.strip_prefix(folder).map_or(file.clone(), |inside| given.join(inside));
        if targets.iter().all(|known| known.file != file) {
            targets.push(Target { file, shown, plugin: Some(plugin), new_patch });
        }
    }
    Ok(targets)
}
