//! Loads each package of a workspace, for every command. Nothing is written yet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::evaluate::{Evaluation, evaluate};
use super::kustomize::Kustomize;
use super::package_rules;
use super::rendered::RenderedPackage;
use crate::config::ConfigInput;
use crate::diagnostic::{Code, Diagnostic, consolidate, has_error};
use crate::package::{Invocation, NewItem, Package, Purpose};
use crate::plan::{Allowances, Fleet, PlannedCluster};
use crate::secrets::Keyring;
use crate::workspace::{self, Checkout, Folder, Plugin, Progress, Workspace};

pub struct Loader<'l> {
    pub workspace: &'l Workspace,
    pub invocation: &'l Invocation,
    /// Without one, the packages are only planned.
    pub keyring: Option<&'l Keyring>,
    /// Without it, the configs that kustomize renders are left out.
    pub kustomize: Option<Kustomize>,
    pub progress: &'l Progress<'l>,
}

/// A package whose plan has no error.
pub struct PlannedPackage<'p> {
    pub package: &'p Package<'p>,
    pub folder: &'p Path,
    /// From the folder that the user named.
    pub path: &'p str,
    pub clusters: Vec<PlannedCluster>,
    pub allowances: &'p Allowances,
    pub checkout: Option<&'p Checkout>,
    /// Whether a render would change no file.
    pub is_rendered: bool,
    /// For a config that kustomize renders: what its build generates.
    pub new_items: &'p [NewItem],
}

pub struct Loaded<T> {
    /// What the command has taken from each package. `None` if one of them cannot be planned.
    pub planned: Option<Vec<T>>,
    /// The packages that have no error.
    pub rendered: Vec<RenderedPackage>,
    pub diagnostics: Vec<Diagnostic>,
    /// A note for each part of a kustomization that was not taken into account.
    pub unfollowed: Vec<Diagnostic>,
}

impl PlannedPackage<'_> {
    /// Whether a render is known to be due. Other functions of a pipeline may change what this one generates.
    pub fn is_stale(&self) -> bool {
        !self.is_rendered && !self.package.has_other_mutators()
    }
}

