//! What `apply` is asked for.

use std::path::PathBuf;

use crate::tools::Server;

pub struct Options {
    pub dir: PathBuf,
    /// The cluster of the config, if it has several.
    pub cluster: Option<String>,
    pub server: Server,
    pub dry_run: bool,
    pub no_wait: bool,
    /// In place of each step's own.
    pub timeout: Option<String>,
}
