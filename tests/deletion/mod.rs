//! What an edit removes from the package, and what it leaves on a cluster.

mod edits;
mod removals;
mod repointing;
mod retirement;

mod with_tools {
    mod servers;
}
