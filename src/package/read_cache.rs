//! What a run has read of the repository.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::followed::Followed;
use super::repository_index::RepositoryIndex;
use crate::diagnostic::Diagnostic;

/// Many clusters point at the same files.
#[derive(Default)]
pub(super) struct ReadCache {
    pub followed: Mutex<HashMap<String, Result<Arc<Followed>, Diagnostic>>>,
    pub repository: OnceLock<RepositoryIndex>,
}
