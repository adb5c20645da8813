//! `.krmignore`, `.gitignore` and `.sourceignore`, which share one syntax.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use crate::cli::text;
use crate::krm::path;

#[derive(Default)]
pub struct Ignore {
    folder: String,
    patterns: Search,
}

impl Ignore {
    pub fn parse(folder: &str, text: &str) -> Ignore {
        // Unlike Git, kpt trims the start of a line too.
        let patterns = Search::from_overrides(text.lines().map(str::trim), Default::default());
        Ignore { folder: folder.to_owned(), patterns }
    }

    pub fn covers(&self, file: &str, is_folder: bool) -> bool {
        self.verdict(file, is_folder) == Some(true)
    }

    /// `None` if no pattern matches.
    fn verdict(&self, file: &str, is_folder: bool) -> Option<bool> {
        let relative = path::below(file, &self.folder).unwrap_or(file);
        self.patterns
            .pattern_matching_relative_path(relative.into(), Some(is_folder), Case::Sensitive)
            .map(|last| !last.pattern.is_negative())
    }
}

/// The files with one name in a tree of folders, of which the nearest wins, as in Git.
pub struct IgnoreFiles {
    root: PathBuf,
    name: &'static str,
    fallback: Ignore,
    by_folder: Mutex<HashMap<String, Ignore>>,
}

impl IgnoreFiles {
    pub fn new(root: &Path, name: &'static str, fallback: Ignore) -> Self {
        IgnoreFiles { root: root.to_owned(), name, fallback, by_folder: Mutex::default() }
    }

    pub fn covers(&self, file: &str) -> bool {
        let mut by_folder = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        let mut covers = |entry: &str, is_folder: bool| {
            let nearest = path::ancestors(entry).find_map(|folder| {
                let ignore = by_folder.entry(folder.to_owned()).or_insert_with(|| {
                    let bytes =
                        fs::read(self.root.join(folder).join(self.name)).unwrap_or_default();
                    Ignore::parse(folder, &text::decode(&bytes).unwrap_or_default())
                });
                ignore.verdict(entry, is_folder)
            });
            nearest.unwrap_or_else(|| self.fallback.covers(entry, is_folder))
        };
        covers(file, false)
            || path::ancestors(file).any(|folder| !folder.is_empty() && covers(folder, true))
    }
}

#[cfg(test)]
mod tests {
    use super::Ignore;

    #[test]
    fn patterns_mean_what_they_mean_to_git() {
        for (patterns, file, is_ignored) in [
            ("b[^a].yaml", "pkg/bx.yaml", true),
            ("b[^a].yaml", "pkg/ba.yaml", false),
            ("[[:digit:]].yaml", "pkg/deep/1.yaml", true),
            ("\\#a.yaml", "pkg/#a.yaml", true),
            ("#a.yaml", "pkg/#a.yaml", false),
            ("/a.yaml", "pkg/deep/a.yaml", false),
            ("deep/**/a.yaml", "pkg/deep/x/y/a.yaml", true),
            ("*.yaml\r\n!a.yaml\r\n", "pkg/a.yaml", false),
            ("  a.yaml  ", "pkg/a.yaml", true),
            ("a.yaml/", "pkg/a.yaml", false),
        ] {
            let ignore = Ignore::parse("pkg", patterns);
            assert_eq!(ignore.covers(file, false), is_ignored, "{patterns:?} on {file}");
        }
    }
}
