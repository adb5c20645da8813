//! Joins the updates of all clusters into the changes to the package.

use std::collections::BTreeSet;

use super::cluster::Update;
use super::hub_resources::{Contents, HubResources};
use super::listing::{self, Listing};
use super::{exposed, gate};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Change;
use crate::package::{Changes, NewItem, Package};
use crate::plan::Cluster;

/// `sealed_in_place` are the user's Secrets that were sealed, with their positions.
pub fn combine(
    contents: &Contents<'_>,
    clusters: &[Cluster],
    updates: Vec<Update>,
    resources: HubResources,
    other_patterns: impl FnOnce() -> BTreeSet<String>,
    sealed_in_place: impl Iterator<Item = (usize, NewItem)>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Changes, Option<Listing>) {
    let package = contents.package;
    let mut changes = Changes::none(package.items.len());
    let has_hub_part =
        package.host.has_files && clusters.iter().any(|cluster| cluster.part.includes_hub());
    let has_folders = clusters.iter().any(|cluster| cluster.layout.delivery.has_listing);
    let is_inline = clusters.iter().any(|cluster| cluster.layout.delivery.is_applied_whole);
    let has_listing = package.has_listing("");
    let mut listing = None;
    if has_hub_part && (has_folders || has_listing) {
        listing = listing::update(
            contents,
            clusters,
            &updates,
            resources,
            other_patterns,
            &mut changes,
            diagnostics,
        );
    }
    sealed_in_place.for_each(|(position, item)| changes.put(Some(position), item));
    for update in updates {
        update.removed.into_iter().for_each(|position| changes.existing[position] = Change::Remove);
        update.written.into_iter().for_each(|(position, item)| changes.put(position, item));
    }
    match (has_hub_part, has_folders, has_listing) {
        (false, ..) => {}
        (_, true, _) => diagnostics.extend(folders_under_kpt_live(package, clusters)),
        _ if !is_inline => {}
        (_, false, true) => diagnostics.extend(listing::retire(package, &mut changes)),
        (_, false, false) => diagnostics.extend(exposed::check(contents, &changes)),
    }
    gate::update(package, !clusters.is_empty(), &mut changes);
    (changes, listing)
}

fn folders_under_kpt_live(package: &Package<'_>, clusters: &[Cluster]) -> Option<Diagnostic> {
    let cluster = clusters
        .iter()
        .find(|cluster| cluster.layout.delivery.has_step_folders && !cluster.is_absent())?;
    exposed::is_for_kpt_live(package).then(|| {
        let cause = "`kpt live apply` fails on a package with generated folders, whose objects are not all for the hub";
        cluster.locate(Diagnostic::new(Code::UNSUPPORTED, cause, "set this field to `inline`").at("delivery"))
    })
}
