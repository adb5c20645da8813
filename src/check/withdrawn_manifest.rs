//! The hub prunes the objects of a file that leaves its listing. So a file leaves it only if the user
//! has deleted it.

use super::run::Run;
use super::unlisted_manifest::unreached;
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::LISTING;
use crate::package::File;

pub fn check(run @ Run { package, .. }: &Run<'_>) -> Vec<Diagnostic> {
    let Some(listing) = run.our_listing().filter(|listing| !listing.withdrawn.is_empty()) else {
        return Vec::new();
    };
    let applied = package.build_of(listing.entries.iter().map(String::as_str));
    let unlisted = unreached(run.contents, listing);
    let mut found = Vec::new();
    // A folder that gets a kustomization is listed in place of its files.
    for entry in listing.withdrawn.iter().filter(|entry| !applied.reaches(entry)) {
        let mut left = package.build_of([entry.as_str()].into_iter()).files;
        left.extend(package.files_below(entry).into_iter().map(str::to_owned));
        left.retain(|file| package.has_file(file));
        let (reason, remedy) = if !left.is_empty() {
            if left.iter().all(|file| applied.files.contains(file)) {
                continue;
            }
            (
                "although it is still in the package".to_owned(),
                "name it in `hub.resources`, or delete it",
            )
        } else if let Some(other) =
            unlisted.iter().min_by_key(|other| strsim::levenshtein(&other.file, entry))
        {
            (
                format!("and may have been renamed to {}, which is not listed", other.file),
                "name that file in `hub.resources`",
            )
        } else if matches!(package.disk.read(entry), File::Unknown) {
            (
                "and this host does not show whether it is deleted or in .krmignore".to_owned(),
                "if you have deleted it, delete its line too",
            )
        } else {
            found.push(Diagnostic::note(format!(
                "{entry} is deleted, so the hub will prune its objects."
            )));
            continue;
        };
        let cause = format!(
            "{entry} would leave this listing, {reason}, so the hub would prune its objects"
        );
        found.push(
            Diagnostic::new(Code::PRUNE, cause, remedy).in_file(LISTING).unless_allowed(entry),
        );
    }
    found
}
