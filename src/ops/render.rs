//! `render DIR`: the function's pipeline on a plain folder.

use std::path::PathBuf;

use anyhow::Result;

use super::context::Context;
use super::load::{Loaded, Loader};
use super::rendered::{self, RenderedPackage};
use crate::diagnostic::{Diagnostic, has_error};
use crate::package::Invocation;
use crate::workspace::Workspace;

pub struct Options {
    pub dir: PathBuf,
    /// Nothing is written.
    pub is_check: bool,
}

/// With an error among `diagnostics`, nothing has been written.
pub struct Report {
    pub packages: Vec<RenderedPackage>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let workspace = Workspace::open(&options.dir)?;
    let loader = Loader {
        workspace: &workspace,
        invocation: &Invocation::render_in(&options.dir),
        keyring: Some(&context.users_keyring()),
        kustomize: None,
        progress: &context.progress,
    };
    let Loaded { rendered: packages, diagnostics, .. } = loader.load(|_| ())?;
    if !options.is_check && !has_error(&diagnostics) {
        rendered::write_all(&packages, &workspace.lock, &context.progress)?;
    }
    Ok(Report { packages, diagnostics })
}
