//! Whole folders of manifests, each applied where it lies.

mod root_sync;
mod staged;

use std::collections::{HashMap, HashSet};

use self::staged::{Folder, Prerequisite};
use crate::config::Cluster;
use crate::config::types::Packages;
use crate::krm::Package;
use crate::model::flux::{self, Adjustments, Health};
use crate::model::{Content, Opener, Plan, Step, SyncedFolder};
use crate::yaml::map;

pub fn plan(section: &Packages, cluster: &Cluster, package: &Package<'_>, plan: &mut Plan) {
    let folders = section
        .staged
        .as_ref()
        .map_or(Vec::new(), |staged| staged::folders(staged, cluster, package, plan));
    // The first step that brings each thing.
    let mut providers: HashMap<Prerequisite, String> = HashMap::new();
    providers.extend(
        plan.flux_step
            .clone()
            .map(|step| (Prerequisite::Namespace(flux::NAMESPACE.to_owned()), step)),
    );
    let provided: Vec<HashSet<Prerequisite>> = folders.iter().map(Folder::provides).collect();
    for (folder, provided) in folders.iter().zip(&provided) {
        for prerequisite in provided {
            providers.entry(prerequisite.clone()).or_insert_with(|| folder.name.clone());
        }
    }
    for (folder, own) in folders.iter().zip(&provided) {
        let earlier = folder
            .uses()
            .filter(|used| !own.contains(used))
            .filter_map(|used| providers.get(&used));
        add_step(folder, folder.after.iter().chain(earlier).cloned().collect(), plan);
    }
    if let Some(root_sync) = &section.root_sync {
        // What lies in another repository cannot be seen, so any of those may be Config Sync.
        let unseen = folders
            .iter()
            .filter(|folder| folder.items.is_empty())
            .map(|folder| folder.name.clone());
        let after: Vec<String> =
            match providers.get(&Prerequisite::Namespace(root_sync::NAMESPACE.to_owned())) {
                Some(creator) => vec![creator.clone()],
                None => unseen.collect(),
            };
        root_sync::plan(root_sync, &after, cluster, plan);
    }
}

fn add_step(folder: &Folder<'_>, after: Vec<String>, plan: &mut Plan) {
    if folder.source.is_none() {
        plan.synced_folders.push(SyncedFolder {
            path: folder.path.clone(),
            opener: Opener::Hub,
            named_by: Some(folder.field.clone()),
        });
    }
    let content = Content::Folder {
        source: folder.source.clone(),
        path: folder.path.clone(),
        is_sealed: folder.items.iter().any(|item| item.is_sealed),
    };
    let keep_namespaces = flux::annotation_patch(map! {"kind" => "Namespace"}, flux::NEVER_PRUNE);
    plan.add(Step {
        before: folder.before.clone(),
        health: Health::AllObjects,
        adjustments: Adjustments { patches: vec![keep_namespaces], images: Vec::new() },
        ..Step::new(&folder.name, &folder.field, &after, content)
    });
}
