//! The planned clusters of a folder, for the commands that write nothing to it.

use std::path::Path;

use anyhow::{Result, bail};

use super::console::Console;
use super::folder::{PackageDisk, Workspace};
use crate::diagnostic::{Diagnostic, consolidate, did_you_mean, has_error};
use crate::package::Package;
use crate::pipeline::{self, PlannedCluster};

pub struct PlannedPackage<'p> {
    pub package: &'p Package<'p>,
    pub folder: &'p Path,
    /// From the folder that the user named.
    pub path: &'p str,
    pub clusters: Vec<PlannedCluster>,
}

/// Calls `visit` for each valid package, and returns the errors of the others.
pub fn each_package(
    workspace: &Workspace,
    console: &Console<'_>,
    mut visit: impl FnMut(PlannedPackage<'_>),
) -> Result<Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for root in &workspace.packages {
        let (folder, path, mut found) =
            (workspace.read(root)?, workspace.path_to(root), Vec::new());
        let disk = PackageDisk::new(root, workspace.checkout());
        let mut package = folder.package(&console.progress(), &mut found);
        package.disk = &disk;
        let fleet =
            pipeline::plan(&package, workspace.configs_of(&folder), &mut found, |cluster, _| {
                cluster
            });
        if let Some((fleet, _)) = fleet.filter(|_| !has_error(&found)) {
            visit(PlannedPackage {
                package: &package,
                folder: root,
                path: &path,
                clusters: fleet.clusters,
            });
        }
        found.retain(Diagnostic::is_error);
        workspace.rebase(root, &mut found);
        errors.append(&mut found);
        let discard = console.discard().if_single_package(workspace.packages.len());
        discard.leak(package);
        discard.leak(folder);
    }
    if workspace.packages.is_empty() {
        // A config that cannot be parsed belongs to no package.
        workspace.read(&workspace.start)?.package(&console.progress(), &mut errors);
        errors.retain(Diagnostic::is_error);
    }
    consolidate(&mut errors);
    Ok(errors)
}

/// Fails if there is no cluster, or if `--cluster` names an unknown one.
pub fn check_selection(wanted: Option<&str>, names: &[String]) -> Result<()> {
    match wanted {
        _ if names.is_empty() => bail!(
            "the folder has no config that names a cluster; run `bootstrap-cluster init`, or name the package's folder"
        ),
        Some(name) if names.iter().all(|known| known != name) => {
            bail!(
                "the config has no cluster named `{name}`; {}",
                did_you_mean(name, names.iter().map(String::as_str))
            )
        }
        _ => Ok(()),
    }
}
