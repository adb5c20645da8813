//! What the rules know of a render.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostic;
use crate::merge::{Contents, HubAccess, Listing, Merged};
use crate::package::{Changes, Package};
use crate::plan::{Cluster, Fleet, SyncedFolder};

pub struct Run<'r> {
    pub package: &'r Package<'r>,
    pub fleet: &'r Fleet,
    /// What the render would do to the package.
    pub changes: &'r Changes,
    pub hub_access: &'r HubAccess,
    pub contents: &'r Contents<'r>,
    pub clusters: Vec<ClusterView<'r>>,
    /// The files and folders that `hub.resources` names.
    pub hub_resources: &'r BTreeSet<String>,
    /// The clusters that have files in the package, although no config names them.
    pub forgotten: &'r [&'r str],
    /// Whether the run has an error already, which may be why a secret source is still in clear.
    pub has_failed: bool,
}

pub struct ClusterView<'r> {
    pub cluster: &'r Cluster,
    pub synced_folders: &'r [SyncedFolder],
    /// After the render, oldest first.
    pub public_keys: &'r [String],
    /// The names of the secret sources that it uses.
    pub secret_sources: Vec<&'r str>,
}

impl<'r> Run<'r> {
    pub fn new(merged: &'r Merged<'r>, diagnostics: &[Diagnostic]) -> Run<'r> {
        let Contents { package, fleet, .. } = merged.contents;
        let views =
            fleet.clusters.iter().zip(&merged.updates).map(|(planned, update)| ClusterView {
                cluster: planned.cluster(),
                synced_folders: &planned.pending.synced_folders,
                public_keys: &update.public_keys,
                secret_sources: planned.pending.secret_sources().collect(),
            });
        Run {
            package,
            fleet,
            changes: &merged.changes,
            hub_access: &merged.hub_access,
            contents: &merged.contents,
            clusters: views.collect(),
            hub_resources: &merged.hub_resources,
            forgotten: &merged.forgotten,
            has_failed: fleet.has_error(diagnostics),
        }
    }

    pub fn our_listing(&self) -> Option<&'r Listing> {
        match self.hub_access {
            HubAccess::OurListing(listing) => Some(listing),
            _ => None,
        }
    }
}
