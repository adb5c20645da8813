//! Exit 0 means that nothing is harmed and that the cluster can come up.

mod controllers;
mod edits;
mod folders;
mod forms;
mod keys;
mod leaks;
mod listing;
mod location;
mod machine;
mod plain_http;
mod secret_values;
mod with_tools {
    mod rekey;
    mod sops_forms;
}

use crate::support::fleet::Fleet;

impl Fleet {
    /// Enough for the product to see a new repository, without running Git.
    fn in_checkout(self) -> Self {
        self.write(".git/config", "");
        self
    }
}
