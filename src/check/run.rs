//! What the rules know of a render.

use std::collections::BTreeSet;

use crate::merge::{Contents, Listing};
use crate::package::{Changes, Package};
use crate::plan::{Cluster, SyncedFolder};

pub struct Run<'r> {
    pub package: &'r Package<'r>,
    /// What the render would do to the package.
    pub changes: &'r Changes,
    /// `None` if the package has no listing of ours.
    pub listing: Option<&'r Listing>,
    pub contents: &'r Contents<'r>,
    pub clusters: Vec<ClusterView<'r>>,
    /// The Secrets that the configs name to be sealed.
    pub secret_sources: &'r BTreeSet<String>,
    /// The files and folders that `hub.resources` names.
    pub hub_resources: &'r BTreeSet<String>,
    /// The clusters that have files in the package, although no config names them.
    pub forgotten: &'r [&'r str],
    /// Returns the `hub.recipients` of the package's other configs, which other runs render.
    pub other_recipients: &'r dyn Fn() -> BTreeSet<String>,
    /// Returns the secret sources of those configs.
    pub other_secret_sources: &'r dyn Fn() -> BTreeSet<String>,
    /// Whether the run has an error already, which may be why a secret source is still in clear.
    pub has_failed: bool,
}

pub struct ClusterView<'r> {
    pub cluster: &'r Cluster,
    pub synced_folders: &'r [SyncedFolder],
    /// After the render, oldest first.
    pub public_keys: &'r [String],
    /// The names of the secret sources that it uses.
    pub secret_sources: &'r [String],
}
