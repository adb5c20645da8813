//! One pass of `rekey`: a render, the Secrets in configs, and the user's own sealed files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use crate::check::Reseal;
use crate::cli::console::Console;
use crate::cli::folder::{self, Workspace};
use crate::cli::packages::{self, RenderedPackage};
use crate::cli::programs::Sops;
use crate::cli::seal::{self, SealedConfig};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::package::Invocation;
use crate::secrets::{self, Keyring};

/// Returns the files of the configs that hold Secrets, and leaves in the workspace only the packages
/// to render. A config that only kustomize renders must not get generated files next to it.
pub fn take_config_files(workspace: &mut Workspace) -> Result<Vec<PathBuf>> {
    let folder = workspace.read(&workspace.start)?;
    let files = folder.files_with_embedded_secrets();
    let files: Vec<PathBuf> = files.into_iter().map(|file| folder.root.join(file)).collect();
    if !files.is_empty() {
        let locator = &workspace.locator;
        workspace.packages.retain(|package| locator.rendered_around(package) == Some(package));
    }
    Ok(files)
}

pub struct Pass {
    pub diagnostics: Vec<Diagnostic>,
    packages: Vec<RenderedPackage>,
    configs: Vec<SealedConfig>,
    /// They take their keys from a file that this pass changes, so they wait for the next.
    waiting_configs: Vec<SealedConfig>,
    /// By absolute path.
    reseals: BTreeMap<PathBuf, Reseal>,
}

impl Pass {
    pub fn plan(
        workspace: &Workspace,
        config_files: &[PathBuf],
        invocation: &Invocation,
        keyring: &Keyring,
        console: &Console<'_>,
    ) -> Result<Pass> {
        let mut diagnostics = Vec::new();
        let mut packages = Vec::new();
        if config_files.is_empty() || !workspace.packages.is_empty() {
            let (progress, discard) = (console.progress(), console.discard());
            packages = packages::render_all(
                workspace,
                invocation,
                keyring,
                &progress,
                discard,
                &mut diagnostics,
            )?;
        }
        let mut reseals = BTreeMap::new();
        for package in &mut packages {
            for reseal in package.reseals.drain(..) {
                let file = path::join(&package.path, &reseal.file);
                reseals.insert(workspace.start.join(file).canonicalize()?, reseal);
            }
        }

        let mut configs = Vec::new();
        for file in config_files {
            let name = workspace.path_to(file);
            configs.extend(seal::update(file, &name, &[], invocation, keyring, &mut diagnostics)?);
        }
        let has_edits = packages.iter().any(|package| !package.edits.is_empty());
        let changes_base = configs.iter().any(|config| !config.is_overlay && config.text.is_some());
        let (waiting_configs, mut configs): (Vec<SealedConfig>, _) = configs
            .into_iter()
            .partition(|config| has_edits || (changes_base && config.is_overlay));
        for config in &mut configs {
            for (file, reseal) in config.reseals.drain(..) {
                reseals.entry(file.canonicalize()?).or_insert(reseal);
            }
        }
        Ok(Pass { diagnostics, packages, configs, waiting_configs, reseals })
    }

    pub fn clusters_with_generated_key(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for package in &self.packages {
            names.extend(package.clusters_with_generated_key.iter().map(String::as_str));
        }
        for config in self.configs.iter().chain(&self.waiting_configs) {
            names.extend(config.clusters.iter().map(String::as_str));
        }
        names
    }

    /// The clusters that need no further key once this pass is written.
    pub fn served_clusters(&self) -> impl Iterator<Item = String> {
        let rendered =
            self.packages.iter().flat_map(|package| &package.clusters_with_generated_key);
        rendered.chain(self.configs.iter().flat_map(|config| &config.clusters)).cloned()
    }

    /// What it changes, from the folder that the user named.
    pub fn files(&self, workspace: &Workspace) -> BTreeSet<String> {
        let mut files = BTreeSet::new();
        for package in &self.packages {
            files.extend(package.edits.iter().map(|edit| path::join(&package.path, &edit.path)));
        }
        let configs = self.configs.iter().chain(&self.waiting_configs);
        let configs = configs.filter(|config| config.text.is_some()).map(|config| &config.file);
        files.extend(configs.chain(self.reseals.keys()).map(|file| workspace.path_to(file)));
        files
    }

    /// Nothing is written unless sops can seal every file.
    pub fn write(self, keyring: &Keyring) -> Result<()> {
        let resealed = self.run_sops(keyring)?;
        for package in &self.packages {
            package.writer.write(&package.edits, &|| {})?;
        }
        let configs =
            self.configs.iter().filter_map(|each| Some((&*each.file, each.text.as_ref()?)));
        for (file, text) in configs.chain(resealed.iter().map(|(file, text)| (*file, text))) {
            folder::replace_file(file, text)
                .with_context(|| format!("cannot update {}", file.display()))?;
        }
        Ok(())
    }

    fn run_sops(&self, keyring: &Keyring) -> Result<Vec<(&Path, String)>> {
        if self.reseals.is_empty() {
            return Ok(Vec::new());
        }
        let sops = Sops::new()?;
        let results = Vec::from_iter(&self.reseals).into_par_iter().map(|(file, reseal)| {
            let present: Vec<&str> = reseal.present.iter().map(String::as_str).collect();
            let own_keys = keyring.private_keys_for(&present);
            let mut cluster_keys = Vec::new();
            if let Some(sealed) = reseal.cluster_key.as_ref().filter(|_| own_keys.is_empty()) {
                cluster_keys = secrets::private_keys_in(sealed, keyring);
            }
            let keys = own_keys.iter().map(|key| &**key).chain(&cluster_keys);
            let keys: Vec<&[u8]> = keys.map(|key| key.expose()).collect();
            let text = sops.rotate(file, reseal, &keys).map_err(|error| {
                anyhow!(
                    "cannot seal {} again; set SOPS_AGE_KEY_FILE to a key that decrypts it, or remove it [{}]\n{error}",
                    file.display(),
                    Code::NEEDS_PRIVATE_KEY.name
                )
            })?;
            Ok((file.as_path(), text))
        }).collect::<Vec<_>>();
        results.into_iter().collect()
    }
}
