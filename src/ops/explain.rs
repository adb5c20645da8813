//! `explain CONFIG`: what a config would do. It writes nothing.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::context::Context;
use super::evaluate::evaluate;
use super::load::{Loaded, Loader};
use super::selection;
use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::ObjectExt;
use crate::package::{CONFIG_KIND, Invocation, Package, PackageSource};
use crate::plan::PlannedCluster;
use crate::workspace::{self, Workspace, text};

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
        of_workspace(&Workspace::open(target)?, target, context)?
    } else {
        of_file(target, context)?
    };
    if let (Some(clusters), Some(wanted)) = (&mut report.clusters, &options.cluster) {
        let names: Vec<&str> = clusters.iter().map(|each| each.cluster().name.as_str()).collect();
        selection::check(Some(wanted), &names)?;
        clusters.retain(|each| each.cluster().name == *wanted);
    }
    Ok(report)
}

fn of_workspace(workspace: &Workspace, folder: &Path, context: &Context) -> Result<Report> {
    let loader = Loader {
        workspace,
        invocation: &Invocation::inspect(folder),
        keyring: Some(&context.users_keyring()),
        progress: &context.progress,
    };
    let Loaded { planned, mut diagnostics, .. } = loader.load(|planned| planned.clusters)?;
    let clusters: Option<Vec<_>> = planned.map(|packages| packages.into_iter().flatten().collect());
    if clusters.as_ref().is_some_and(|clusters| !clusters.is_empty()) {
        // The notes are about what a render would change.
        diagnostics.retain(|each| !each.is_note());
    }
    Ok(Report { clusters, diagnostics })
}

fn of_file(file: &Path, context: &Context) -> Result<Report> {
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
        return of_workspace(&workspace, &workspace.start, context);
    }
    let evaluation = evaluate(&Package::new(Vec::new(), PackageSource::default()), configs, None);
    Ok(Report {
        clusters: evaluation.fleet.map(|fleet| fleet.clusters),
        diagnostics: evaluation.verdict.diagnostics,
    })
}
