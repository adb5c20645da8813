//! `.krmignore`, `.gitignore` and `.sourceignore`, which share one syntax.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use super::git_index::GitIndex;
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

    /// Git and Flux take the bytes as they are, so a file in UTF-16 ignores nothing for them.
    fn parse_as_git(folder: &str, bytes: &[u8]) -> Ignore {
        let mut patterns = Search::default();
        // It fails only for a path that is not text, and it is given none.
        _ = patterns.add_patterns_buffer(bytes, "", None, Default::default());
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
    index: Option<GitIndex>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    rules_by_folder: HashMap<String, Ignore>,
    is_ignored_by_folder: HashMap<String, bool>,
}

impl IgnoreFiles {
    pub fn new(root: &Path, name: &'static str, fallback: Ignore) -> Self {
        IgnoreFiles { root: root.to_owned(), name, fallback, index: None, cache: Mutex::default() }
    }

    /// Git commits a file that has been added, whatever the patterns say. `index` lists those.
    pub fn except_tracked(self, index: PathBuf) -> Self {
        IgnoreFiles { index: Some(GitIndex::at(index)), ..self }
    }

    pub fn covers(&self, file: &str) -> bool {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let is_matched = self.matches_folder(path::folder(file), &mut cache)
            || self.matches(file, false, &mut cache);
        is_matched && !self.index.as_ref().is_some_and(|index| index.has(file))
    }

    /// Whether it covers every file that is in the folder, or could be.
    pub fn covers_folder(&self, folder: &str) -> bool {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        self.matches_folder(folder, &mut cache)
            && !self.index.as_ref().is_some_and(|index| index.has_any_below(folder))
    }

    /// Whether a pattern matches the folder or one above it.
    fn matches_folder(&self, folder: &str, cache: &mut Cache) -> bool {
        if folder.is_empty() {
            return false;
        }
        if let Some(&known) = cache.is_ignored_by_folder.get(folder) {
            return known;
        }
        let is_ignored =
            self.matches_folder(path::folder(folder), cache) || self.matches(folder, true, cache);
        cache.is_ignored_by_folder.insert(folder.to_owned(), is_ignored);
        is_ignored
    }

    fn matches(&self, entry: &str, is_folder: bool, cache: &mut Cache) -> bool {
        for folder in path::ancestors(entry) {
            let rules = cache.rules_by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let bytes = fs::read(self.root.join(folder).join(self.name)).unwrap_or_default();
                Ignore::parse_as_git(folder, &bytes)
            });
            if let Some(verdict) = rules.verdict(entry, is_folder) {
                return verdict;
            }
        }
        self.fallback.covers(entry, is_folder)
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
