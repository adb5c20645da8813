//! The `.sops.yaml` of each folder that clusters share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

use crate::api::names::{short_hash, shorten, slug};
use crate::krm::{self, Change, path};
use crate::layout::{ItemId, Part, SHARED_RULES, annotation};
use crate::package::{Changes, Found, Item, NewItem, Package, WriteOrder, fingerprint};
use crate::plan::{Cluster, Decryptor, SyncedFolder};
use crate::secrets::sops_config;
use crate::yaml::Node;

/// Each cluster's keys are recorded under this key, since other runs of a pipeline render others.
const CLUSTERS: &str = "clusters";

/// What one cluster decrypts, and with which key.
pub struct Reader {
    pub folders: Vec<SyncedFolder>,
    /// Oldest first.
    pub public_keys: Vec<String>,
}

pub fn update(
    package: &Package<'_>,
    clusters: &[Cluster],
    readers: &[Reader],
    changes: &mut Changes,
) {
    let all = || clusters.iter().zip(readers).filter(|(cluster, _)| cluster.part == Part::All);
    let mut files: HashMap<&str, String> = HashMap::new();
    for (cluster, reader) in all().filter(|(_, reader)| !reader.public_keys.is_empty()) {
        files.extend(
            reader
                .folders
                .iter()
                .filter_map(|folder| Some((&*folder.path, folder.shared_rules(cluster)?))),
        );
    }
    let stored: HashMap<&str, Found<'_>> =
        (package.below(SHARED_RULES).filter(|item| is_ours(item)))
            .filter_map(|item| Some((&*item.path, package.in_file(&item.path).next()?)))
            .collect();
    if files.is_empty() && stored.is_empty() {
        return;
    }

    let own: HashSet<&str> = all().map(|(cluster, _)| &*cluster.name).collect();
    let mut members: BTreeMap<&str, BTreeMap<String, String>> = BTreeMap::new();
    for (file, (_, item)) in &stored {
        let object = item.object();
        let is_rendered_elsewhere =
            |name: &str| !own.contains(name) && package.generated_for(name).next().is_some();
        let others =
            object[CLUSTERS].entries().iter().filter(|(name, _)| is_rendered_elsewhere(name));
        members.insert(
            file,
            others.map(|(name, keys)| (name.to_string(), keys.text().to_owned())).collect(),
        );
    }
    let mut reached: HashMap<&str, BTreeSet<&String>> = HashMap::new();
    for (cluster, reader) in all().filter(|(_, reader)| !reader.public_keys.is_empty()) {
        let keys = sops_config::keys_of(cluster, reader.public_keys.last()).join(",");
        for folder in reader.folders.iter().filter(|folder| folder.decryptor == Decryptor::Cluster)
        {
            for file in &*reached
                .entry(&folder.path)
                .or_insert_with(|| reached_from(&folder.path, &files, package))
            {
                members.entry(file).or_default().insert(cluster.name.clone(), keys.clone());
            }
        }
    }
    for (file, members) in members {
        write(file, &members, stored.get(file).copied(), package, changes);
    }
}

fn is_ours(item: &Item<'_>) -> bool {
    item.text.contains(ItemId::SHARED_SOPS_CONFIG.as_str())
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
        return old
            .into_iter()
            .for_each(|(position, _)| changes.existing[position] = Change::Remove);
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
