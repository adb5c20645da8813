//! The packages that a run on a folder renders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::checkout::Checkout;
use super::location::Locator;
use super::lock::Lock;
use super::scan::Folder;
use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::path;

pub struct Workspace {
    /// The folder that the user named. All paths are absolute.
    pub start: PathBuf,
    pub locator: Locator,
    /// How much a run reads from `start`.
    pub bytes: u64,
    /// The folder of each package. One may be above `start`.
    pub packages: BTreeSet<PathBuf>,
    start_folder: Mutex<Option<Folder>>,
    _lock: Lock,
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
            let packages = packages_of(&folder, &locator);
            match packages.first().filter(|outermost| !outermost.starts_with(&locked)) {
                Some(outermost) => locked.clone_from(outermost),
                None => {
                    return Ok(Workspace {
                        start,
                        locator,
                        bytes: folder.bytes,
                        packages,
                        start_folder: Mutex::new(Some(folder)),
                        _lock: lock,
                    });
                }
            }
        }
    }

    /// Each package is read from its own folder, so that its own `.krmignore` applies.
    pub fn read(&self, package: &Path) -> Result<Folder> {
        let known = self
            .start_folder
            .lock()
            .ok()
            .and_then(|mut folder| folder.take_if(|_| package == self.start));
        known.map_or_else(|| Folder::read(package), Ok)
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.locator.checkout.as_ref()
    }

    /// The configs in `folder` that belong to it, and not to a package inside or around it.
    pub fn configs_of(&self, folder: &Folder) -> Vec<ConfigInput> {
        let start = if self.start.starts_with(&folder.root) { &folder.root } else { &self.start };
        folder.configs(|file, config| {
            self.locator.package_of(&folder.root.join(file), config, start) == folder.root
        })
    }

    /// Makes the files that a package's diagnostics name relative to `start`.
    pub fn rebase(&self, package: &Path, diagnostics: &mut [Diagnostic]) {
        let prefix = self.path_to(package);
        for file in diagnostics.iter_mut().filter_map(|each| each.file.as_mut()) {
            *file = path::join(&prefix, file);
        }
    }

    /// The path from `start` to a package or a file.
    pub fn path_to(&self, target: &Path) -> String {
        let [from, to] = [&*self.start, target].map(|each| path::join("", &each.to_string_lossy()));
        path::relative(&from, &to)
    }
}

fn packages_of(folder: &Folder, locator: &Locator) -> BTreeSet<PathBuf> {
    let mut packages = BTreeSet::new();
    folder.configs(|file, config| {
        packages
            .insert(locator.package_of(&folder.root.join(file), config, &folder.root).to_owned());
        false
    });
    if packages.is_empty() {
        packages.extend(locator.rendered_around(&folder.root).map(Path::to_owned));
    }
    packages
}
