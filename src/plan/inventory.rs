//! What a cluster's generated objects keep running, and so what a change to them could delete.
//!
//! Sections read it from the objects, and not from the config. So it is known in the same way for
//! the objects that an earlier release stored, and for those that `outputPatches` has changed.

use serde::{Deserialize, Serialize};

use super::item::{Content, Destination, PendingItem};
use super::sync::{Sync, SyncChange};
use crate::api::carrier;
use crate::diagnostic::FieldPath;
use crate::krm::ObjectExt;
use crate::krm::{self, Identity};
use crate::layout::{ItemId, Part, annotation};
use crate::package::Package;
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Inventory {
    pub syncs: Vec<Sync>,
    pub holders: Vec<Holder>,
    /// The ids of the syncs and holders that the config says to uninstall.
    pub uninstalled: Vec<String>,
    /// The URLs of all repositories.
    pub urls: Vec<String>,
    pub flux: Option<FluxRelease>,
}

/// The Flux that generated objects install.
#[derive(Clone)]
pub struct FluxRelease {
    /// A release, a range, or a mirror's own tag.
    pub version: String,
    pub is_from_operator: bool,
}

/// An object with a list of members. A member that leaves the list is deleted from the cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Holder {
    /// What messages call it, too.
    pub id: String,
    pub members: Vec<String>,
    /// Whether it keeps what belongs to a member that leaves.
    #[serde(skip)]
    pub is_protected: bool,
    /// What happens when a member leaves, and how to avoid that.
    #[serde(skip)]
    pub effect: &'static str,
    #[serde(skip)]
    pub remedy: &'static str,
    #[serde(skip)]
    pub field: FieldPath,
}

impl Inventory {
    pub fn sync(&self, id: &str) -> Option<&Sync> {
        self.syncs.iter().find(|sync| sync.id == id)
    }

    pub fn holder(&self, id: &str) -> Option<&Holder> {
        self.holders.iter().find(|holder| holder.id == id)
    }

    pub fn uninstalls(&self, id: &str) -> bool {
        self.uninstalled.iter().any(|each| each == id)
    }

    /// The present version of `old`, and how it differs.
    pub fn compare(&self, old: &Sync) -> Option<(&Sync, SyncChange)> {
        let new = self.sync(&old.id)?;
        Some((new, Sync::compare(old, new, &self.urls)))
    }

    /// The members that `old` had and its present version lacks, each with that version.
    pub fn lost_members<'h>(&self, old: &'h Holder) -> Vec<(&Holder, &'h str)> {
        let Some(new) = self.holder(&old.id) else { return Vec::new() };
        if old.is_protected {
            return Vec::new();
        }
        let lost = old.members.iter().filter(|member| !new.members.contains(member));
        lost.map(|member| (new, member.as_str())).collect()
    }
}

/// A generated object that is not a Secret, as this run plans it or as an earlier one stored it.
pub struct Generated {
    pub id: ItemId,
    pub identity: Identity,
    pub object: Node,
    /// Empty for an object inside a step.
    pub file: String,
    /// Empty for a stored object.
    pub field: FieldPath,
}

impl Generated {
    pub fn planned(items: &[PendingItem]) -> Vec<Generated> {
        let mut all = Vec::new();
        for item in items.iter().filter(|item| item.destination != Destination::Profile) {
            if let Content::Object(object) = &item.content {
                all.push(Generated {
                    id: item.id.clone(),
                    identity: object.identity(),
                    object: object.to_node(),
                    file: item.path.clone(),
                    field: item.field.clone(),
                });
            }
        }
        all
    }

    /// Those of `part`, with the objects that they carry, in the order of their files.
    pub fn stored(cluster: &str, part: &Part, package: &Package<'_>) -> Vec<Generated> {
        let mut items: Vec<_> = package.generated_for(cluster).map(|(_, item)| item).collect();
        items.retain(|item| !item.is_secret() && item.id().is_some_and(|id| part.includes(id)));
        items.sort_by_key(|item| (&item.path, item.index));
        let mut all = Vec::new();
        for item in items {
            let object = item.object();
            let carried = carrier::unpack(&object);
            all.push(Generated::of_stored(object, &item.path));
            all.extend(carried.into_iter().map(|object| Generated::of_stored(object, "")));
        }
        all
    }

    fn of_stored(mut object: Node, file: &str) -> Generated {
        let id = ItemId::stored(object.annotation(annotation::ID).unwrap_or_default());
        krm::annotation::all_mut(&mut object).retain(|key, _| !krm::annotation::is_internal(key));
        let identity = Identity::of(&object);
        let file = file.to_owned();
        Generated { id, identity, object, file, field: FieldPath::default() }
    }

    pub fn is_uninstalling(&self) -> bool {
        self.object.annotation(annotation::UNINSTALL).is_some()
    }
}
