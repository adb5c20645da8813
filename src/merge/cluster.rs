//! One cluster's new items against its old ones, matched by id.

use std::collections::HashMap;

use super::user_listings::UserListings;
use super::{hazards, notices};
use crate::config::Cluster;
use crate::krm::annotation::{self, is_bookkeeping};
use crate::krm::{Finding, Found, Host, Identity, Item, NewItem, Package, Urgency, path};
use crate::model::{Body, KEY_ID, Output, Part, SyncedFolder, Target};
use crate::yaml::Node;

#[derive(Default)]
pub struct Update {
    /// New and changed items, with the position of the one that each replaces.
    pub(super) written: Vec<(Option<usize>, NewItem)>,
    pub(super) dropped: Vec<usize>,
    pub(super) files: Vec<String>,
    pub(super) hub_files: Vec<String>,
    /// Files that held its items, and no longer do.
    pub(super) vacated_files: Vec<String>,
    /// What ends up beside the objects of other clusters.
    pub(super) shared_objects: Vec<Identity>,
}

/// `outputs` are sealed already.
pub fn compare(
    cluster: &Cluster,
    outputs: Vec<Output>,
    synced_folders: &[SyncedFolder],
    package: &Package<'_>,
    listings: &UserListings,
    findings: &mut Vec<Finding>,
) -> Update {
    let mut update = Update::default();
    let mut old = old_items(cluster, package, &mut update.dropped, findings);
    let mut counts: HashMap<String, usize> = HashMap::with_capacity(outputs.len());
    let mut identities = Vec::with_capacity(outputs.len());
    for mut output in outputs {
        let Body::Object(mut object) =
            std::mem::replace(&mut output.body, Body::Object(Node::Null))
        else {
            continue;
        };
        let is_hub_part = output.target == Some(Target::Hub) && Part::step_of(&output.id).is_none();
        let count = counts.entry(output.path.clone()).or_default();
        let index = std::mem::replace(count, *count + 1);
        if index == 0 && package.host == Host::Files {
            findings.extend(file_in_the_way(&output, cluster, package));
            findings.extend(listings.hiding(&output, is_hub_part));
            update.files.push(output.path.clone());
            update.hub_files.extend(is_hub_part.then(|| output.path.clone()));
        }
        let identity = Identity::of(&object);
        findings.extend(object_in_the_way(&identity, &output, synced_folders, package));
        if output.target == Some(Target::Hub) || package.host == Host::Kustomize {
            update.shared_objects.push(identity.clone());
        }
        identities.push(identity);

        annotation::set(&mut object, annotation::CLUSTER, &cluster.name);
        annotation::set(&mut object, annotation::ID, &output.id);
        let previous = old.remove(output.id.as_str());
        if !previous
            .is_some_and(|(_, item)| is_unchanged(item, &object, &output.path, index, package.host))
        {
            findings
                .extend(previous.and_then(|(_, item)| notices::left_azure(item, &object, cluster)));
            update.written.push((
                previous.map(|(position, _)| position),
                new_item(object, output, index, package),
            ));
        }
    }
    // What is left is no longer made. Only `state: absent` lets go of a key.
    let is_obsolete = |item: &Item<'_>| {
        cluster.part.includes(item.id()) && (item.id() != KEY_ID || cluster.is_absent())
    };
    let mut obsolete: Vec<Found<'_>> =
        old.into_values().filter(|(_, item)| is_obsolete(item)).collect();
    obsolete.sort_by_key(|(_, item)| (&item.path, item.index));
    findings.extend(hazards::folder_outlives_part(cluster, &obsolete, package));
    findings.extend(hazards::folder_synced_twice(cluster, package));
    findings.extend(notices::about(cluster, &obsolete, &identities));
    update.dropped.extend(obsolete.iter().map(|(position, _)| position));

    let replaced = update.written.iter().filter_map(|(position, _)| *position);
    let left = replaced
        .chain(update.dropped.iter().copied())
        .map(|position| &package.items[position].path);
    update.vacated_files = left.filter(|file| !counts.contains_key(*file)).cloned().collect();
    findings.extend(update.vacated_files.iter().filter_map(|file| listings.still_naming(file)));
    update
}

