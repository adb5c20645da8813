//! Joins the updates of all clusters into the changes to the package.

use std::collections::{BTreeSet, HashSet};

use super::cluster::Update;
use super::hub_resources::{Contents, HubResources};
use super::stored::other_clusters;
use super::{exposed, gate, listing};
use crate::diagnostic::{Diagnostic, abbreviate};
use crate::krm::{Change, Host};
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
) -> Changes {
    let package = contents.package;
    let mut changes = Changes::none(package.items.len());
    let has_hub_part =
        package.host == Host::Files && clusters.iter().any(|cluster| cluster.part.includes_hub());
    let has_folders =
        clusters.iter().any(|cluster| cluster.layout.has_folders() && cluster.layout.has_hub());
    let is_inline = clusters.iter().any(|cluster| !cluster.layout.has_folders());
    let has_listing = package.has_listing("");
    if has_hub_part && (has_folders || has_listing) {
        listing::update(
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
    if let Some(new) = changes.added.first().filter(|_| package.is_filtered) {
        diagnostics.push(Diagnostic::error(
            format!(
                "kpt has filtered the items, so {} may already exist and would be generated twice",
                new.path
            ),
            "run this function without `selectors`, `exclude`, `--match-*` or `--exclude-*`",
        ));
    }
    changes
}

fn folders_under_kpt_live(package: &Package<'_>, clusters: &[Cluster]) -> Option<Diagnostic> {
    let cluster =
        clusters.iter().find(|cluster| cluster.layout.has_folders() && !cluster.is_absent())?;
    exposed::is_for_kpt_live(package).then(|| {
        let cause = "`kpt live apply` fails on a package with generated folders, whose objects are not all for the hub";
        cluster.locate(Diagnostic::warning(cause, "set this field to `inline`").at("delivery"))
    })
}

/// The clusters that have files here, although no config names them. `configured` returns those
/// that any config in the package names.
pub fn forgotten_clusters<'p>(
    package: &'p Package<'_>,
    clusters: &[Cluster],
    configured: impl FnOnce() -> HashSet<String>,
) -> Vec<&'p str> {
    let mut others = other_clusters(package, clusters.iter().map(|cluster| &cluster.name));
    if others.is_empty() || package.host == Host::Kustomize {
        return Vec::new();
    }
    let configured = configured();
    others.retain(|name| !configured.contains(*name));
    others
}

/// Their files are kept, since a cluster may have been renamed by mistake.
pub fn forgotten_notice(forgotten: &[&str]) -> Option<Diagnostic> {
    (!forgotten.is_empty()).then(|| {
        Diagnostic::warning(
            format!("the package has files for {}, which no config here names, so they are kept", abbreviate(forgotten, 20).join(", ")),
            "to remove a retired or renamed cluster's files, render once with its name and `state: absent`",
        )
    })
}
