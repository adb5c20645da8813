//! Exit 0 means that nothing is harmed and that the cluster can come up.

#[path = "../support/mod.rs"]
mod support;

mod controllers;
mod folders;
mod forms;
mod keys;
mod listing;
mod location;
mod machine;
mod with_tools {
    mod sops_forms;
}

use support::fleet::Fleet;

impl Fleet {
    /// Enough for the product to see a new repository, without running Git.
    fn in_checkout(self) -> Self {
        self.write(".git/config", "");
        self
    }
}
