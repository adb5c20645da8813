//! Reads, on request, the files around a package that are not among its items.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::conflict::{self, Settled};
use super::ignore::{Ignore, IgnoreFiles};
use crate::krm::path;
use crate::package::{Disk, File};
use crate::workspace::text;

/// More than any manifest that an API server accepts.
const MAX_BYTES: u64 = 16 << 20;
/// A larger file is not searched for secrets.
const MAX_SKIMMED_BYTES: u64 = 4 << 20;
/// As for Git, a file is binary if this much of it has a null character.
const BINARY_TEST_BYTES: u64 = 8000;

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

    /// `None` if the file is outside what may be read.
    fn locate(&self, file: &str) -> Option<PathBuf> {
        let file = path::join(&self.package, file);
        (!path::is_outside(&file)).then(|| self.top.join(file))
    }

    /// The files below a folder, without the folders that `is_skipped` accepts.
    fn walk(&self, folder: &str, is_skipped: impl Fn(&Path) -> bool) -> Option<Vec<String>> {
        let mut open = vec![(folder.to_owned(), self.locate(folder)?)];
        let mut files = Vec::new();
        while let Some((folder, on_disk)) = open.pop() {
            for entry in fs::read_dir(on_disk).into_iter().flatten().flatten() {
                let name = path::join(&folder, &entry.file_name().to_string_lossy());
                if !entry.file_type().ok()?.is_dir() {
                    files.push(name);
                } else if !is_skipped(&entry.path()) {
                    open.push((name, entry.path()));
                }
            }
        }
        Some(files)
    }
}

impl Disk for PackageDisk<'_> {
    fn reaches(&self, file: &str) -> bool {
        self.locate(file).is_some()
    }

    fn read(&self, file: &str) -> File {
        let Some(on_disk) = self.locate(file) else { return File::Unknown };
        match fs::symlink_metadata(&on_disk) {
            Ok(metadata) if metadata.is_file() && metadata.len() <= MAX_BYTES => {}
            Ok(metadata) if metadata.is_symlink() => return File::Link,
            Ok(metadata) if metadata.is_dir() => return File::Missing,
            Err(error) if error.kind() == ErrorKind::NotFound => return File::Missing,
            _ => return File::Unknown,
        }
        let bytes = fs::File::open(&on_disk).and_then(|source| text::read_up_to(source, MAX_BYTES));
        let decoded =
            bytes.ok().flatten().and_then(|bytes| text::decode(&bytes).ok().map(String::from));
        let Some(text) = decoded else { return File::Unknown };
        // The file may be of another package, which the same run renders.
        match conflict::settle(&on_disk, &text) {
            Some(Settled::Text(settled)) => File::Text(settled),
            _ => File::Text(text),
        }
    }

    fn skim(&self, file: &str) -> Option<String> {
        let on_disk = self.locate(file)?;
        let metadata = fs::symlink_metadata(&on_disk).ok()?;
        if !metadata.is_file() || metadata.len() > MAX_SKIMMED_BYTES {
            return None;
        }
        let source = fs::File::open(on_disk).ok()?;
        let mut bytes = Vec::new();
        (&source).take(BINARY_TEST_BYTES).read_to_end(&mut bytes).ok()?;
        if encoding_rs::UTF_8.decode(&bytes).0.contains('\0') {
            return None;
        }
        source.take(MAX_SKIMMED_BYTES).read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn files_below(&self, folder: &str) -> Option<Vec<String>> {
        self.walk(folder, |_| false)
    }

    fn unignored_files_below(&self, folder: &str) -> Vec<String> {
        let is_skipped = |folder: &Path| {
            folder.ends_with(".git")
                || self.checkout.is_some_and(|checkout| checkout.ignores_folder(folder))
        };
        let mut files = self.walk(folder, is_skipped).unwrap_or_default();
        files.retain(|file| !self.is_git_ignored(file));
        files
    }

    fn files_of_repository(&self) -> Vec<String> {
        let files = self.unignored_files_below(&path::relative(&self.package, ""));
        files
            .iter()
            .map(|file| path::relative(&self.package, &path::join(&self.package, file)))
            .collect()
    }

    fn is_at(&self, url: Option<&str>, folder: &str) -> bool {
        self.package == folder && self.checkout.is_some_and(|checkout| checkout.is_clone_of(url))
    }

    fn is_git_ignored(&self, file: &str) -> bool {
        let on_disk = self.top.join(path::join(&self.package, file));
        self.checkout.is_some_and(|checkout| checkout.ignores(&on_disk))
    }

    fn is_source_ignored(&self, file: &str) -> bool {
        self.sourceignore.covers(&path::join(&self.package, file))
    }
}
