//! `render DIR`: the function's pipeline on a plain folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Context;
use super::load::{Loaded, Loader};
use super::rendered::{self, RenderedPackage};
use super::setting::Setting;
use crate::diagnostic::{Diagnostic, has_error};
use crate::package::{Invocation, WriteOrder};
use crate::secrets::Keyring;
use crate::workspace::Workspace;

/// One for each level of hubs. Two packages that name each other's keys would never end.
const MAX_PASSES: usize = 5;

#[derive(Default)]
pub struct Options {
    pub dir: PathBuf,
    /// Nothing is written.
    pub is_check: bool,
    /// Changes to the config, which are written with the render.
    pub settings: Vec<Setting>,
}

/// With an error among `diagnostics`, nothing has been written but the `packages` of an earlier pass.
#[derive(Default)]
pub struct Report {
    pub packages: Vec<RenderedPackage>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let mut workspace = Workspace::open(&options.dir)?;
    if !options.settings.is_empty() {
        let configs = workspace.edit_configs(|spec| {
            options.settings.iter().try_for_each(|setting| setting.apply(spec))
        })?;
        ensure!(
            configs == 1,
            "--set needs a folder with one config that `render` renders, and this has {configs}"
        );
    }
    let keyring = context.users_keyring();
    if options.is_check {
        return plan(&workspace, &options.dir, &keyring, context);
    }
    write(&mut workspace, &options.dir, &keyring, context)
}

/// Renders the workspace with its staged files. `dir` is as the user has named it.
pub(super) fn write(
    workspace: &mut Workspace,
    dir: &Path,
    keyring: &Keyring,
    context: &Context,
) -> Result<Report> {
    let mut done = Report::default();
    for _ in 0..MAX_PASSES {
        let Report { packages, diagnostics } = plan(workspace, dir, keyring, context)?;
        done.diagnostics.retain(Diagnostic::is_note);
        done.diagnostics.extend(diagnostics);
        if has_error(&done.diagnostics) {
            return Ok(done);
        }
        rendered::write_all(&packages, &workspace.lock, &context.progress)?;
        workspace.clear_stage();
        // A package whose `hub.keyFrom` names a key that has just been written has to follow it.
        let writes_key = |package: &RenderedPackage| {
            package.edits.iter().any(|edit| edit.order == WriteOrder::Key)
        };
        let is_done = packages.len() == 1
            || !packages.iter().any(writes_key)
            || !packages.iter().any(|package| package.follows_key);
        done.packages.extend(packages);
        if is_done {
            return Ok(done);
        }
    }
    bail!("the keys keep changing; check that no two packages name each other in `hub.keyFrom`")
}

fn plan(workspace: &Workspace, dir: &Path, keyring: &Keyring, context: &Context) -> Result<Report> {
    let loader = Loader {
        workspace,
        invocation: &Invocation::render_in(dir),
        keyring: Some(keyring),
        kustomize: None,
        progress: &context.progress,
    };
    let Loaded { rendered: packages, diagnostics, .. } = loader.load(|_| ())?;
    Ok(Report { packages, diagnostics })
}
