//! What a render would write into one package.

use std::path::PathBuf;

use anyhow::Result;

use super::evaluate::Rendered;
use crate::check::{PackageOwnership, Reseal};
use crate::delivery::Summary;
use crate::diagnostic::Diagnostic;
use crate::krm::path;
use crate::package::{Package, WriteOrder};
use crate::plan::Fleet;
use crate::workspace::Edit;
use crate::workspace::{self, Folder, Lock, Progress, Writer};

pub struct RenderedPackage {
    pub root: PathBuf,
    /// Relative to the folder that the user named.
    pub path: String,
    pub edits: Vec<Edit>,
    pub summary: Summary,
    /// A note for each line of `allow` that overrules nothing.
    pub unused_allowances: Vec<Diagnostic>,
    pub reseals: Vec<Reseal>,
    pub clusters_with_generated_key: Vec<String>,
    /// Whether its recipients come from the key of another package.
    pub(super) follows_key: bool,
    pub(super) ownership: PackageOwnership,
    /// The size of its files before the run.
    pub(super) bytes: u64,
    writer: Writer,
}

impl RenderedPackage {
    pub(super) fn new(
        folder: &Folder,
        path: String,
        package: &Package<'_>,
        fleet: &Fleet,
        rendered: Rendered,
        unused_allowances: Vec<Diagnostic>,
    ) -> RenderedPackage {
        let mut summary = Summary::of(fleet);
        let mut clusters_with_generated_key = Vec::new();
        for (planned, update) in fleet.clusters.iter().zip(&rendered.updates) {
            if update.has_changes {
                summary.mark_new(planned, package);
            }
            if planned.cluster().provided_key.is_none() && !update.public_keys.is_empty() {
                clusters_with_generated_key.push(planned.cluster().name.clone());
            }
        }
        RenderedPackage {
            root: folder.root.clone(),
            path,
            edits: workspace::edits(folder, package, &rendered.changes),
            summary,
            unused_allowances,
            reseals: rendered.reseals,
            clusters_with_generated_key,
            follows_key: fleet.each_cluster().any(|cluster| cluster.hub.key_file.is_some()),
            ownership: PackageOwnership::of(fleet, package),
            bytes: folder.bytes,
            writer: Writer::new(folder),
        }
    }

    /// The file of each edit, from the folder that the user named.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.edits.iter().map(|edit| path::join(&self.path, &edit.path))
    }
}

pub(super) fn write_all(
    packages: &[RenderedPackage],
    lock: &Lock,
    progress: &Progress<'_>,
) -> Result<()> {
    let edits = || packages.iter().flat_map(|package| &package.edits);
    if edits().any(|edit| edit.order == WriteOrder::Key) {
        lock.require()?;
    }
    let total = edits().count();
    for package in packages {
        package.writer.write(&package.edits, &|| progress("Writing files", total))?;
    }
    Ok(())
}
