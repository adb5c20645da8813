//! The package's `kustomization.yaml`. It lists the hub files, so that a hub that syncs the package
//! applies neither the configs nor what is meant for the clusters. The user may add to it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::cluster::Update;
use super::hub_resources::Contents;
use super::stored::{hub_items, other_clusters};
use super::unlisted;
use crate::api::kustomize::EmptyKustomization;
use crate::api::meta::{ObjectMeta, Resource};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{self, Change, path};
use crate::layout::{self, ItemId, LISTING, RESOURCE_COMMENT, SUBPACKAGE_COMMENT, annotation};
use crate::package::{Changes, Item, NewItem, Package, WriteOrder};
use crate::plan::{Cluster, Fleet};
use crate::secrets;
use crate::yaml::{self, Comments, Node};

const KEY: &str = "resources";

/// Our listing after the run.
pub struct Listing {
    pub entries: Vec<String>,
    /// The entries of the user's files and of subpackages that the run takes out.
    pub withdrawn: Vec<String>,
    pub is_new: bool,
}

/// `resources` are the entries for `hub.resources`. Returns `None` if the listing is the user's own.
pub fn update(
    contents: &Contents<'_>,
    updates: &[Update],
    resources: &BTreeSet<String>,
    changes: &mut Changes,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Listing> {
    let package = contents.package;
    let clusters = || contents.fleet.each_cluster();
    let existing = path::KUSTOMIZATION_NAMES.iter().find_map(|name| package.in_file(name).next());
    if existing.is_some_and(|(_, item)| !item.marks.is_listing)
        || package.unread_files.contains(LISTING)
    {
        return None;
    }
    let object = existing.map_or_else(empty, |(_, item)| item.object());
    let listed: Vec<&str> = object[KEY].items().iter().map(Node::text).collect();

    let mut wanted: BTreeMap<&str, Option<&str>> = BTreeMap::new();
    wanted.extend(resources.iter().map(|resource| (resource.as_str(), Some(RESOURCE_COMMENT))));
    let subpackages = subpackages_of_hub(package, contents.fleet);
    wanted.extend(subpackages.iter().map(|folder| (*folder, Some(SUBPACKAGE_COMMENT))));
    wanted.extend(
        updates.iter().flat_map(|update| &update.hub_files).map(|file| (file.as_str(), None)),
    );
    let vacated: HashSet<&str> =
        updates.iter().flat_map(|update| &update.vacated_files).map(String::as_str).collect();
    for cluster in other_clusters(package, clusters().map(|cluster| &cluster.name)) {
        let files = hub_items(package, cluster).map(|item| item.path.as_str());
        wanted.extend(files.filter(|file| !vacated.contains(file)).map(|file| (file, None)));
    }

    // Any other line stays. The user may have added it, and the hub would prune its objects.
    let comments = existing.map_or(Vec::new(), |(_, item)| yaml::entry_comments(item.text, KEY));
    let marked = comments.into_iter().filter_map(|(at, comment)| Some((*listed.get(at)?, comment)));
    let withdrawn = withdrawn(marked.collect(), &wanted, contents);
    let mut removed: HashSet<&str> = withdrawn.iter().copied().chain(vacated).collect();
    let missing =
        listed.iter().copied().filter(|file| !package.has_file(file) && !wanted.contains_key(file));
    let absent: Vec<&Cluster> = clusters().filter(|cluster| cluster.is_absent()).collect();
    for file in missing.filter(|file| !removed.contains(file)).collect::<Vec<_>>() {
        // The user may have deleted a retired cluster's files already.
        if absent.iter().any(|cluster| layout::may_be_hub_file_of(&cluster.name, file)) {
            removed.insert(file);
        } else if layout::is_hub_file(file) {
            let cause = format!(
                "{file} is listed but is not in the package, and the hub fails on a missing file"
            );
            diagnostics.push(
                Diagnostic::new(
                    Code::MISSING_FILE,
                    cause,
                    "remove its line, unless .krmignore lists it",
                )
                .in_file(LISTING),
            );
        }
    }
    removed.retain(|file| !wanted.contains_key(file));
    let kept: Vec<&str> = listed.iter().copied().filter(|file| !removed.contains(file)).collect();
    for file in &kept {
        wanted.remove(path::join("", file).as_str());
    }
    // kustomize fails if it reaches an object twice.
    let folders = kept.iter().copied().chain(resources.iter().map(String::as_str));
    if wanted.values().any(Option::is_some) {
        let reached = package.reached_through(folders);
        wanted.retain(|entry, comment| comment.is_none() || !reached.reaches(entry));
    }
    let added = wanted
        .iter()
        .filter(|(_, comment)| existing.is_some() && **comment == Some(SUBPACKAGE_COMMENT));
    diagnostics.extend(added.map(|(folder, _)| {
        Diagnostic::note(format!("The subpackage {folder} is now listed in {LISTING}, so a hub that syncs this package applies it too."))
    }));

    let all = insert_in_order(&kept, wanted.keys().copied());
    let owned = |entries: &[&str]| entries.iter().map(ToString::to_string).collect();
    let listing =
        Listing { entries: owned(&all), withdrawn: owned(&withdrawn), is_new: existing.is_none() };
    if all == listed {
        return Some(listing);
    }
    let file = existing.map_or(LISTING, |(_, item)| &item.path);
    let comments =
        wanted.iter().filter_map(|(entry, comment)| Some((*entry, (*comment)?))).collect();
    let text = text_with(&all, &comments, existing.map(|(_, item)| item), package);
    let item = NewItem {
        path: file.to_owned(),
        index: 0,
        text,
        is_secret: false,
        order: WriteOrder::Listing,
    };
    changes.put(existing.map(|(position, _)| position), item);
    Some(listing)
}

/// Removes our listing once no cluster has folders, unless that would change what a hub applies.
pub fn retire(package: &Package<'_>, changes: &mut Changes) -> Option<Diagnostic> {
    let (position, item) = package.in_file(LISTING).find(|(_, item)| item.marks.is_listing)?;
    let object = item.object();
    let is_ours = |entry: &Node| package.is_generated_file(entry.text());
    let is_edited = item.text.replace(&format!("# {}", ItemId::LISTING.header()), "").contains('#')
        || object.entries().len() > empty().entries().len()
        || !object[KEY].items().iter().all(is_ours);
    let reason = match unlisted::hidden_file(package, changes) {
        _ if is_edited => "it has lines of yours".to_owned(),
        Some(file) => format!("without it a hub that syncs this folder would apply {file}"),
        None => {
            changes.existing[position] = Change::Remove;
            return None;
        }
    };
    if unlisted::is_for_kpt_live(package) {
        let cause = format!("`kpt live apply` fails on this file, which stays since {reason}");
        let remedy = "delete it once the package has nothing that the hub must not get";
        return Some(Diagnostic::new(Code::UNNEEDED_LISTING, cause, remedy).in_file(LISTING));
    }
    let has_lost_folders = (0..package.items.len()).any(|position| {
        let is_step_object =
            package.items[position].id().is_some_and(|id| id.step_of_object().is_some());
        is_step_object && !changes.is_kept(position)
    });
    has_lost_folders.then(|| {
        Diagnostic::note(format!(
            "Inline steps need no {LISTING}, and Config Sync fails on one. It stays since {reason}."
        ))
    })
}

/// A subpackage whose generated Secrets this package's hub could not decrypt is for another hub.
pub fn subpackages_of_hub<'p>(package: &'p Package<'p>, fleet: &Fleet) -> BTreeSet<&'p str> {
    let mut folders = package.rendered_subpackages();
    let keys: HashSet<&str> =
        fleet.each_cluster().flat_map(|cluster| cluster.hub.recipients()).collect();
    folders.retain(|folder| {
        let sealed = package.below(folder).find(|item| item.is_generated() && item.marks.is_sealed);
        keys.is_empty()
            || sealed.is_none_or(|item| {
                secrets::recipients(&item.object()).iter().any(|key| keys.contains(key))
            })
    });
    folders.into_iter().flat_map(|folder| package.entries_for(folder)).collect()
}

/// The lines that an earlier run added for `hub.resources` or a subpackage, and that no config
/// asks for any more.
fn withdrawn<'b>(
    marked: Vec<(&'b str, &str)>,
    wanted: &BTreeMap<&str, Option<&str>>,
    contents: &Contents<'_>,
) -> Vec<&'b str> {
    let package = contents.package;
    // A file that a selector hides is still there.
    if package.is_filtered {
        return Vec::new();
    }
    let unwanted = |mark: &'static str| {
        let entries = marked.iter().filter(move |(_, comment)| *comment == mark);
        entries.map(|(entry, _)| *entry).filter(|entry| !wanted.contains_key(entry))
    };
    let mut lines: Vec<&str> = unwanted(RESOURCE_COMMENT).collect();
    if !lines.is_empty() {
        let others: HashSet<&str> = contents
            .fleet
            .others
            .hub_resources
            .iter()
            .flat_map(|pattern| contents.expand(pattern))
            .collect();
        // A file that is only ignored for now is still in Git.
        lines.retain(|entry| !others.contains(entry) && !package.unread_files.contains(*entry));
    }
    let exists = |entry: &str| package.has_file(entry) || !package.files_below(entry).is_empty();
    lines.extend(unwanted(SUBPACKAGE_COMMENT).filter(|folder| !exists(folder)));
    lines
}

