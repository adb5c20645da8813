//! Parses a folder's files into the items of a package.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::checkout::Checkout;
use super::configs::invalid_yaml;
use super::disk::PackageDisk;
use super::recognise;
use super::scan::Folder;
use super::walk::File;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{conflict_in, path};
use crate::package::{Invocation, Item, Package, PackageSource};
use crate::yaml::{self, Position};

/// Called with what is being done, and to how many things, once for each of them.
pub type Progress<'p> = dyn Fn(&'static str, usize) + Sync + 'p;

impl Folder {
    /// A file that is not KRM is skipped, unless it looks like a config or a generated file.
    pub fn package<'f>(
        &'f self,
        checkout: Option<&'f Checkout>,
        invocation: &Invocation,
        progress: &Progress<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Package<'f> {
        let parse = |file: &'f File| {
            progress("Reading files", self.files.len());
            items_of(&file.path, &file.text)
        };
        let parsed: Vec<_> = self.files.par_iter().map(parse).collect();

        diagnostics.extend_from_slice(&self.not_text);
        let mut unread_files = BTreeSet::from_iter(self.unread.iter().cloned());
        let mut items = Vec::new();
        for (file, result) in self.files.iter().zip(parsed) {
            match result {
                Ok(found) if !found.is_empty() => items.extend(found),
                result => {
                    let found = result.err().and_then(|error| error.describe(&file.text));
                    diagnostics.extend(found.map(|found| found.in_file(&file.path)));
                    unread_files.insert(file.path.clone());
                }
            }
        }
        let source = PackageSource {
            unread_files,
            disk: Box::new(PackageDisk::new(&self.root, checkout)),
            invocation: invocation.clone(),
            ..PackageSource::default()
        };
        Package::new(items, source)
    }

    /// A package whose items come from elsewhere, and which reads this folder only on request.
    pub fn around<'f>(&'f self, checkout: Option<&'f Checkout>) -> PackageSource<'f> {
        let files = self.files.iter().map(|file| &file.path).chain(&self.unread);
        PackageSource {
            unread_files: files.cloned().collect(),
            disk: Box::new(PackageDisk::new(&self.root, checkout)),
            ..PackageSource::default()
        }
    }
}

enum FileError {
    Conflict(Position),
    Yaml(yaml::ReadError),
    NotKrm { index: usize },
}

impl FileError {
    fn describe(self, text: &str) -> Option<Diagnostic> {
        let (is_needed, remedy) = if recognise::is_config(text) || recognise::is_generated(text) {
            (true, "fix the file")
        } else if recognise::is_manifest(text) {
            (false, "the file is skipped; fix it, or list it in .krmignore")
        } else {
            return None;
        };
        let mut found = match self {
            FileError::Conflict(position) => {
                let cause = "this file has a merge conflict";
                let mut error = Diagnostic::new(Code::MERGE_CONFLICT, cause, conflict_remedy(text));
                error.position = Some(position);
                error
            }
            FileError::Yaml(error) => invalid_yaml(error, remedy),
            FileError::NotKrm { index } => Diagnostic::new(
                Code::INVALID_MANIFEST,
                format!("document {} has no apiVersion or no kind", index + 1),
                remedy,
            ),
        };
        if !is_needed {
            found.code = Some(Code::SKIPPED_FILE);
        }
        Some(found)
    }
}

fn conflict_remedy(text: &str) -> &'static str {
    if recognise::is_generated_key(text) {
        "each side has its own version of the cluster's key: take the whole file from the branch that the hub syncs, with `git checkout BRANCH -- FILE`, and never merge its lines or delete it; the next render names each Secret that is sealed to the other key"
    } else if text.contains("\nsops:") {
        "take the whole file from one side, with `git checkout --ours FILE` or `--theirs`, since merged ciphertext cannot be decrypted, and render again"
    } else if recognise::is_generated(text) {
        "it has lines that no render can restore: resolve it, keeping those of both sides, and render again"
    } else {
        "resolve it, and render again"
    }
}

fn items_of<'t>(file: &str, text: &'t str) -> Result<Vec<Item<'t>>, FileError> {
    if let Some(position) = conflict_in(text) {
        return Err(FileError::Conflict(position));
    }
    let documents = yaml::documents(text).map_err(FileError::Yaml)?;
    let mut items = Vec::new();
    for (index, (text, node)) in documents.into_iter().enumerate() {
        let item = Item::in_file(text, &node, file, index);
        // kustomize requires neither field in its own file.
        if !(item.is_krm || (path::is_kustomization(file) && node.is_map())) {
            return Err(FileError::NotKrm { index });
        }
        items.push(item);
    }
    Ok(items)
}
