//! The Kustomizations that a cluster runs by itself.

use crate::plan::{PlannedCluster, Sync};

/// Each with the name of its object. The root is left out, unless it syncs a folder of the user's.
pub fn kustomizations(cluster: &PlannedCluster) -> impl Iterator<Item = (&str, &Sync)> {
    let has_root_folder = cluster.plan.root_folder.is_some();
    let shown =
        cluster.inventory.syncs.iter().filter(move |sync| sync.file.is_some() || has_root_folder);
    shown.filter_map(|sync| Some((sync.kustomization.as_deref()?, sync)))
}
