//! What is left in the folder of a sync that no longer syncs it.

use super::cluster::Cluster;
use super::sync::Sync;
use crate::api::source::is_left_out_of_sources;
use crate::krm::path;
use crate::package::Package;

pub struct Remains {
    /// Relative to the package.
    pub folder: String,
    /// The user's files that Flux would read.
    pub manifests: Vec<String>,
    /// The user's other files, which keep the folder in Git. `None` if the host shows only manifests.
    pub other_files: Option<Vec<String>>,
}

impl Remains {
    /// `None` if the run cannot see the folder.
    pub fn of(sync: &Sync, cluster: &Cluster, package: &Package<'_>) -> Option<Remains> {
        if !sync.repository.is_fleet
            || !cluster.is_in_fleet_repository(package)
            || package.is_filtered
            || !package.host.has_files
        {
            return None;
        }
        let folder = path::join("", &cluster.layout.in_package(&format!("/{}", sync.path)));
        let on_disk = package.disk.files_below(&folder);
        let sees_all = on_disk.is_some();
        let mut files = match on_disk {
            Some(files) => files,
            None if path::is_outside(&folder) => return None,
            None => package.files_below(&folder).into_iter().map(str::to_owned).collect(),
        };
        files.retain(|file| {
            !package.is_generated_file(file)
                && !is_left_out_of_sources(file)
                && !package.disk.is_git_ignored(file)
        });
        files.sort();
        let (manifests, others): (_, Vec<String>) =
            files.into_iter().partition(|file| path::is_yaml(file) || path::is_kustomization(file));
        let other_files = (sees_all || !others.is_empty()).then_some(others);
        Some(Remains { folder, manifests, other_files })
    }
}
