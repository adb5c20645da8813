//! The kustomize program. It runs no plugin here, and fetches nothing.

use std::path::Path;

use anyhow::Result;

use super::program::{OFFLINE, Program};

/// The folder's files may be links to the real ones.
pub fn build(folder: &Path) -> Result<String> {
    let kustomize = Program::named("kustomize");
    let mut command = kustomize.command(&["build", "--load-restrictor=LoadRestrictionsNone"]);
    command.arg(folder).envs(OFFLINE);
    kustomize.pipe(command, "")
}
