//! `explain CONFIG`: what a config would do. It writes nothing.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::context::Context;
use super::evaluate::evaluate;
use super::kustomize::Kustomize;
use super::load::{Loaded, Loader};
use super::selection;
use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::{ObjectExt, path};
use crate::package::{CONFIG_KIND, Invocation, Package, PackageSource};
use crate::plan::PlannedCluster;
use crate::workspace::{self, Plugin, Workspace, kustomization, text};

pub struct Options {
    /// A config's file, or a folder.
    pub target: PathBuf,
    pub cluster: Option<String>,
}

pub struct Report {
    /// `None` if they cannot be planned.
    pub clusters: Option<Vec<PlannedCluster>>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let target = &options.target;
    let mut report = if target.is_dir() {
        of_workspace(&Workspace::open(target)?, target, options, context)?
    } else {
        of_file(target, options, context)?
    };
    if let (Some(clusters), Some(wanted)) = (&mut report.clusters, &options.cluster) {
        let names: Vec<&str> = clusters.iter().map(|each| each.cluster().name.as_str()).collect();
        // A clone may be named `sites/edge-01`.
        let wanted = path::file_name(wanted);
        selection::check(Some(wanted), &names)?;
        clusters.retain(|each| each.cluster().name == wanted);
    }
    Ok(report)
}

fn of_workspace(
    workspace: &Workspace,
    folder: &Path,
    options: &Options,
    context: &Context,
) -> Result<Report> {
    let loader = Loader {
        workspace,
        invocation: &Invocation { preview: options.cluster.clone(), ..Invocation::inspect(folder) },
        keyring: Some(&context.users_keyring()),
        kustomize: Some(Kustomize::Follow),
        progress: &context.progress,
    };
    let Loaded { planned, mut diagnostics, unfollowed, .. } =
        loader.load(|planned| planned.clusters)?;
    let clusters: Option<Vec<_>> = planned.map(|packages| packages.into_iter().flatten().collect());
    if clusters.as_ref().is_some_and(|clusters| !clusters.is_empty()) {
        // The notes are about what a render would change.
        diagnostics.retain(|each| !each.is_note());
    }
    diagnostics.extend(unfollowed);
    Ok(Report { clusters, diagnostics })
}

fn of_file(file: &Path, options: &Options, context: &Context) -> Result<Report> {
    if let Some(plugin) = plugin_of(file)? {
        let workspace = Workspace::of_plugin(plugin);
        return of_workspace(&workspace, &workspace.start, options, context);
    }
    let name = file.display().to_string();
    let mut configs = match workspace::documents_of(&name, &text::read_file(file)?) {
        Ok(documents) => documents,
        Err(error) => {
            let diagnostics = vec![workspace::invalid_yaml(error, "fix the file").in_file(&name)];
            return Ok(Report { clusters: None, diagnostics });
        }
    };
    ensure!(!configs.is_empty(), "{name} is empty; write a ClusterBootstrap config in it");
    // Without a ClusterBootstrap, the file has a short form or a mistake.
    let is_config = |config: &ConfigInput| config.object.kind() == CONFIG_KIND;
    if configs.iter().any(is_config) {
        configs.retain(is_config);
    }

    if let Some(workspace) = Workspace::of_configs(file, &configs)? {
        return of_workspace(&workspace, &workspace.start, options, context);
    }
    let evaluation = evaluate(&Package::new(Vec::new(), PackageSource::default()), configs, None);
    Ok(Report {
        clusters: evaluation.fleet.map(|fleet| fleet.clusters),
        diagnostics: evaluation.verdict.diagnostics,
    })
}

/// What kustomize builds with the file, if that is a config or a patch for one.
fn plugin_of(file: &Path) -> Result<Option<Plugin>> {
    let Ok(file) = file.canonicalize() else { return Ok(None) };
    let Some(folder) = file.parent() else { return Ok(None) };
    if let Some(plugin) = Plugin::of_file(&file) {
        return Ok(Some(plugin));
    }
    let is_patch = kustomization::up_to_patch(folder, &file)?.is_some();
    Ok(is_patch.then(|| Plugin::of_folder(folder)))
}