impl Loader<'_> {
    /// `take` is given each package while its files are in memory.
    pub fn load<T: Send + Sync>(
        &self,
        take: impl Fn(PlannedPackage<'_>) -> T + Sync,
    ) -> Result<Loaded<T>> {
        // As under kpt, a package sees its subpackages already rendered.
        let depth = |root: &&PathBuf| root.components().count();
        let mut roots = Vec::from_iter(&self.workspace.packages);
        roots.sort_by_cached_key(|root| Reverse(depth(root)));
        let mut by_root: BTreeMap<PathBuf, Loaded<T>> = BTreeMap::new();
        for level in roots.chunk_by(|a, b| depth(a) == depth(b)) {
            let loaded = level.par_iter().map(|root| {
                let folder = self.read_with_subpackages(root, &by_root)?;
                Ok((PathBuf::clone(root), self.load_package(&folder, &take)))
            });
            let loaded: Vec<_> = loaded.collect::<Result<_>>()?;
            by_root.extend(loaded);
        }

        let mut all = Loaded {
            planned: Some(Vec::new()),
            rendered: Vec::new(),
            diagnostics: Vec::new(),
            unfollowed: Vec::new(),
        };
        for (root, mut loaded) in by_root {
            self.workspace.rebase(&root, &mut loaded.diagnostics);
            all.append(loaded);
        }
        if let Some(kustomize) = self.kustomize {
            let load = |plugin| self.load_plugin(plugin, kustomize, &take);
            let plugins: Vec<_> = self.workspace.plugins.par_iter().map(load).collect();
            for loaded in plugins {
                all.append(loaded?);
            }
        }
        if self.workspace.packages.is_empty() && self.workspace.plugins.is_empty() {
            // A config that cannot be parsed is the likeliest cause, and reading the items reports it.
            self.package_of(&self.workspace.read(&self.workspace.start)?, &mut all.diagnostics);
        }
        if all.planned.as_ref().is_some_and(Vec::is_empty) {
            all.report_missing_config(self.workspace);
        }
        if self.invocation.purpose != Purpose::Inspect {
            all.diagnostics.extend(package_rules::check(&all.rendered, self.workspace));
        }
        Ok(all)
    }

    /// Runs the function as kustomize would.
    fn load_plugin<T>(
        &self,
        plugin: &Plugin,
        kustomize: Kustomize,
        take: impl Fn(PlannedPackage<'_>) -> T,
    ) -> Result<Loaded<T>> {
        let mut diagnostics = Vec::new();
        let configs = kustomize.configs(plugin, &mut diagnostics)?;
        let resources = kustomize.resources(plugin, &mut diagnostics)?;
        let package = resources.package(self.invocation.clone());
        let Evaluation { fleet, rendered, verdict } = evaluate(&package, configs, self.keyring);
        let fleet = if has_error(&diagnostics) { None } else { fleet };
        let unfollowed = diagnostics.extract_if(.., |each| each.is_note()).collect();
        diagnostics.extend(verdict.diagnostics);
        self.workspace.rebase(&plugin.folder, &mut diagnostics);
        let planned = fleet.map(|Fleet { clusters, allowances, .. }| {
            vec![take(PlannedPackage {
                package: &package,
                folder: &plugin.folder,
                path: &self.workspace.path_to(&plugin.folder),
                clusters,
                allowances: &allowances,
                checkout: self.workspace.checkout(),
                is_rendered: true,
                new_items: rendered.as_ref().map_or(&[], |rendered| &rendered.changes.added),
            })]
        });
        Ok(Loaded { planned, rendered: Vec::new(), diagnostics, unfollowed })
    }

    fn read_with_subpackages<T>(
        &self,
        root: &Path,
        loaded: &BTreeMap<PathBuf, Loaded<T>>,
    ) -> Result<Folder> {
        let mut edits = Vec::new();
        for (inner, loaded) in loaded.range(root.to_owned()..) {
            let Some(inner) = inner.strip_prefix(root).ok().and_then(Path::to_str) else { break };
            edits.extend(
                loaded.rendered.iter().flat_map(|each| &each.edits).map(|edit| (inner, edit)),
            );
        }
        let mut folder = self.workspace.read(root)?;
        folder.overlay(edits.into_iter());
        Ok(folder)
    }

    fn package_of<'f>(
        &'f self,
        folder: &'f Folder,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Package<'f> {
        folder.package(self.workspace.checkout(), self.invocation, self.progress, diagnostics)
    }

    fn load_package<T>(
        &self,
        folder: &Folder,
        take: impl Fn(PlannedPackage<'_>) -> T,
    ) -> Loaded<T> {
        let configs = self.workspace.configs_of(folder);
        let mut of_files = Vec::new();
        let package = self.package_of(folder, &mut of_files);
        if has_error(&of_files) || configs.is_empty() {
            // Sealing would report the unreadable files as missing, with advice that could lose a key.
            let of_plan = evaluate(&package, configs, None).verdict.diagnostics;
            of_files.extend(of_plan.into_iter().filter(Diagnostic::is_error));
            let planned = if has_error(&of_files) { None } else { Some(Vec::new()) };
            return Loaded {
                planned,
                rendered: Vec::new(),
                diagnostics: of_files,
                unfollowed: Vec::new(),
            };
        }

        // The rules for files do not hold for a config that only kustomize renders.
        let is_for_kustomize = self.invocation.purpose == Purpose::Inspect
            && configs.iter().all(ConfigInput::is_plugin)
            && package.clusters().next().is_none();
        let keyring = if is_for_kustomize { None } else { self.keyring };
        let Evaluation { fleet, rendered, verdict } = evaluate(&package, configs, keyring);
        let mut diagnostics = verdict.diagnostics;

        let path = self.workspace.path_to(&folder.root);
        let mut packages = Vec::new();
        if let (Some(fleet), Some(rendered)) = (&fleet, rendered)
            && !has_error(&diagnostics)
        {
            let rendered = RenderedPackage::new(
                folder,
                path.clone(),
                &package,
                fleet,
                rendered,
                verdict.unused_allowances,
            );
            diagnostics.extend(workspace::check_targets(folder, &rendered.edits));
            if let Some(checkout) = self.workspace.checkout() {
                diagnostics.extend(checkout.check(&folder.root, fleet, &rendered.edits));
            }
            consolidate(&mut diagnostics);
            packages.push(rendered);
        }

        // A file that was skipped may be why the run fails, so its warning is kept even then.
        let reported: HashSet<_> = diagnostics.iter().map(|each| &each.file).collect();
        of_files.retain(|skipped| !reported.contains(&skipped.file));
        let is_rendered = is_for_kustomize || packages.iter().any(|each| each.edits.is_empty());
        let planned = fleet.map(|Fleet { clusters, allowances, .. }| {
            vec![take(PlannedPackage {
                package: &package,
                folder: &folder.root,
                path: &path,
                clusters,
                allowances: &allowances,
                checkout: self.workspace.checkout(),
                is_rendered,
                new_items: &[],
            })]
        });
        Loaded {
            planned,
            rendered: packages,
            diagnostics: [of_files, diagnostics].concat(),
            unfollowed: Vec::new(),
        }
    }
}

impl<T> Loaded<T> {
    fn append(&mut self, next: Loaded<T>) {
        match (&mut self.planned, next.planned) {
            (Some(all), Some(more)) => all.extend(more),
            _ => self.planned = None,
        }
        self.rendered.extend(next.rendered);
        self.diagnostics.extend(next.diagnostics);
        self.unfollowed.extend(next.unfollowed);
    }

    fn report_missing_config(&mut self, workspace: &Workspace) {
        if !has_error(&self.diagnostics) {
            let (cause, remedy) = if workspace.plugins.is_empty() {
                (
                    "the folder has no config of `kind: ClusterBootstrap`",
                    "create one with `bootstrap-cluster init DIR --cluster NAME`",
                )
            } else {
                (
                    "kustomize renders the folder's only config",
                    "run `bootstrap-cluster seal DIR` and build it, or take it out of its kustomization to get files",
                )
            };
            self.diagnostics.push(Diagnostic::new(Code::MISSING_CONFIG, cause, remedy));
        }
        self.planned = None;
    }

    /// For a command whose own report is no place for a render's warnings and notes.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.diagnostics.iter().filter(|each| each.is_error()).cloned().collect()
    }
}
