//! What `apply` is asked for.

use std::path::PathBuf;
use std::time::Duration;

use crate::ops::Selection;
use crate::tools::Server;

pub struct Options {
    pub dir: PathBuf,
    pub selection: Selection,
    /// Whether it may take several clusters, each with its `context`.
    pub is_for_all: bool,
    pub server: Server,
    pub dry_run: bool,
    pub no_wait: bool,
    /// In place of each step's own.
    pub timeout: Option<Duration>,
}
