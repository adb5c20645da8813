//! The packages that a run on a folder renders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};

use super::checkout::Checkout;
use super::kustomization;
use super::location::{Locator, has_clusters_of};
use super::lock::Lock;
use super::plugins::Plugin;
use super::scan::Folder;
use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::ObjectExt;
use crate::krm::path::{self, KPTFILE};
use crate::package::CONFIG_KIND;
use crate::yaml::{self, Node};

pub struct Workspace {
    /// The folder that the user named. All paths are absolute.
    pub start: PathBuf,
    pub locator: Locator,
    /// How much a run reads from `start`.
    pub bytes: u64,
    /// The folder of each package. One may be above `start`.
    pub packages: BTreeSet<PathBuf>,
    /// The configs that kustomize renders, which belong to no package.
    pub plugins: Vec<Plugin>,
    start_folder: Mutex<Option<Folder>>,
    /// The configs of one file, which stand in for those of the package.
    chosen_configs: Option<Vec<ConfigInput>>,
    pub lock: Lock,
    /// By absolute path, the new texts that a command has for the user's files.
    staged: BTreeMap<PathBuf, String>,
}

impl Workspace {
    pub fn open(dir: &Path) -> Result<Workspace> {
        let start = dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?;
        ensure!(start.is_dir(), "{} is a file; name the folder that contains it", dir.display());

        let mut locked = start.clone();
        loop {
            let lock = Lock::take(&locked);
            let folder = Folder::read(&start)?;
            let locator = Locator::new(Checkout::around(&start));
            let plugins = plugins_of(&folder, &locator);
            let packages = packages_of(&folder, &plugins, &locator);
            match packages.first().filter(|outermost| !outermost.starts_with(&locked)) {
                Some(outermost) => locked.clone_from(outermost),
                None => {
                    return Ok(Workspace {
                        start,
                        locator,
                        bytes: folder.bytes,
                        packages,
                        plugins,
                        start_folder: Mutex::new(Some(folder)),
                        chosen_configs: None,
                        staged: BTreeMap::new(),
                        lock,
                    });
                }
            }
        }
    }

    /// The package of the `configs` in `file`, with only those configs. `None` if the file is in no
    /// package, because it is a pipe or a `.krmignore` covers it.
    pub fn of_configs(file: &Path, configs: &[ConfigInput]) -> Result<Option<Workspace>> {
        let Some((folder, locator)) = Workspace::folder_of_config(file, &configs[0].object)? else {
            return Ok(None);
        };
        Ok(Some(Workspace {
            start: folder.root.clone(),
            locator,
            bytes: folder.bytes,
            packages: BTreeSet::from([folder.root.clone()]),
            plugins: Vec::new(),
            chosen_configs: Some(configs.to_vec()),
            staged: BTreeMap::new(),
            lock: Lock::take(&folder.root),
            start_folder: Mutex::new(Some(folder)),
        }))
    }

    /// Only what kustomize builds with this entry.
    pub fn of_plugin(plugin: Plugin) -> Workspace {
        Workspace {
            start: plugin.folder.clone(),
            locator: Locator::new(Checkout::around(&plugin.folder)),
            bytes: 0,
            packages: BTreeSet::new(),
            chosen_configs: None,
            staged: BTreeMap::new(),
            lock: Lock::take(&plugin.folder),
            start_folder: Mutex::new(None),
            plugins: vec![plugin],
        }
    }

    /// The files of that package, without a lock.
    pub fn folder_of_config(file: &Path, config: &Node) -> Result<Option<(Folder, Locator)>> {
        if !file.is_file() || file.starts_with("/dev") {
            return Ok(None);
        }
        let file =
            file.canonicalize().with_context(|| format!("cannot open {}", file.display()))?;
        let own_folder = file.parent().context("the config is not in a folder")?;
        let locator = Locator::new(Checkout::around(own_folder));
        // As for a render from the top, which accepts any package above the config.
        let top = match &locator.checkout {
            Some(checkout) => &checkout.root,
            None => own_folder
                .ancestors()
                .find(|folder| folder.join(KPTFILE).is_file())
                .unwrap_or(own_folder),
        };
        let folder = Folder::read(locator.package_of(&file, config, top))?;
        let is_ignored = folder.would_ignore(&file.strip_prefix(&folder.root)?.to_string_lossy());
        Ok(if is_ignored { None } else { Some((folder, locator)) })
    }