fn old_items<'p>(
    cluster: &Cluster,
    package: &'p Package<'p>,
    dropped: &mut Vec<usize>,
    findings: &mut Vec<Finding>,
) -> HashMap<&'p str, Found<'p>> {
    let mut by_id: HashMap<&str, Found<'p>> = HashMap::new();
    for found @ (position, item) in package.generated_for(&cluster.name) {
        let (first_position, first) = *by_id.entry(item.id()).or_insert(found);
        if first_position == position {
            continue;
        }
        // A run that was killed while it moved a key leaves it in both places.
        let halves = |item: &Item<'_>| {
            annotation::get(&item.object(), annotation::RECIPIENT).map(str::to_owned)
        };
        let size = |item: &Item<'_>| item.object()["stringData"].entries().len();
        let is_in_our_place = |item: &Item<'_>| {
            let top = item.path.split('/').next().unwrap_or_default();
            ["bootstrap", "keys"].contains(&top)
                && ["fleet-age.yaml", &format!("{}.yaml", cluster.name)]
                    .contains(&path::file_name(&item.path))
                || item.path.ends_with(&format!("/{0}/sops-age-{0}.yaml", cluster.name))
        };
        if item.id() == KEY_ID
            && is_in_our_place(item)
            && is_in_our_place(first)
            && halves(item) == halves(first)
            && size(item) == size(first)
        {
            dropped.push(position);
            continue;
        }
        let cause = format!(
            "{} and {} both carry the id `{}` of {}",
            first.place(),
            item.place(),
            item.id(),
            cluster.name
        );
        let remedy = match item.id() {
            KEY_ID => {
                "keep the key that the cluster has, as Git's history shows it, and move the other out of the package"
                    .to_owned()
            }
            _ => format!(
                "remove the one that is a copy, or take its `{}` annotations off",
                annotation::PREFIX
            ),
        };
        findings.push(Finding::error("cluster", cause, remedy).in_file(&item.path));
    }
    by_id
}

fn is_unchanged(item: &Item<'_>, object: &Node, file: &str, index: usize, host: Host) -> bool {
    (host == Host::Kustomize || (item.path == file && item.index == index))
        && item
            .owner
            .as_ref()
            .is_some_and(|owner| owner.fingerprint == object.fingerprint(&is_bookkeeping))
}

fn new_item(object: Node, output: Output, index: usize, package: &Package<'_>) -> NewItem {
    let urgency = match annotation::get(&object, annotation::INPUTS) {
        _ if output.id == KEY_ID => Urgency::Key,
        Some(_) => Urgency::Built,
        None => Urgency::Ordinary,
    };
    let is_secret = object["kind"].text() == "Secret";
    NewItem {
        text: package.emit_at(object, &output.path, index),
        path: output.path,
        index,
        is_secret,
        urgency,
    }
}

fn file_in_the_way(output: &Output, cluster: &Cluster, package: &Package<'_>) -> Option<Finding> {
    let is_foreign =
        |item: &Item<'_>| item.owner.as_ref().is_none_or(|owner| owner.cluster != cluster.name);
    let cause = match package.in_file(&output.path).find(|(_, item)| is_foreign(item)) {
        Some((_, item)) => format!(
            "this file has to be generated, but holds {}, which was not generated for {}",
            item.identity, cluster.name
        ),
        None if package.unread_files.contains(&output.path) => {
            "this file has to be generated, but is there already and is ignored, a link or no KRM"
                .to_owned()
        }
        None => return None,
    };
    Some(
        Finding::error(
            &output.field,
            cause,
            "move that content to another file, and keep this one out of .krmignore",
        )
        .in_file(&output.path),
    )
}

/// A user's object that would reach the same API server under the same name.
fn object_in_the_way(
    identity: &Identity,
    output: &Output,
    synced_folders: &[SyncedFolder],
    package: &Package<'_>,
) -> Option<Finding> {
    // Namespaces are only created, so they may have another owner.
    let target = output.target.filter(|_| identity.kind != "Namespace")?;
    let meets = |item: &Item<'_>| {
        let is_synced =
            || synced_folders.iter().any(|folder| path::below(&item.path, &folder.path).is_some());
        let is_for_a_cluster =
            || path::ancestors(&item.path).any(|folder| ["profiles", "clusters"].contains(&folder));
        package.host == Host::Kustomize
            || path::folder(&item.path) == path::folder(&output.path)
            || if target == Target::Hub { !is_synced() && !is_for_a_cluster() } else { is_synced() }
    };
    let mut twins = package.foreign_named(&identity.name).map(|(_, item)| item);
    let twin = twins.find(|item| {
        item.identity == *identity
            && !item.is_local_config
            && item.path != output.path
            && meets(item)
    })?;
    let cause = format!(
        "{identity} has to be generated, but the package has one that this run does not own"
    );
    Some(Finding::error(&output.field, cause, "rename or remove that one").in_file(&twin.path))
}
