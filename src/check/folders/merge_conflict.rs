//! No file that Flux reads has conflict markers. They break a manifest, and reach the cluster
//! from a generator's file.

use crate::check::synced::Synced;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::conflict_in;
use crate::package::Package;

pub fn check(package: &Package<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    // A file with a conflict gives no items.
    for file in synced.files.keys().filter(|file| package.in_file(file).next().is_none()) {
        let position = conflict_in(&package.disk.read(file).into_text());
        if position.is_some() && !package.disk.is_git_ignored(file) {
            let mut error = Diagnostic::new(
                Code::MERGE_CONFLICT,
                "this file has a merge conflict, and Flux reads it",
                "resolve it, and render again",
            );
            error.position = position;
            errors.push(error.in_file(file));
        }
    }
    errors
}
