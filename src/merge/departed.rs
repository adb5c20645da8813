//! The clusters that have files in the package, although no config names them.

use super::cluster::Update;
use super::stored::other_clusters;
use crate::layout::ItemId;
use crate::package::Package;
use crate::plan::{Fleet, Record};

pub fn departed_clusters<'p>(package: &'p Package<'_>, fleet: &Fleet) -> Vec<&'p str> {
    if !package.host.keeps_output {
        return Vec::new();
    }
    let mut others = other_clusters(package, fleet.each_cluster().map(|cluster| &cluster.name));
    others.retain(|name| !fleet.others.clusters.contains(*name));
    others
}

/// Removes the files of a cluster that was retired before it left the config. Its key stays, and so
/// does a record that still lists something.
pub fn remove_retired(cluster: &str, package: &Package<'_>) -> Option<Update> {
    if !package.is_retired(cluster) {
        return None;
    }
    let keeps_record = !Record::read(cluster, package).is_empty();
    let mut update = Update::default();
    for (position, item) in package.generated_for(cluster) {
        let is_kept =
            item.is_generated_key() || (keeps_record && item.id() == Some(&ItemId::RECORD));
        if !is_kept {
            update.removed.push(position);
            update.vacated_files.push(item.path.clone());
        }
    }
    Some(update)
}
