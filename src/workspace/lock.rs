//! Keeps two runs, which could each generate a key, away from the same files.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// It is released when dropped.
pub struct Lock {
    folder: PathBuf,
    /// An error is kept for [`require`](Self::require), since reading needs no lock.
    handles: io::Result<Vec<File>>,
}

impl Lock {
    /// Waits for runs on `folder`, above it and below it.
    pub fn take(folder: &Path) -> Lock {
        Lock { folder: folder.to_owned(), handles: lock_from_top(folder) }
    }

    /// Fails if the lock could not be taken, as on some network file systems.
    pub fn require(&self) -> Result<()> {
        if let Err(error) = &self.handles {
            bail!(
                "cannot lock {} ({error}), so another run could overwrite the key that this one writes; work in a clone on a local disk",
                self.folder.display()
            );
        }
        Ok(())
    }
}

/// Locks the folder exclusively and those above it shared, from the top, so that runs cannot deadlock.
fn lock_from_top(folder: &Path) -> io::Result<Vec<File>> {
    let mut handles = Vec::new();
    for outer in Vec::from_iter(folder.ancestors().skip(1)).into_iter().rev() {
        match File::open(outer) {
            Ok(handle) => {
                handle.lock_shared()?;
                handles.push(handle);
            }
            // A folder that the user cannot list is not one that they render.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
            Err(error) => return Err(error),
        }
    }
    let handle = File::open(folder)?;
    handle.lock()?;
    handles.push(handle);
    Ok(handles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_was_not_taken_cannot_be_required() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Lock::take(folder.path()).require().is_ok());
        let error = Lock::take(&folder.path().join("missing")).require().unwrap_err();
        assert!(error.to_string().starts_with("cannot lock"), "{error}");
    }
}
