//! Writes edits so that a kill at any point loses no key, and the next run completes the work.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::edit::Edit;
use super::scan::Folder;
use super::walk::TEMPORARY_ENDING;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::package::WriteOrder;

/// Finds, before anything is written, each edit that would follow a link or overwrite something else.
pub fn check_targets(folder: &Folder, edits: &[Edit]) -> Vec<Diagnostic> {
    let mut folders = HashSet::new();
    let mut diagnostics = Vec::new();
    let kind_of = |entry: &str| fs::symlink_metadata(folder.root.join(entry)).ok();
    for edit in edits {
        let mut refuse = |entry: &str, cause: &str, remedy: &str| {
            diagnostics.push(Diagnostic::new(Code::FILE_CONFLICT, cause, remedy).in_file(entry))
        };
        if edit.old.is_none() && folder.would_ignore(&edit.path) {
            refuse(
                &edit.path,
                "this file has to be generated, but the next run would not see it",
                "remove it from .krmignore",
            );
        } else if edit.old.is_none() && kind_of(&edit.path).is_some() {
            refuse(
                &edit.path,
                "this file has to be generated, but something else has its name",
                "move or rename that",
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
    diagnostics
}

pub struct Writer {
    root: PathBuf,
    leftovers: Vec<String>,
}

impl Writer {
    pub fn new(folder: &Folder) -> Writer {
        Writer { root: folder.root.clone(), leftovers: folder.leftovers.clone() }
    }

    /// Calls `advance` for each file.
    pub fn write(&self, edits: &[Edit], advance: &(dyn Fn() + Sync)) -> Result<()> {
        for leftover in &self.leftovers {
            // The writer of a package around this one may have removed it.
            match fs::remove_file(self.root.join(leftover)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(error).with_context(|| format!("cannot remove {leftover}"));
                }
                _ => {}
            }
        }
        let mut ordered: Vec<&Edit> = edits.iter().collect();
        ordered.sort_by_key(|edit| edit.order);
        for batch in ordered.chunk_by(|a, b| a.order == b.order) {
            batch.par_iter().try_for_each(|edit| {
                advance();
                apply(&self.root, edit)
                    .with_context(|| format!("cannot {} {}", edit.verb(), edit.path))
            })?;
        }
        Ok(())
    }
}

fn apply(root: &Path, edit: &Edit) -> io::Result<()> {
    let target = root.join(&edit.path);
    let Some(text) = &edit.new else {
        fs::remove_file(target)?;
        // Removing a folder fails at the first that is not empty.
        let mut outer = path::ancestors(&edit.path).filter(|outer| !outer.is_empty());
        _ = outer.try_for_each(|outer| fs::remove_dir(root.join(outer)));
        return Ok(());
    };
    fs::create_dir_all(root.join(path::folder(&edit.path)))?;
    // What cannot be generated again must also survive a power failure.
    replace(&target, text, edit.old.is_some(), edit.order <= WriteOrder::SecretSource)
}

/// Replaces a file that a lock protects, in a folder that may never be scanned for leftovers.
pub fn replace_file(target: &Path, text: &str) -> io::Result<()> {
    _ = fs::remove_file(temporary_for(target));
    replace(target, text, true, true)
}

fn temporary_for(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().display();
    target.with_file_name(format!(".{name}{TEMPORARY_ENDING}"))
}

fn replace(target: &Path, text: &str, exists: bool, is_durable: bool) -> io::Result<()> {
    let temporary = temporary_for(target);
    let mut file = File::create_new(&temporary)?;
    if exists {
        file.set_permissions(fs::metadata(target)?.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    if is_durable {
        file.sync_data()?;
    }
    fs::rename(temporary, target)
}
