//! The user's objects that the package's listing hides from the hub.

use std::collections::{BTreeSet, HashSet};

use super::run::Run;
use crate::api::flux::KustomizationSpec;
use crate::api::meta::Spec;
use crate::api::views::KustomizationView;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{Header, Identity, path};
use crate::layout::LISTING;
use crate::merge::{Contents, HUB_RESOURCES as FIELD, Listing};
use crate::package::{Item, declares_infrastructure};
use crate::plan::{Cluster, Record};

const MAX_NAMES: usize = 10;

pub(super) struct Hidden {
    pub file: String,
    identity: Identity,
    declares_infrastructure: bool,
}

/// Reports the objects that a hub which syncs the package would apply if it had no listing.
pub fn check(run: &Run<'_>) -> Vec<Diagnostic> {
    let Some(listing) = run.our_listing() else { return Vec::new() };
    let clusters = || run.clusters.iter().map(|view| view.cluster);
    let is_declined =
        clusters().any(|cluster| cluster.hub.resources.as_ref().is_some_and(Vec::is_empty));
    if is_declined {
        return Vec::new();
    }
    let is_affected = |cluster: &&Cluster| !cluster.is_absent() && cluster.hub_syncs_package();
    let Some(cluster) = clusters().find(is_affected) else {
        return Vec::new();
    };
    let (vital, others): (Vec<Hidden>, _) =
        unreached(run.contents, listing).into_iter().partition(|each| each.declares_infrastructure);
    let remedy = format!(
        "list what the hub should apply in `{FIELD}`, and delete or move what nothing syncs any more, or set that field to `[]` if the hub needs nothing"
    );
    let mut found = Vec::new();
    if !vital.is_empty() {
        // A hub that has synced the package without a listing has applied them.
        let code = if listing.is_new { Code::HIDDEN_FILE } else { Code::UNLISTED_MANIFEST };
        let cause = format!("{}, and pruning would delete a cluster or a package", cause(&vital));
        found.push(Diagnostic::new(code, cause, &remedy));
    }
    if !others.is_empty() {
        found.push(Diagnostic::new(Code::UNLISTED_MANIFEST, cause(&others), &remedy));
    }
    found.into_iter().map(|found| cluster.locate(found.at(FIELD))).collect()
}

pub(super) fn unreached(contents: &Contents<'_>, listing: &Listing) -> Vec<Hidden> {
    let package = contents.package;
    let is_candidate = |file: &str| path::is_yaml(file) && !contents.is_synced(file);
    let is_for_hub = |item: &Item<'_>| contents.is_for_hub(item) && is_candidate(&item.path);
    if !package.items.iter().any(is_for_hub)
        && !package.unread_files.iter().any(|file| is_candidate(file))
    {
        return Vec::new();
    }
    let (files, folders) = package.scan("");
    let folders = folders
        .into_iter()
        .filter(|folder| !package.is_in_nested_package(&format!("{folder}/{LISTING}")));
    let all = package.build_of(files.into_iter().chain(folders));
    let items = all.items.into_iter().filter(|item| is_for_hub(item)).map(|item| Hidden {
        file: item.path.clone(),
        identity: item.identity.clone(),
        declares_infrastructure: item.marks.declares_infrastructure,
    });
    // Flux does not read .krmignore. Only what would be a disaster is reported from such files.
    let ignored = all.other_objects.into_iter().filter(|(file, object)| {
        is_candidate(file) && declares_infrastructure(object) && !Header::of(object).is_local_config
    });
    let ignored = ignored.map(|(file, object)| Hidden {
        file,
        identity: Identity::of(&object),
        declares_infrastructure: true,
    });
    let mut hidden: Vec<Hidden> = items.chain(ignored).collect();

    let mut applied = package.build_of(listing.entries.iter().map(String::as_str)).files;
    hidden.retain(|each| !applied.contains(&each.file));
    if hidden.is_empty() {
        return hidden;
    }
    let synced = all_synced_folders(contents);
    applied.extend(synced.iter().flat_map(|folder| package.build(folder).files));
    hidden.retain(|each| {
        !applied.contains(&each.file)
            && !path::ancestors(&each.file).any(|folder| synced.contains(folder))
    });
    hidden
}

/// Includes the folders of clusters that other runs render, and those of removed entries.
fn all_synced_folders<'c>(contents: &'c Contents<'_>) -> BTreeSet<&'c str> {
    let items = &contents.package.items;
    let stored = items
        .iter()
        .filter(|item| item.is_generated() && KustomizationSpec::describes(&item.identity));
    let mut paths: HashSet<String> =
        stored.map(|item| KustomizationView::of(&item.object()).path.to_owned()).collect();
    for cluster in contents.package.clusters() {
        let record = Record::read(cluster, contents.package);
        paths.extend(record.syncs.iter().map(|sync| format!("./{}", sync.path)));
    }
    // Those paths start at the repository's root.
    let endings: HashSet<&str> = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[at + 1..]))
        .collect();
    let users = items.iter().filter(|item| !item.is_generated()).map(|item| &item.path);
    let files = users.chain(&contents.package.unread_files);
    let folders = files.flat_map(|file| path::ancestors(file)).filter(|folder| !folder.is_empty());
    folders
        .filter(|folder| endings.contains(folder) || contents.synced_folders.contains(*folder))
        .collect()
}

fn cause(hidden: &[Hidden]) -> String {
    let describe =
        |each: &Hidden| format!("{} in {}", each.identity.to_string().trim_end(), each.file);
    let names: Vec<String> = hidden.iter().map(describe).collect();
    format!(
        "the generated {LISTING} hides {} from a hub that syncs this folder",
        abbreviate(&names, MAX_NAMES).join(", ")
    )
}
