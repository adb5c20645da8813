//! Each entry of `outputPatches` selects an object of some cluster.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::Diagnostic;
use crate::plan::{Fleet, OutputPatches};

pub fn check(fleet: &Fleet) -> Vec<Diagnostic> {
    let mut lists: IndexMap<usize, &OutputPatches> = IndexMap::new();
    let mut used: HashSet<&Diagnostic> = HashSet::new();
    for each in fleet.clusters.iter().filter(|each| !each.cluster().is_absent()) {
        let list = &each.cluster().output_patches;
        lists.insert(list.id, list);
        used.extend(each.pending.used_patches.iter().map(|at| &list.patches[*at].no_match));
    }
    let all = lists.values().flat_map(|list| &list.patches).map(|patch| &patch.no_match);
    let unused: IndexSet<&Diagnostic> = all.filter(|warning| !used.contains(warning)).collect();
    unused.into_iter().cloned().collect()
}