    /// Each package is read from its own folder, so that its own `.krmignore` applies.
    pub fn read(&self, package: &Path) -> Result<Folder> {
        let slot = if package == self.start { self.start_folder.lock().ok() } else { None };
        let mut folder =
            slot.and_then(|mut slot| slot.take()).map_or_else(|| Folder::read(package), Ok)?;
        for (file, text) in &self.staged {
            if let Ok(inside) = file.strip_prefix(package) {
                folder.stage(&inside.to_string_lossy(), Some(text.clone()));
            }
        }
        Ok(folder)
    }

    /// A render sees the file with this text, and writes it only if it has no error.
    pub fn stage(&mut self, file: PathBuf, text: String) {
        self.staged.insert(file, text);
    }

    /// Forgets the staged files, once they are written.
    pub fn clear_stage(&mut self) {
        self.staged.clear();
    }

    /// Stages what `change` makes of the `spec` of each config that is rendered. It returns the number of configs.
    pub fn edit_configs(
        &mut self,
        mut change: impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<usize> {
        let mut count = 0;
        for package in self.packages.clone() {
            let folder = self.read(&package)?;
            for ConfigInput { mut object, source } in self.configs_of(&folder) {
                let (Some((name, map)), CONFIG_KIND) = (source, object.kind()) else {
                    bail!("a config in its short form cannot be edited; edit it yourself");
                };
                let file = package.join(&name);
                let old = self
                    .staged
                    .get(&file)
                    .or(folder.file(&name).map(|each| &each.text))
                    .cloned()
                    .unwrap_or_default();
                change(object.entry("spec"))?;
                let new = yaml::edit(&old, map.document(), &object).with_context(|| {
                    format!(
                        "cannot edit {} and keep its layout; edit it yourself",
                        self.path_to(&file)
                    )
                })?;
                if new != old {
                    self.stage(file, new);
                }
                count += 1;
            }
        }
        Ok(count)
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.locator.checkout.as_ref()
    }

    /// The configs in `folder` that belong to it, and not to a package inside or around it.
    pub fn configs_of(&self, folder: &Folder) -> Vec<ConfigInput> {
        if let Some(configs) = &self.chosen_configs {
            return configs.clone();
        }
        let start = if self.start.starts_with(&folder.root) { &folder.root } else { &self.start };
        folder.configs(|file, config| {
            let file = folder.root.join(file);
            !is_for_kustomize(&file, &self.plugins)
                && self.locator.package_of(&file, config, start) == folder.root
        })
    }

    /// Makes the files that a package's diagnostics name relative to `start`.
    pub fn rebase(&self, package: &Path, diagnostics: &mut [Diagnostic]) {
        if package == self.start {
            return;
        }
        let prefix = self.path_to(package);
        for file in diagnostics.iter_mut().filter_map(|each| each.file.as_mut()) {
            *file = path::join(&prefix, file);
        }
    }

    /// The path from `start` to a package or a file.
    pub fn path_to(&self, target: &Path) -> String {
        path_between(&self.start, target)
    }
}

/// The relative path from a folder to `target`, as messages and annotations show it.
pub fn path_between(folder: &Path, target: &Path) -> String {
    let [from, to] = [folder, target].map(|each| path::join("", &each.to_string_lossy()));
    path::relative(&from, &to)
}

fn is_for_kustomize(file: &Path, plugins: &[Plugin]) -> bool {
    plugins.iter().any(|plugin| plugin.claims(file))
}

/// A build of a config that is also rendered is only a preview.
fn plugins_of(folder: &Folder, locator: &Locator) -> Vec<Plugin> {
    let is_rendered = |file: &PathBuf| {
        let configs = kustomization::objects_in(file).unwrap_or_default();
        configs
            .iter()
            .any(|config| has_clusters_of(config, locator.package_of(file, config, &folder.root)))
    };
    let mut plugins = Plugin::all_for(folder, locator.checkout.as_ref());
    plugins.retain(|plugin| !plugin.files.iter().any(is_rendered));
    plugins
}

fn packages_of(folder: &Folder, plugins: &[Plugin], locator: &Locator) -> BTreeSet<PathBuf> {
    let mut packages = BTreeSet::new();
    folder.configs(|file, config| {
        let file = folder.root.join(file);
        if !is_for_kustomize(&file, plugins) {
            packages.insert(locator.package_of(&file, config, &folder.root).to_owned());
        }
        false
    });
    if packages.is_empty() && plugins.is_empty() {
        packages.extend(locator.rendered_around(&folder.root).map(Path::to_owned));
    }
    packages
}
