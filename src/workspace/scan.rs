//! The YAML and JSON files below a folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::conflict::{self, Settled};
use super::ignore::Ignore;
use super::walk::{Contents, File, TEMPORARY_ENDING, Walker};
use crate::diagnostic::Diagnostic;
use crate::krm::path;

#[derive(Default)]
pub struct Folder {
    pub root: PathBuf,
    /// Sorted by path.
    pub(super) files: Vec<File>,
    /// All other files.
    pub(super) unread: Vec<String>,
    pub(super) not_text: Vec<Diagnostic>,
    /// For each file that the run sees in another version, what is on disk.
    pub(super) on_disk: BTreeMap<String, Option<String>>,
    /// Temporary files of a run that was killed.
    pub(super) leftovers: Vec<String>,
    /// By the folder of the package that each belongs to.
    ignores: HashMap<String, Arc<Ignore>>,
    /// How much was read from disk.
    pub bytes: u64,
}

impl Folder {
    pub fn read(root: &Path) -> Result<Folder> {
        let mut folder = Folder { root: root.to_owned(), ..Folder::default() };
        let walker = Walker { root, bytes: 0.into() };
        let mut level = vec![(String::new(), Some(Arc::default()))];
        while !level.is_empty() {
            let found: Vec<Contents> = level
                .par_drain(..)
                .map(|subfolder| walker.read(subfolder))
                .collect::<Result<_>>()?;
            for contents in found {
                level.extend(contents.subfolders);
                folder.ignores.extend(contents.ignore);
                folder.files.extend(contents.files);
                folder.not_text.extend(contents.not_text);
                for path in contents.unread {
                    if path.ends_with(TEMPORARY_ENDING) {
                        folder.leftovers.push(path)
                    } else {
                        folder.unread.push(path)
                    }
                }
            }
        }
        folder.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        folder.settle_conflicts();
        Ok(Folder { bytes: walker.bytes.into_inner(), ..folder })
    }

    fn settle_conflicts(&mut self) {
        let settle = |file: &File| {
            Some((file.path.clone(), conflict::settle(&self.root.join(&file.path), &file.text)?))
        };
        for (file, settled) in self.files.par_iter().filter_map(settle).collect::<Vec<_>>() {
            match settled {
                Settled::Text(text) => self.stage(&file, Some(text)),
                Settled::Discarded => self.stage(&file, None),
            }
        }
    }

    /// The run sees the file with this text, and writes it with the rest of its edits.
    pub(super) fn stage(&mut self, path: &str, text: Option<String>) {
        let position = self.files.partition_point(|file| file.path.as_str() < path);
        let old = self.file(path).is_some().then(|| self.files.remove(position).text);
        self.on_disk.entry(path.to_owned()).or_insert(old);
        if let Some(text) = text {
            self.files.insert(position, File { path: path.to_owned(), text });
        }
    }

    pub(super) fn file(&self, path: &str) -> Option<&File> {
        let position = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[position])
    }

    /// Whether a `.krmignore` covers the file, which need not exist.
    pub fn would_ignore(&self, file: &str) -> bool {
        let covers = |entry: &str, is_folder: bool| {
            let ignore = path::ancestors(entry).find_map(|folder| self.ignores.get(folder));
            ignore.is_some_and(|ignore| ignore.covers(entry, is_folder))
        };
        covers(file, false)
            || path::ancestors(file).any(|folder| !folder.is_empty() && covers(folder, true))
    }
}
