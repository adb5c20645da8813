//! The rules that Flux can build and apply what is in the folders that get synced.

mod applied_config;
mod broken_folder;
mod invalid_secret;
mod merge_conflict;
mod synced_source;

use super::run::Run;
use super::synced::Synced;
use crate::diagnostic::Diagnostic;

pub fn check(run: &Run<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    [
        merge_conflict::check(run.package, synced),
        broken_folder::check(run.package, synced),
        applied_config::check(run.package, synced),
        invalid_secret::check(run.package, synced),
        synced_source::check(run, synced),
    ]
    .concat()
}
