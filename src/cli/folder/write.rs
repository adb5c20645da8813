//! Writes edits so that a kill at any point loses no key, and the next run completes the work.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::edits::Edit;
use super::scan::Folder;
use crate::cli::progress::Progress;
use crate::krm::{Finding, Urgency, path};
use crate::parallel;

pub const TEMPORARY_ENDING: &str = ".bootstrap-cluster-tmp";

/// Finds, before anything is written, each edit that would go through a link or hit something else.
pub fn check_targets(folder: &Folder, edits: &[Edit<'_>]) -> Vec<Finding> {
    let (mut files, mut folders) = (HashSet::new(), HashSet::new());
    let mut findings = Vec::new();
    let kind_of = |entry: &str| fs::symlink_metadata(folder.root.join(entry)).ok();
    for edit in edits {
        let mut refuse = |entry: &str, cause: &str, remedy: &str| {
            findings.push(Finding::error("", cause, remedy).in_file(entry))
        };
        if !files.insert(&edit.path) {
            refuse(
                &edit.path,
                "two packages would both write this file",
                "render the inner one first",
            );
        } else if edit.old.is_none() && folder.would_ignore(&edit.path) {
            refuse(
                &edit.path,
                "this file has to be generated, but the next run would not see it",
                "take it out of .krmignore",
            );
        } else if edit.old.is_none() && kind_of(&edit.path).is_some() {
            refuse(
                &edit.path,
                "this file has to be generated, but something else has its name",
                "move that away",
            );
        }
        for outer in
            path::ancestors(&edit.path).filter(|outer| !outer.is_empty() && folders.insert(*outer))
        {
            if kind_of(outer).is_some_and(|kind| !kind.is_dir()) {
                refuse(
                    outer,
                    "files have to be generated below this, but it is a link or a file",
                    "make it a real folder",
                );
            }
        }
    }
    findings
}

pub fn write(folder: &Folder, edits: &[Edit<'_>], progress: &Progress) -> Result<()> {
    for leftover in &folder.leftovers {
        fs::remove_file(folder.root.join(leftover))
            .with_context(|| format!("cannot remove {leftover}"))?;
    }
    let mut ordered: Vec<&Edit<'_>> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.urgency);
    for batch in ordered.chunk_by(|a, b| a.urgency == b.urgency) {
        let results = parallel::map(batch.to_vec(), |edit| {
            progress.advance("Writing files", edits.len());
            apply(&folder.root, edit)
                .with_context(|| format!("cannot {} {}", edit.verb(), edit.path))
        });
        results.into_iter().collect::<Result<()>>()?;
    }
    Ok(())
}

fn apply(root: &Path, edit: &Edit<'_>) -> io::Result<()> {
    let target = root.join(&edit.path);
    let Some(text) = &edit.new else {
        fs::remove_file(target)?;
        // Removing a folder fails at the first that is not empty.
        let mut outer = path::ancestors(&edit.path).filter(|outer| !outer.is_empty());
        _ = outer.try_for_each(|outer| fs::remove_dir(root.join(outer)));
        return Ok(());
    };
    let parent = root.join(path::folder(&edit.path));
    fs::create_dir_all(&parent)?;
    let temporary = parent.join(format!(".{}{TEMPORARY_ENDING}", path::file_name(&edit.path)));
    let mut file = File::create_new(&temporary)?;
    if edit.old.is_some() {
        file.set_permissions(fs::metadata(&target)?.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    // What cannot be made again must outlast a power cut too.
    if edit.urgency <= Urgency::Source {
        file.sync_data()?;
    }
    fs::rename(temporary, target)
}
