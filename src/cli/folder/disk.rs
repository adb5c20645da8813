//! Reads, on request, the files around a package that are not among its items.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::ignore::{Ignore, IgnoreFiles};
use crate::cli::text;
use crate::krm::path;
use crate::package::{Disk, File};

/// More than any manifest that an API server accepts.
const MAX_BYTES: u64 = 16 << 20;

pub struct PackageDisk<'c> {
    checkout: Option<&'c Checkout>,
    /// The checkout, or else the package. Nothing outside it is read.
    top: PathBuf,
    package: String,
    sourceignore: IgnoreFiles,
}

impl<'c> PackageDisk<'c> {
    pub fn new(package: &Path, checkout: Option<&'c Checkout>) -> Self {
        let top = checkout.map_or(package, |checkout| &checkout.root);
        PackageDisk {
            checkout,
            top: top.to_owned(),
            package: checkout.map(|checkout| checkout.path_of(package)).unwrap_or_default(),
            sourceignore: IgnoreFiles::new(top, ".sourceignore", Ignore::default()),
        }
    }
}

impl Disk for PackageDisk<'_> {
    fn read(&self, file: &str) -> File {
        let file = path::join(&self.package, file);
        if path::is_outside(&file) {
            return File::Unknown;
        }
        let on_disk = self.top.join(file);
        let size = match fs::symlink_metadata(&on_disk) {
            Ok(metadata) if metadata.is_file() => metadata.len(),
            Ok(metadata) if metadata.is_symlink() => return File::Link,
            Ok(metadata) if metadata.is_dir() => return File::Missing,
            Err(error) if error.kind() == ErrorKind::NotFound => return File::Missing,
            _ => return File::Unknown,
        };
        let bytes =
            fs::File::open(on_disk).and_then(|source| text::read_up_to(source, MAX_BYTES, size));
        let decoded =
            bytes.ok().flatten().and_then(|bytes| text::decode(&bytes).ok().map(String::from));
        decoded.map_or(File::Unknown, File::Text)
    }

    fn files_below(&self, folder: &str) -> Option<Vec<String>> {
        let mut open = vec![folder.to_owned()];
        if path::is_outside(&path::join(&self.package, folder)) {
            return None;
        }
        let mut files = Vec::new();
        while let Some(folder) = open.pop() {
            let entries = fs::read_dir(self.top.join(path::join(&self.package, &folder)));
            for entry in entries.into_iter().flatten().flatten() {
                let list = if entry.file_type().ok()?.is_dir() { &mut open } else { &mut files };
                list.push(path::join(&folder, &entry.file_name().to_string_lossy()));
            }
        }
        Some(files)
    }

    fn is_at(&self, url: Option<&str>, folder: &str) -> bool {
        self.package == folder && self.checkout.is_some_and(|checkout| checkout.is_clone_of(url))
    }

    fn is_source_ignored(&self, file: &str) -> bool {
        self.sourceignore.covers(&path::join(&self.package, file))
    }
}
