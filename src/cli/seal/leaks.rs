//! Looks for secrets in clear around a config, since a kustomize generator never sees a file.

use std::path::{Path, PathBuf};

use crate::check;
use crate::cli::folder::{Checkout, PackageDisk};
use crate::diagnostic::Diagnostic;
use crate::krm::{Format, Host, path};
use crate::package::Disk;
use crate::package::Package;

/// Checks the files below the config's folder, and the `given` ones, if Git could commit them.
/// `config` is absolute.
pub fn around(config: &Path, given: &[PathBuf]) -> Vec<Diagnostic> {
    let Some(folder) = config.parent() else { return Vec::new() };
    let Some(checkout) = Checkout::around(folder) else { return Vec::new() };
    let disk = PackageDisk::new(folder, Some(&checkout));
    let mut package = Package::new(Vec::new(), Host::FILES, Format::Document);
    package.disk = &disk;
    package.unread_files.extend(disk.unignored_files_below(""));
    for file in given.iter().filter_map(|file| file.canonicalize().ok()) {
        if file.starts_with(&checkout.root) {
            let file = path::relative(&checkout.path_of(folder), &checkout.path_of(&file));
            package.unread_files.insert(file);
        }
    }
    check::scan_files(&package)
}
