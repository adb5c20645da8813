//! One pass of `rekey`: a render, the Secrets in configs, and the user's own sealed files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::config_files::ConfigFiles;
use crate::check::Reseal;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::ops::kustomize::Kustomize;
use crate::ops::load::Loader;
use crate::ops::rendered::{self, RenderedPackage};
use crate::ops::seal::{SealedConfig, Sealing};
use crate::package::Invocation;
use crate::secrets::{self, Keyring};
use crate::tools::Sops;
use crate::workspace::{self, Lock, Progress, Workspace};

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
        config_files: &ConfigFiles,
        invocation: &Invocation,
        keyring: &Keyring,
        progress: &Progress<'_>,
    ) -> Result<Pass> {
        let mut diagnostics = Vec::new();
        let mut packages = Vec::new();
        if config_files.plugins.is_empty() || !workspace.packages.is_empty() {
            let loaded =
                Loader { workspace, invocation, keyring: Some(keyring), kustomize: None, progress }
                    .load(|_| ())?;
            packages = loaded.rendered;
            diagnostics = loaded.diagnostics;
        }
        let mut reseals = BTreeMap::new();
        for package in &mut packages {
            for reseal in package.reseals.drain(..) {
                let file =
                    workspace.start.join(path::join(&package.path, &reseal.file)).canonicalize()?;
                // A hub's package sees the files of a package that it syncs, whose own render seals them.
                if !reseal.is_ours || file.starts_with(&package.root) {
                    reseals.insert(file, reseal);
                } else if !workspace.packages.iter().any(|root| file.starts_with(root)) {
                    let cause = "the files of another package need other keys too, and its clusters may need new ones";
                    diagnostics.push(Diagnostic::new(
                        Code::WITHDRAWN_KEY,
                        cause,
                        "run this at the top of the repository",
                    ));
                    break;
                }
            }
        }

        let mut configs = Vec::new();
        for (file, plugin) in &config_files.plugins {
            let name = workspace.path_to(file);
            let sealing = Sealing {
                file,
                name: &name,
                plugin: plugin.as_ref(),
                kustomize: Kustomize::Run,
                secrets: &[],
                invocation,
                keyring,
            };
            configs.push(sealing.run(&mut diagnostics)?);
        }
        let has_edits = packages.iter().any(|package| !package.edits.is_empty());
        let changed = configs.iter().filter(|config| config.text.is_some());
        let changed: BTreeSet<PathBuf> = changed.map(|config| config.file.clone()).collect();
        let (waiting_configs, mut configs): (Vec<SealedConfig>, _) = configs
            .into_iter()
            .partition(|config| has_edits || !config.base_files.is_disjoint(&changed));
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

    /// Whether a package takes its keys from another, and so may change only in a later pass.
    pub fn has_follower(&self) -> bool {
        self.packages.len() > 1 && self.packages.iter().any(|package| package.follows_key)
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
            files.extend(package.files());
        }
        let configs = self.configs.iter().chain(&self.waiting_configs);
        let configs = configs.filter(|config| config.text.is_some()).map(|config| &config.file);
        files.extend(configs.chain(self.reseals.keys()).map(|file| workspace.path_to(file)));
        files
    }

    /// Nothing is written unless sops can seal every file.
    pub fn write(self, keyring: &Keyring, lock: &Lock, progress: &Progress<'_>) -> Result<()> {
        let resealed = self.run_sops(keyring)?;
        if self.configs.iter().any(|config| config.text.is_some()) {
            lock.require()?;
        }
        rendered::write_all(&self.packages, lock, progress)?;
        let configs =
            self.configs.iter().filter_map(|each| Some((&*each.file, each.text.as_ref()?)));
        for (file, text) in configs.chain(resealed.iter().map(|(file, text)| (*file, text))) {
            workspace::replace_file(file, text)
                .with_context(|| format!("cannot update {}", file.display()))?;
        }
        Ok(())
    }

    fn run_sops(&self, keyring: &Keyring) -> Result<Vec<(&Path, String)>> {
        if self.reseals.is_empty() {
            return Ok(Vec::new());
        }
        let sops = Sops::new()?;
        // All results are collected first, so that the error is always that of the first file.
        let results: Vec<Result<(&Path, String)>> = self
            .reseals
            .par_iter()
            .map(|(file, reseal)| Ok((file.as_path(), seal_again(&sops, file, reseal, keyring)?)))
            .collect();
        results.into_iter().collect()
    }
}

/// Opens the file with one of the user's keys, or else with the key of the cluster that reads it.
fn seal_again(sops: &Sops, file: &Path, reseal: &Reseal, keyring: &Keyring) -> Result<String> {
    let present: Vec<&str> = reseal.present.iter().map(String::as_str).collect();
    let own_keys = keyring.private_keys_for(&present);
    let cluster_keys = match &reseal.cluster_key {
        Some(sealed) if own_keys.is_empty() => secrets::private_keys_in(sealed, keyring),
        _ => Vec::new(),
    };
    let keys = own_keys.iter().map(|key| &**key).chain(&cluster_keys);
    let keys: Vec<&[u8]> = keys.map(|key| key.expose()).collect();
    sops.rotate(file, reseal, &keys).map_err(|error| {
        anyhow!(
            "cannot seal {} again; set SOPS_AGE_KEY_FILE to a key that decrypts it, or remove it [{}]\n{error}",
            file.display(),
            Code::NEEDS_PRIVATE_KEY.name
        )
    })
}
