//! What Flux deletes, as a model that is quick enough for thousands of commits.
//!
//! Unlike the driver, it takes the worst order: each Kustomization that does not wait for its parent
//! builds a commit with its old spec first. `tests/controllers` shows these rules on Flux itself.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::files::Snapshot;
use crate::support::fleet::carried_by;
use crate::support::objects::{dependencies, object};
use crate::support::yaml::{self, elements, text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    is_on_hub: bool,
    pub kind: String,
    namespace: String,
    pub name: String,
}

struct Live {
    object: Value,
    /// The Kustomization that applied it last.
    owner: Option<Id>,
    /// For a Kustomization, what it has applied.
    inventory: BTreeSet<Id>,
}

pub struct Flux {
    live: BTreeMap<Id, Live>,
    /// Everything that has been deleted since the last commit began.
    pub deleted: Vec<Id>,
}

impl Flux {
    /// A hub whose root syncs the folder `fleet`.
    pub fn new() -> Flux {
        let mut root =
            object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "hub");
        root["spec"] =
            json!({"path": "./fleet", "prune": true, "sourceRef": {"kind": "GitRepository"}});
        let live = Live { object: root.clone(), owner: None, inventory: BTreeSet::new() };
        Flux { live: BTreeMap::from([(Id::of(&root, true, ""), live)]), deleted: Vec::new() }
    }

    pub fn on_cluster(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let found = self.live.iter().filter(move |(id, _)| !id.is_on_hub && id.kind == kind);
        found.map(|(_, live)| &live.object)
    }

    pub fn sync(&mut self, commit: &Snapshot) {
        self.deleted.clear();
        let mut bottom_up = self.kustomizations();
        bottom_up.reverse();
        for id in bottom_up {
            if self.live.get(&id).is_some_and(|live| !waits_for_parent(live)) {
                self.reconcile(&id, commit);
            }
        }
        // The hub's root, its steps, the cluster's root and its entries.
        for depth in 0..4 {
            for id in self.kustomizations() {
                if self.live.contains_key(&id) && self.depth(&id) == depth {
                    self.reconcile(&id, commit);
                }
            }
        }
    }

    /// Parents come first.
    fn kustomizations(&self) -> Vec<Id> {
        let mut all =
            Vec::from_iter(self.live.keys().filter(|id| id.kind == "Kustomization").cloned());
        all.sort_by_key(|id| self.depth(id));
        all
    }

    fn depth(&self, id: &Id) -> usize {
        match &self.live[id].owner {
            None => 0,
            Some(_) if id.is_on_hub => 1,
            Some(owner) if owner.is_on_hub && id.name == "fleet" => 2,
            Some(_) => 3,
        }
    }

    fn reconcile(&mut self, id: &Id, commit: &Snapshot) {
        let kustomization = self.live[id].object.clone();
        let spec = &kustomization["spec"];
        let built = if spec["sourceRef"]["kind"] == "OCIRepository" {
            Some(carried_by(&kustomization))
        } else {
            build(commit, text(&spec["path"]).trim_start_matches("./"))
        };
        let Some(objects) = built.filter(|_| spec["suspend"] != true) else { return };

        let is_on_hub = id.is_on_hub && spec["kubeConfig"].is_null();
        let mut inventory = BTreeSet::new();
        for object in objects {
            let applied = Id::of(&object, is_on_hub, text(&spec["targetNamespace"]));
            inventory.insert(applied.clone());
            match self.live.get_mut(&applied) {
                Some(_) if flux_annotation(&object, "ssa") == "IfNotPresent" => {}
                Some(live) => (live.object, live.owner) = (object, Some(id.clone())),
                None => {
                    let live = Live { object, owner: Some(id.clone()), inventory: BTreeSet::new() };
                    self.live.insert(applied, live);
                }
            }
        }
        let before =
            std::mem::replace(&mut self.live.get_mut(id).unwrap().inventory, inventory.clone());
        if spec["prune"] == true {
            self.prune(before.difference(&inventory), id);
        }
    }

    fn prune<'i>(&mut self, ids: impl Iterator<Item = &'i Id>, by: &Id) {
        for id in ids {
            let is_prunable = |live: &Live| {
                live.owner.as_ref() == Some(by)
                    && flux_annotation(&live.object, "prune") != "disabled"
            };
            if !self.live.get(id).is_some_and(is_prunable) {
                continue;
            }
            let Live { object, inventory, .. } = self.live.remove(id).unwrap();
            self.deleted.push(id.clone());
            let spec = &object["spec"];
            if spec["prune"] == true
                && spec["deletionPolicy"] != "Orphan"
                && spec["suspend"] != true
            {
                self.prune(Vec::from_iter(&inventory).into_iter(), id);
            }
        }
    }
}

impl Id {
    fn of(object: &Value, is_on_hub: bool, target_namespace: &str) -> Id {
        let metadata = &object["metadata"];
        let namespace = match target_namespace {
            "" => text(&metadata["namespace"]),
            target => target,
        };
        let [kind, namespace, name] =
            [text(&object["kind"]), namespace, text(&metadata["name"])].map(str::to_owned);
        Id { is_on_hub, kind, namespace, name }
    }
}

fn waits_for_parent(live: &Live) -> bool {
    let parent = live.owner.as_ref().map_or("", |owner| &owner.name);
    dependencies(&live.object["spec"]).contains(&parent)
}

fn flux_annotation<'o>(object: &'o Value, name: &str) -> &'o str {
    text(&object["metadata"]["annotations"][format!("kustomize.toolkit.fluxcd.io/{name}")])
}

/// `None` if the folder is gone, on which Flux fails and changes nothing.
fn build(commit: &Snapshot, folder: &str) -> Option<Vec<Value>> {
    let read = |file: &str| yaml::documents(str::from_utf8(&commit.0[file]).unwrap());
    let prefix = format!("{folder}/");
    let mut files =
        Vec::from_iter(commit.0.keys().filter(|file| file.starts_with(&prefix)).cloned());
    if files.is_empty() {
        return None;
    }
    let listing = format!("{prefix}kustomization.yaml");
    if files.contains(&listing) {
        let listed = &read(&listing)[0]["resources"];
        files = elements(listed).iter().map(|file| format!("{prefix}{}", text(file))).collect();
    }
    files.retain(|file| !file.ends_with(".md"));
    let mut objects = Vec::from_iter(files.iter().flat_map(|file| read(file)));
    objects.retain(|one| {
        one["metadata"]["annotations"]["config.kubernetes.io/local-config"] != "true"
    });
    Some(objects)
}
