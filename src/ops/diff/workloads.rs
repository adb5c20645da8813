//! What Flux deletes and changes when one folder builds to other objects.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::builds::Built;
use super::change::{Change, Changes};
use super::{objects, releases};
use crate::api::flux::is_prunable;
use crate::api::sops;
use crate::krm::Identity;
use crate::plan::Sync;
use crate::plan::applied::{AppliedFolder, Manifest, REMOTE_BASE};

/// Both versions of a cluster or a hub.
pub struct Workloads<'w> {
    pub old: &'w Built<'w>,
    pub new: &'w Built<'w>,
    /// Each object of the new version, with its folder.
    owners: HashMap<&'w Identity, (&'w AppliedFolder, &'w Manifest)>,
    /// The objects that are found to be deleted so far.
    pub deleted: HashSet<&'w Identity>,
}

impl<'w> Workloads<'w> {
    pub fn new([old, new]: &'w [Built<'w>; 2]) -> Self {
        let mut owners = HashMap::new();
        for folder in new.folders.values().filter(|folder| !folder.is_for_other_cluster()) {
            owners.extend(
                folder.manifests().map(|manifest| (&manifest.identity, (folder, &**manifest))),
            );
        }
        Workloads { old, new, owners, deleted: HashSet::new() }
    }

    /// Notes that a Kustomization deletes all that it has applied.
    pub fn delete_all(&mut self, folder: &'w AppliedFolder) {
        let pruned = folder.manifests().filter(|manifest| is_prunable(&manifest.object));
        self.deleted.extend(pruned.map(|manifest| &manifest.identity));
    }

    /// What changes to HelmReleases and sources do to the objects behind them.
    pub fn indirect_changes(&self) -> Changes {
        let mut changes = Changes::new();
        for manifest in self.old.folders.values().flat_map(AppliedFolder::manifests) {
            if let Some((_, now)) = self.owners.get(&manifest.identity) {
                changes.extend(releases::reinstall([manifest, now], [self.old, self.new]));
                if self.is_synced_source(&manifest.identity) {
                    changes.extend(objects::of_source(
                        &manifest.identity,
                        &manifest.object,
                        &now.object,
                    ));
                }
            }
        }
        changes
    }

    fn is_synced_source(&self, identity: &Identity) -> bool {
        ["GitRepository", "OCIRepository"].contains(&identity.kind.as_str())
            && self.new.folders.values().any(|each| each.sync.repository.source == identity.name)
    }

    /// Both are built.
    pub fn compare(&mut self, before: &'w AppliedFolder, after: &'w AppliedFolder) -> Changes {
        let present: HashMap<&Identity, &Manifest> =
            after.manifests().map(|manifest| (&manifest.identity, &**manifest)).collect();
        let is_unchanged = |manifest: &Manifest| {
            present.get(&manifest.identity).is_some_and(|now| now.object == manifest.object)
        };
        if before.manifests().count() == present.len()
            && before.manifests().all(|each| is_unchanged(each))
        {
            return Changes::new();
        }

        let mut changes = Changes::new();
        if after.sync.prunes {
            let left = before.manifests().filter(|each| !present.contains_key(&each.identity));
            changes.extend(self.prune(left.map(|each| &**each).collect(), after));
        }

        changes.extend(changed_keys(before, &present, &after.sync.name));
        changes.extend(self.changed_files(before, after));
        changes
    }

    /// `left` are the objects that have left the folder.
    fn prune(&mut self, left: Vec<&'w Manifest>, folder: &AppliedFolder) -> Changes {
        let name = &folder.sync.name;
        let mut by_new_owner: IndexMap<Option<&str>, Vec<String>> = IndexMap::new();
        for manifest in left {
            let mut owner = self.owners.get(&manifest.identity).map(|(owner, _)| owner);
            if folder.is_for_other_cluster() {
                owner = None;
            }
            let is_taken_over =
                owner.is_some_and(|owner| self.waits_for(&folder.sync, &owner.sync));
            if is_prunable(&manifest.object) && !is_taken_over && !is_regenerated(manifest, folder)
            {
                self.deleted.insert(&manifest.identity);
                by_new_owner
                    .entry(owner.map(|owner| &*owner.sync.name))
                    .or_default()
                    .push(name_of(manifest));
            }
        }
        let change = |(owner, objects)| {
            Change::deletes_objects(objects, |objects| match owner {
                None => format!("deletes {objects} from {name}"),
                Some(owner) => {
                    format!("deletes {objects} from {name} before {owner} can take over")
                }
            })
        };
        by_new_owner.into_iter().map(change).collect()
    }

    /// Whether `other` applies each commit first, and so takes an object over before `sync` prunes.
    fn waits_for(&self, sync: &Sync, other: &Sync) -> bool {
        let mut names: IndexSet<&String> = sync.after.iter().collect();
        let mut position = 0;
        while let Some(&name) = names.get_index(position) {
            let mut syncs = self.new.folders.values().map(|folder| &folder.sync);
            let dependency = syncs.find(|each| each.kustomization.as_ref() == Some(name));
            // Flux compares the revisions of two Kustomizations only if they have one source.
            if let Some(dependency) =
                dependency.filter(|each| each.repository.source == sync.repository.source)
            {
                if dependency.id == other.id {
                    return true;
                }
                names.extend(&dependency.after);
            }
            position += 1;
        }
        false
    }

    pub fn changed_files(&self, before: &AppliedFolder, after: &AppliedFolder) -> Changes {
        let name = &after.sync.name;
        let old = self.old.files_of(before);
        let new = self.new.files_of(after);
        let mut changes = Changes::new();
        for file in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let what = match (old.get(file), new.get(file)) {
                (before, after) if before == after => continue,
                (None, _) => format!("adds {file} to {name}"),
                (_, None) => format!("removes {file} from {name}"),
                _ => format!("changes {file} in {name}"),
            };
            changes.push(Change::routine(what));
        }
        changes
    }
}

/// Whether it has only got another hash, which is how a generator changes its content.
fn is_regenerated(old: &Manifest, folder: &AppliedFolder) -> bool {
    let without_hash = |manifest: &Manifest| {
        let (name, _) = manifest.identity.name.rsplit_once('-')?;
        manifest.has_hash.then(|| Identity { name: name.into(), ..manifest.identity.clone() })
    };
    without_hash(old)
        .is_some_and(|old| folder.manifests().any(|new| without_hash(new).as_ref() == Some(&old)))
}

fn name_of(Manifest { identity, .. }: &Manifest) -> String {
    if identity.kind == REMOTE_BASE {
        return format!("everything from {}", identity.name);
    }
    identity.to_string()
}

/// The age keys that the folder's sealed objects gain or lose.
fn changed_keys(
    before: &AppliedFolder,
    present: &HashMap<&Identity, &Manifest>,
    name: &str,
) -> Changes {
    let mut lines = IndexSet::new();
    for manifest in before.manifests() {
        let Some(now) = present.get(&manifest.identity) else { continue };
        let [old, new] = [&manifest.object, &now.object]
            .map(|object| BTreeSet::from_iter(sops::recipients(object)));
        lines.extend(
            new.difference(&old).map(|key| format!("seals Secrets of {name} to the key {key}")),
        );
        lines.extend(
            old.difference(&new).map(|key| format!("takes the key {key} off Secrets of {name}")),
        );
    }
    lines.into_iter().map(Change::notable).collect()
}
