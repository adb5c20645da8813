//! What a run does to a package.

use std::collections::HashSet;

use crate::krm::ObjectExt;
use crate::krm::{self, Identity};
use crate::layout::{ItemId, annotation};
use crate::yaml::Node;

pub type Changes = krm::Changes<NewItem>;

/// The order in which files are written, so that a run can be killed at any point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WriteOrder {
    /// Before anything that refers to the key, and before its old file is deleted.
    Key,
    /// Before its inputs are sealed. After that, building it would need the hub's key.
    BuiltSecret,
    /// Before the copies of its ciphertext.
    SecretSource,
    /// Before the files that it listed are deleted.
    Listing,
    /// Before the files that the items move to, so that no id exists twice.
    Removal,
    Other,
    /// After everything that it vouches for.
    Readiness,
}

pub struct NewItem {
    pub path: String,
    pub index: usize,
    pub text: String,
    pub is_secret: bool,
    pub order: WriteOrder,
}

impl AsRef<str> for NewItem {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// An object that an earlier run generated, as an item or inside one.
pub struct Stored {
    pub id: ItemId,
    pub identity: Identity,
    pub object: Node,
}

impl Stored {
    pub fn of(object: Node) -> Stored {
        let id = ItemId::stored(object.annotation(annotation::ID).unwrap_or_default());
        Stored { id, identity: Identity::of(&object), object }
    }
}

/// How one cluster's generated objects differ from those of the last run.
#[derive(Default)]
pub struct Difference {
    pub removed: Vec<Stored>,
    /// Each old object with the one that replaces it.
    pub replaced: Vec<(Stored, Node)>,
    /// The new and changed objects, unless the cluster had none before.
    pub written: Vec<Stored>,
    /// All objects that are generated now, unless none is removed or replaced.
    pub current: HashSet<Identity>,
}
