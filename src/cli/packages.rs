//! Runs the pipeline on each package of a workspace. Nothing is written yet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;

use super::discard::Discard;
use super::folder::{self, Edit, Folder, PackageDisk, Workspace, Writer};
use super::progress::Progress;
use super::text;
use crate::check::{self, Holdings, Reseal};
use crate::delivery::Summary;
use crate::diagnostic::consolidate;
use crate::diagnostic::{Code, Diagnostic, has_error, shell_word};
use crate::krm::path;
use crate::layout::LISTING;
use crate::package::Invocation;
use crate::pipeline::{self, Environment};
use crate::secrets::Keyring;

pub struct RenderedPackage {
    /// Relative to the folder that the user named.
    pub path: String,
    pub edits: Vec<Edit>,
    pub writer: Writer,
    pub summary: Summary,
    /// A note for each line of `allow` that overrules nothing.
    pub unused_allowances: Vec<Diagnostic>,
    pub reseals: Vec<Reseal>,
    pub clusters_with_generated_key: Vec<String>,
    holdings: Holdings,
    /// The size of its files before the run.
    bytes: u64,
}

pub fn render_all(
    workspace: &Workspace,
    invocation: &Invocation,
    keyring: &Keyring,
    progress: &Progress,
    discard: Discard,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<RenderedPackage>> {
    let discard = discard.if_single_package(workspace.packages.len());
    let count_cluster = |total: usize| progress.advance("Rendering clusters", total);
    let environment = Environment { keyring, now: SystemTime::now(), progress: &count_cluster };
    let mut rendered: BTreeMap<PathBuf, RenderedPackage> = BTreeMap::new();
    // As under kpt, a package sees its subpackages already rendered.
    let mut roots = Vec::from_iter(&workspace.packages);
    roots.sort_by_cached_key(|root| Reverse(root.components().count()));
    let mut found_by_root = BTreeMap::new();
    for level in roots.chunk_by(|a, b| a.components().count() == b.components().count()) {
        let results = level
            .to_vec()
            .into_par_iter()
            .map(|root| -> Result<_> {
                let (mut folder, mut found) = (workspace.read(root)?, Vec::new());
                let inside = rendered.range(root.clone()..).map_while(|(inner, package)| {
                    Some((inner.strip_prefix(root).ok()?.to_str()?, package))
                });
                folder.overlay(inside.flat_map(|(inner, package)| {
                    package.edits.iter().map(move |edit| (inner, edit))
                }));
                let package = render_one(
                    &folder,
                    workspace,
                    invocation,
                    &environment,
                    progress,
                    discard,
                    &mut found,
                );
                discard.leak(folder);
                workspace.rebase(root, &mut found);
                Ok((package, found))
            })
            .collect::<Vec<_>>();
        for (root, result) in level.iter().zip(results) {
            let (package, found) = result?;
            rendered.extend(package.map(|package| (PathBuf::clone(root), package)));
            found_by_root.insert(root, found);
        }
    }
    diagnostics.extend(found_by_root.into_values().flatten());
    if workspace.packages.is_empty() {
        // A config that cannot be parsed is the likeliest cause, and reading the items reports it.
        workspace.read(&workspace.start)?.package(progress, diagnostics);
    }
    if rendered.is_empty() && !has_error(diagnostics) {
        let remedy =
            "create one with `bootstrap-cluster init DIR --cluster NAME`, or as the README shows";
        diagnostics.push(Diagnostic::new(
            Code::MISSING_CONFIG,
            "the folder has no config of `kind: ClusterBootstrap`",
            remedy,
        ));
    }
    diagnostics
        .extend(rendered.iter().find_map(|(root, package)| unlisted(root, package, workspace)));
    let rendered: Vec<RenderedPackage> = rendered.into_values().collect();
    let holdings: Vec<(&str, &Holdings)> =
        rendered.iter().map(|each| (&*each.path, &each.holdings)).collect();
    diagnostics.extend(check::rivals(&holdings));
    diagnostics.extend(written_twice(&rendered));
    let before = rendered.iter().map(|each| each.bytes).fold(workspace.bytes, u64::max);
    let growth = rendered.iter().flat_map(|each| &each.edits).map(Edit::growth).sum();
    diagnostics.extend(text::check_result_size(before.saturating_add_signed(growth)));
    Ok(rendered)
}

/// Returns `None` if the folder has no config of its own, or a file that has to be fixed first.
fn render_one(
    folder: &Folder,
    workspace: &Workspace,
    invocation: &Invocation,
    environment: &Environment<'_>,
    progress: &Progress,
    discard: Discard,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<RenderedPackage> {
    let (configs, checkout) = (workspace.configs_of(folder), workspace.checkout());
    let disk = PackageDisk::new(&folder.root, checkout);
    // A file that was skipped may be why the run fails, so its warning is kept even then.
    let mut package = folder.package(progress, diagnostics);
    package.disk = &disk;
    package.invocation = invocation.clone();
    let mut found = Vec::new();
    if has_error(diagnostics) || configs.is_empty() {
        // Sealing would report the unreadable files as missing, with advice that could lose a key.
        pipeline::plan(&package, configs, &mut found, |_, _| ());
        diagnostics.extend(found.into_iter().filter(Diagnostic::is_error));
        return None;
    }
    let rendered = pipeline::render(&package, configs, environment, &mut found);
    let edits = folder::edits(folder, &package, &rendered.changes);
    found.extend(folder::check_targets(folder, &edits));
    found.extend(
        checkout
            .into_iter()
            .flat_map(|checkout| checkout.check(&folder.root, &rendered.clusters, &edits)),
    );
    consolidate(&mut found);
    // One message about a broken file is enough.
    let reported: HashSet<_> = found.iter().map(|each| &each.file).collect();
    diagnostics.retain(|skipped| !reported.contains(&skipped.file));
    diagnostics.append(&mut found);
    discard.leak((package, rendered.clusters, rendered.changes));
    Some(RenderedPackage {
        path: workspace.path_to(&folder.root),
        edits,
        writer: Writer::new(folder),
        summary: rendered.summary,
        unused_allowances: rendered.unused_allowances,
        reseals: rendered.reseals,
        clusters_with_generated_key: rendered.clusters_with_generated_key,
        holdings: rendered.holdings,
        bytes: folder.bytes,
    })
}

/// A new package below a rendered one reaches the hub only once that one lists it.
fn unlisted(root: &Path, package: &RenderedPackage, workspace: &Workspace) -> Option<Diagnostic> {
    package.edits.iter().find(|edit| edit.path == LISTING && edit.old.is_none())?;
    let parent = workspace.locator.rendered_around(root.parent()?)?;
    (!workspace.packages.contains(parent)).then(|| {
        let parent = shell_word(&workspace.path_to(parent));
        Diagnostic::new(
            Code::UNLISTED_MANIFEST,
            format!("this package is inside the one in {parent}, which does not list it yet"),
            "render that one too, unless a hub syncs this folder by itself",
        )
    })
}

fn written_twice(packages: &[RenderedPackage]) -> Vec<Diagnostic> {
    let mut files = HashSet::new();
    let all = packages
        .iter()
        .filter(|_| packages.len() > 1)
        .flat_map(|package| package.edits.iter().map(|edit| path::join(&package.path, &edit.path)));
    let error = |file: String| {
        Diagnostic::new(
            Code::FILE_CONFLICT,
            "two packages would both write this file",
            "render the inner one first",
        )
        .in_file(&file)
    };
    all.filter(|file| !files.insert(file.clone())).map(error).collect()
}
