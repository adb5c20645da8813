//! What a run changes among a cluster's objects, including those that its steps carry.

use std::collections::HashMap;

use crate::api::carrier;
use crate::krm::Identity;
use crate::layout::ItemId;
use crate::package::{Difference, Item, Stored};
use crate::yaml::Node;

/// Collects the items that a run replaces or removes, and those that it writes.
#[derive(Default)]
pub struct Comparison {
    old: Vec<Stored>,
    new: Vec<Node>,
}

impl Comparison {
    pub fn add_old(&mut self, item: &Item<'_>) {
        let object = item.object();
        let carried = carrier::unpack(&object);
        self.old.extend([object].into_iter().chain(carried).map(Stored::of));
    }

    pub fn add_new(&mut self, object: Node) {
        self.new.push(object);
    }

    /// An object keeps its id when it moves from a folder into its step, or back.
    pub fn finish(self, current: impl Iterator<Item = Identity>) -> Difference {
        if self.old.is_empty() {
            return Difference::default();
        }
        let mut difference = Difference { current: current.collect(), ..Difference::default() };
        let all = self
            .new
            .into_iter()
            .flat_map(|object| carrier::unpack(&object).into_iter().chain([object]));
        difference.written = all.map(Stored::of).collect();
        let new: HashMap<&ItemId, &Node> =
            difference.written.iter().map(|each| (&each.id, &each.object)).collect();
        for old in self.old {
            match new.get(&old.id) {
                Some(object) => difference.replaced.push((old, Node::clone(object))),
                None => difference.removed.push(old),
            }
        }
        difference
    }
}
