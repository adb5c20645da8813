//! Joins the updates of all clusters into the changes to the package.

use std::collections::BTreeSet;

use super::cluster::Update;
use super::hub_resources::Contents;
use super::listing::{self, Listing};
use super::{departed, sealed_versions, shared_rules};
use crate::diagnostic::Diagnostic;
use crate::package::{Changes, NewItem, Package};
use crate::plan::{Cluster, Fleet};

/// A render, before it has been checked.
pub struct Merged<'p> {
    pub changes: Changes,
    pub contents: Contents<'p>,
    /// One for each cluster of the fleet. Their items have moved to `changes`.
    pub updates: Vec<Update>,
    pub hub_access: HubAccess,
    /// The files and folders that `hub.resources` names.
    pub hub_resources: BTreeSet<String>,
    /// The clusters that have files in the package, although no config names them.
    pub forgotten: Vec<&'p str>,
}

/// How a hub gets what the package has for it.
pub enum HubAccess {
    /// The run generates no files for a hub.
    None,
    OurListing(Listing),
    UsersListing,
    /// There is no listing, so it may get every item.
    WholePackage,
}

/// `sealed_in_place` are the user's Secrets that were sealed, with their positions.
pub fn combine<'p>(
    package: &'p Package<'p>,
    fleet: &'p Fleet,
    mut updates: Vec<Update>,
    sealed_in_place: impl Iterator<Item = (usize, NewItem)>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Merged<'p> {
    let contents = Contents::of(package, fleet);
    let forgotten = departed::departed_clusters(package, fleet);
    updates
        .extend(forgotten.iter().filter_map(|cluster| departed::remove_retired(cluster, package)));
    let resources = contents.hub_resources();

    let has_hub_part =
        package.host.has_files && fleet.each_cluster().any(|cluster| cluster.part.includes_hub());
    let needs_listing = fleet.each_cluster().any(Cluster::needs_listing);
    let is_applied_whole = has_hub_part
        && !needs_listing
        && fleet.each_cluster().any(|cluster| cluster.layout.delivery.is_applied_whole);
    let mut changes = Changes::none(package.items.len());
    let mut hub_access = if is_applied_whole { HubAccess::WholePackage } else { HubAccess::None };
    if has_hub_part && (needs_listing || package.has_listing("")) {
        diagnostics.extend(resources.problems);
        let listing =
            listing::update(&contents, &updates, &resources.entries, &mut changes, diagnostics);
        hub_access = listing.map_or(HubAccess::UsersListing, HubAccess::OurListing);
    }

    for (position, item) in sealed_in_place {
        changes.put(Some(position), item);
    }
    for update in &mut updates {
        update.move_into(&mut changes);
    }
    updates.truncate(fleet.clusters.len());
    if is_applied_whole {
        diagnostics.extend(listing::retire(package, &mut changes));
    }
    sealed_versions::update(package, fleet, &mut changes);
    shared_rules::update(package, fleet, &updates, &mut changes);
    Merged { changes, contents, updates, hub_access, hub_resources: resources.entries, forgotten }
}
