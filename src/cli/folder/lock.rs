//! Keeps two runs, which could each generate a key, away from the same files.

use std::fs::File;
use std::path::Path;

/// It is released when dropped.
pub struct Lock {
    _folders: Vec<File>,
}

impl Lock {
    /// Waits for runs on `folder`, above it and below it. It locks the folder exclusively and those
    /// above it shared, from the top, so that runs cannot deadlock.
    pub fn take(folder: &Path) -> Lock {
        let lock = |path: &&Path| {
            let handle = File::open(path).ok()?;
            // Some file systems have no locks.
            _ = if *path == folder { handle.lock() } else { handle.lock_shared() };
            Some(handle)
        };
        Lock {
            _folders: folder
                .ancestors()
                .collect::<Vec<_>>()
                .iter()
                .rev()
                .filter_map(lock)
                .collect(),
        }
    }
}