/// Puts each of `added`, which are sorted, before the first of `kept` that sorts after it.
fn insert_in_order<'e>(kept: &[&'e str], added: impl Iterator<Item = &'e str>) -> Vec<&'e str> {
    let mut added = added.peekable();
    let mut all = Vec::new();
    for entry in kept {
        while let Some(earlier) = added.next_if(|next| next < entry) {
            all.push(earlier);
        }
        all.push(entry);
    }
    all.extend(added);
    all
}

/// The listing's text with these entries. The user's lines stay, unless the list is in flow style.
fn text_with(
    entries: &[&str],
    comments: &Comments<'_>,
    existing: Option<&Item<'_>>,
    package: &Package<'_>,
) -> String {
    let edit = |text: &str, mut object: Node| {
        object.set(KEY, Node::List(entries.iter().copied().map(Node::from).collect()));
        yaml::edit_with_comments(text, 0, &package.format.document(object), comments)
    };
    if let Some(text) = existing.and_then(|item| edit(item.text, item.object())) {
        return text;
    }
    let file = existing.map_or(LISTING, |item| &item.path);
    let mut object = existing.map_or_else(empty, Item::object);
    krm::annotation::all_mut(&mut object).retain(|key, _| !krm::annotation::is_internal(key));
    object.set(KEY, Node::List(Vec::new()));
    let text = package.emit_at(&mut object, file, 0);
    edit(&text, object.clone()).unwrap_or_else(|| {
        // JSON has no comments.
        object.set(KEY, Node::List(entries.iter().copied().map(Node::from).collect()));
        package.emit_at(&mut object, file, 0)
    })
}

fn empty() -> Node {
    let metadata = ObjectMeta::default().annotated((annotation::ID, ItemId::LISTING.as_str()));
    EmptyKustomization::empty(Some(metadata)).to_node()
}
