//! The entries of `outputPatches`. Clusters that have the same entries share one list.

use std::collections::HashMap;

use crate::api::selector::{LookupKey, Target};
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::yaml::Node;

pub struct OutputPatch {
    pub field: FieldPath,
    pub target: Target,
    pub patch: Node,
    /// The warning if it selects nothing. It has the patch's place in the config, and so is the
    /// same in every list that has the patch.
    pub no_match: Diagnostic,
}

#[derive(Default)]
pub struct OutputPatches {
    /// It tells this list from the run's others.
    pub id: usize,
    pub patches: Vec<OutputPatch>,
    /// A fleet may have a patch for each cluster, so an object is not compared with all of them.
    by_key: HashMap<LookupKey, Vec<usize>>,
}

impl OutputPatches {
    pub fn new(id: usize, patches: Vec<OutputPatch>) -> OutputPatches {
        let mut by_key: HashMap<LookupKey, Vec<usize>> = HashMap::new();
        for (position, patch) in patches.iter().enumerate() {
            by_key.entry(patch.target.lookup_key()).or_default().push(position);
        }
        OutputPatches { id, patches, by_key }
    }

    /// The position of the first patch from `start` on that selects the object.
    pub fn next_for(&self, object: &Node, start: usize) -> Option<usize> {
        let lists = LookupKey::all_of(object).into_iter().filter_map(|key| self.by_key.get(&key));
        let first_in = |positions: &Vec<usize>| {
            let remaining = &positions[positions.partition_point(|at| *at < start)..];
            remaining.iter().copied().find(|at| self.patches[*at].target.selects(object))
        };
        lists.filter_map(first_in).min()
    }
}
