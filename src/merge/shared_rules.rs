//! The `.sops.yaml` of each folder that clusters share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

use super::cluster::Update;
use crate::api::names::{short_hash, shorten, slug};
use crate::krm::{self, Change, ObjectExt, path};
use crate::layout::{ItemId, Part, SHARED_RULES, annotation};
use crate::package::{Changes, Found, NewItem, Package, WriteOrder, fingerprint};
use crate::plan::{Decryptor, Fleet};
use crate::secrets::sops_config;
use crate::yaml::Node;

/// Each cluster's keys are recorded under this key, since other runs of a pipeline render others.
const CLUSTERS: &str = "clusters";

/// `updates` has the keys of each of the fleet's clusters.
pub fn update(package: &Package<'_>, fleet: &Fleet, updates: &[Update], changes: &mut Changes) {
    let whole =
        || fleet.clusters.iter().zip(updates).filter(|(each, _)| each.cluster().part == Part::All);
    let with_key = || whole().filter(|(_, update)| !update.public_keys.is_empty());
    let mut files: HashMap<&str, String> = HashMap::new();
    for (planned, _) in with_key() {
        for folder in &planned.pending.synced_folders {
            files.extend(
                folder.shared_rules(planned.cluster()).map(|file| (folder.path.as_str(), file)),
            );
        }
    }

    // Each file starts with the clusters that other runs render.
    let own: HashSet<&str> = whole().map(|(each, _)| each.cluster().name.as_str()).collect();
    let is_rendered_elsewhere =
        |name: &str| !own.contains(name) && package.generated_for(name).next().is_some();
    let mut stored: HashMap<&str, Found<'_>> = HashMap::new();
    let mut members: BTreeMap<&str, BTreeMap<String, String>> = BTreeMap::new();
    for item in package.below(SHARED_RULES) {
        let object = item.object();
        if object.annotation(annotation::ID) == Some(ItemId::SHARED_SOPS_CONFIG.as_str()) {
            stored.extend(
                package.in_file(&item.path).next().map(|found| (item.path.as_str(), found)),
            );
            let others =
                object[CLUSTERS].entries().iter().filter(|(name, _)| is_rendered_elsewhere(name));
            members.insert(
                &item.path,
                others.map(|(name, keys)| (name.to_string(), keys.text().to_owned())).collect(),
            );
        }
    }
    if files.is_empty() && stored.is_empty() {
        return;
    }

    let mut reached: HashMap<&str, BTreeSet<&String>> = HashMap::new();
    for (planned, update) in with_key() {
        let cluster = planned.cluster();
        let keys = sops_config::keys_of(cluster, update.public_keys.last()).join(",");
        for folder in planned
            .pending
            .synced_folders
            .iter()
            .filter(|folder| folder.decryptor == Decryptor::Cluster)
        {
            let rules = reached
                .entry(&folder.path)
                .or_insert_with(|| reached_from(&folder.path, &files, package));
            for file in rules.iter() {
                members.entry(file).or_default().insert(cluster.name.clone(), keys.clone());
            }
        }
    }
    for (file, members) in members {
        write(file, &members, stored.get(file).copied(), package, changes);
    }
}

/// The rules of the folder itself, and of those that its build reads from.
fn reached_from<'f>(
    folder: &str,
    files: &'f HashMap<&str, String>,
    package: &Package<'_>,
) -> BTreeSet<&'f String> {
    let read = if package.has_user_files_below(folder) {
        package.build(folder).files
    } else {
        HashSet::new()
    };
    let folders = read.iter().flat_map(|file| path::ancestors(file)).chain([folder]);
    folders.filter_map(|folder| files.get(folder)).collect()
}

fn write(
    file: &str,
    members: &BTreeMap<String, String>,
    old: Option<Found<'_>>,
    package: &Package<'_>,
    changes: &mut Changes,
) {
    if members.is_empty() {
        if let Some((position, _)) = old {
            changes.existing[position] = Change::Remove;
        }
        return;
    }
    if old.is_none() && package.has_file(file) {
        return;
    }
    let keys: IndexSet<&str> = members.values().flat_map(|keys| keys.split(',')).collect();
    let folder = path::below(path::folder(file), SHARED_RULES).unwrap_or_default();
    let name = shorten(format!("shared-{}-{}", slug(folder), short_hash(folder)));
    let mut object =
        sops_config::with_keys(&name, &Vec::from_iter(keys), old.map(|(_, item)| item));
    krm::annotation::set(&mut object, annotation::ID, ItemId::SHARED_SOPS_CONFIG.as_str());
    object.set(CLUSTERS, Node::pairs(members));
    if old.is_none_or(|(_, item)| fingerprint(&item.object()) != fingerprint(&object)) {
        let text = package.emit_at(&mut object, file, 0);
        let item = NewItem {
            path: file.to_owned(),
            index: 0,
            text,
            is_secret: false,
            order: WriteOrder::Other,
        };
        changes.put(old.map(|(position, _)| position), item);
    }
}
