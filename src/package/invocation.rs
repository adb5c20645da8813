//! What a run knows about the command that started it.

use std::collections::HashSet;
use std::path::Path;

use crate::diagnostic::shell_word;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// It only reads the package, so a key that it generated would be lost.
    #[default]
    Inspect,
    Render,
    /// A render after which sops brings the user's sealed files to their keys.
    Rekey,
}

#[derive(Clone, Default)]
pub struct Invocation {
    pub purpose: Purpose,
    /// The folder that the user named. `None` if the run has no command line, as under kpt.
    pub folder: Option<String>,
    pub new_keys: NewKeys,
    /// The cluster whose clone stands in for a blueprint.
    pub preview: Option<String>,
}

/// The clusters that the user wants a new key for.
#[derive(Clone, Default)]
pub struct NewKeys {
    pub named: HashSet<String>,
    pub is_for_all: bool,
    /// Those that have got theirs.
    pub served: HashSet<String>,
}

impl NewKeys {
    pub fn is_for(&self, cluster: &str) -> bool {
        (self.is_for_all || self.named.contains(cluster)) && !self.served.contains(cluster)
    }
}

impl Invocation {
    /// A run of the function, or of another command that cannot name a folder.
    pub fn render() -> Invocation {
        Invocation { purpose: Purpose::Render, ..Invocation::default() }
    }

    pub fn render_in(folder: &Path) -> Invocation {
        Invocation { folder: Some(folder.to_string_lossy().into_owned()), ..Invocation::render() }
    }

    pub fn inspect(folder: &Path) -> Invocation {
        Invocation { purpose: Purpose::Inspect, ..Invocation::render_in(folder) }
    }

    /// The `rekey` command for this package, as the user would type it.
    pub fn rekey_command(&self) -> String {
        match self.folder.as_deref() {
            None | Some("" | ".") => "bootstrap-cluster rekey".to_owned(),
            Some(folder) => format!("bootstrap-cluster rekey {}", shell_word(folder)),
        }
    }
}
