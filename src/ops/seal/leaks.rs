//! Looks for secrets in clear around a config, since a kustomize generator never sees a file.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check;
use crate::diagnostic::Diagnostic;
use crate::krm::path;
use crate::package::{Disk, Package, PackageSource};
use crate::secrets::SecretFile;
use crate::workspace::{Checkout, PackageDisk};

/// Checks the files below the config's folder, and the `given` ones, if Git could commit them.
/// `config` is absolute.
pub fn around(config: &Path, given: &[SecretFile]) -> Vec<Diagnostic> {
    let Some(folder) = config.parent() else { return Vec::new() };
    let Some(checkout) = Checkout::around(folder) else { return Vec::new() };
    let disk = PackageDisk::new(folder, Some(&checkout));
    let mut unread_files = BTreeSet::from_iter(disk.unignored_files_below(""));
    for file in given.iter().filter_map(|secret| Path::new(&secret.file).canonicalize().ok()) {
        if file.starts_with(&checkout.root) {
            let file = path::relative(&checkout.path_of(folder), &checkout.path_of(&file));
            unread_files.insert(file);
        }
    }
    let source = PackageSource { unread_files, disk: Box::new(disk), ..PackageSource::default() };
    check::scan_files(&Package::new(Vec::new(), source))
}
