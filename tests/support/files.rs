//! Whole folders of files, read, compared and written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, fs};

/// Every regular file below a folder, `.git` aside, by relative path.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Snapshot(pub BTreeMap<String, Vec<u8>>);

impl Snapshot {
    pub fn of(folder: &Path) -> Self {
        let mut snapshot = Self::default();
        snapshot.add_folder(folder, "");
        snapshot
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str) {
        let entries = fs::read_dir(folder)
            .unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
        for entry in entries.map(Result::unwrap) {
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let kind = entry.file_type().unwrap();
            if kind.is_dir() && entry.file_name() != ".git" {
                self.add_folder(&entry.path(), &format!("{path}/"));
            } else if kind.is_file() {
                self.0.insert(path, fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn write_to(&self, folder: &Path) {
        for (path, content) in &self.0 {
            write(&folder.join(path), content);
        }
    }

    pub fn paths(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// The files that only one side has, or that differ.
    pub fn changed_since(&self, earlier: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.0.keys().chain(earlier.0.keys()).collect();
        let changed = paths.into_iter().filter(|path| self.0.get(*path) != earlier.0.get(*path));
        changed.cloned().collect()
    }

    pub fn files_containing(&self, needle: impl AsRef<[u8]>) -> Vec<&str> {
        let needle = needle.as_ref();
        self.0
            .iter()
            .filter(|(_, content)| content.windows(needle.len()).any(|window| window == needle))
            .map(|(path, _)| path.as_str())
            .collect()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(path, content)| {
            write!(formatter, "\n==> {path}\n{}", String::from_utf8_lossy(content))
        })
    }
}

/// Writes a file and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[track_caller]
pub fn read(path: &Path) -> String {
    fs::read_to_string(path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}
