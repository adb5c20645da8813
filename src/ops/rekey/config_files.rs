//! The files of the configs that hold Secrets, or that a kustomize build needs them in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::diagnostic::Code;
use crate::ops::evaluate::evaluate;
use crate::ops::kustomize::Kustomize;
use crate::ops::seal::overlay::has_withdrawn_recipient;
use crate::ops::seal::target::{self, NewPatch};
use crate::package::Invocation;
use crate::workspace::{Plugin, Workspace, kustomization};

#[derive(Default)]
pub struct ConfigFiles {
    /// By file, the entry of a kustomization that leads to it.
    pub plugins: BTreeMap<PathBuf, Option<Plugin>>,
    new_patches: Vec<NewPatch>,
}

impl ConfigFiles {
    /// Leaves in the workspace only the packages to render. A config that only kustomize renders
    /// must not get generated files next to it.
    pub fn take(workspace: &mut Workspace) -> Result<ConfigFiles> {
        let folder = workspace.read(&workspace.start)?;
        let mut files = ConfigFiles::default();
        for file in folder.files_with_embedded_secrets() {
            files.add(folder.root.join(file));
        }
        for plugin in &workspace.plugins {
            files.add_plugin(plugin)?;
        }
        if !files.plugins.is_empty() {
            let locator = &workspace.locator;
            workspace.packages.retain(|package| locator.rendered_around(package) == Some(package));
        }
        Ok(files)
    }

    fn add(&mut self, file: PathBuf) {
        self.plugins.entry(file).or_insert_with_key(|file| Plugin::of_file(file));
    }

    fn add_plugin(&mut self, plugin: &Plugin) -> Result<()> {
        target::check_own(plugin)?;
        let mut own = target::existing(plugin)?;
        // A base may be outside the folder. It keeps the keys that it shares with other overlays.
        for file in &plugin.files {
            let configs = kustomization::objects_in(file)?;
            let has_keys =
                configs.iter().any(|config| !config["spec"]["generated"].entries().is_empty());
            if (has_keys && own.is_none()) || configs.iter().any(has_withdrawn_recipient) {
                self.add(file.clone());
            }
        }
        if own.is_none() && lacks_key(plugin)? {
            let patch = NewPatch::add_to(plugin, Kustomize::Run)?;
            own = Some(patch.file.clone());
            self.new_patches.push(patch);
        }
        self.plugins.extend(own.map(|file| (file, Some(plugin.clone()))));
        Ok(())
    }

    /// Without this, a new patch file is taken out again.
    pub fn keep_new_patches(&mut self) {
        for patch in self.new_patches.drain(..) {
            patch.keep();
        }
    }
}

/// Whether the build would ask for `seal`.
fn lacks_key(plugin: &Plugin) -> Result<bool> {
    let configs = Kustomize::Run.configs(plugin, &mut Vec::new())?;
    let resources = Kustomize::Run.resources(plugin, &mut Vec::new())?;
    let package = resources.package(Invocation::default());
    let found = evaluate(&package, configs, None).verdict.diagnostics;
    Ok(found.iter().any(|each| each.code == Some(Code::NEEDS_SEAL)))
}
