//! The folders of the package that are applied to a cluster.

use super::cluster::Cluster;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::path;
use crate::layout::{self, Part};
use crate::package::Package;

/// Who decrypts the sealed Secrets of a folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decryptor {
    Cluster,
    /// The cluster, with keys that the run does not know.
    Controller,
    Hub,
    Nobody,
}

#[derive(Clone, Debug)]
pub struct SyncedFolder {
    /// Relative to the package.
    pub path: String,
    pub decryptor: Decryptor,
    /// The config entry that names it. `None` for a generated folder.
    pub entry: Option<FieldPath>,
    /// Whether Flux fills in the cluster's variables.
    pub is_substituted: bool,
    /// Whether its entry has patches or a namespace, which may change what its files say.
    pub is_patched: bool,
}

impl SyncedFolder {
    /// The generated folder with all steps of a cluster that is not retired.
    pub fn of_steps(cluster: &Cluster) -> Option<SyncedFolder> {
        let path = cluster.layout.steps_folder();
        (!cluster.is_absent()).then_some(SyncedFolder {
            path,
            decryptor: Decryptor::Hub,
            entry: None,
            is_substituted: false,
            is_patched: false,
        })
    }

    /// The `.sops.yaml` for all clusters that sync it, if it has one.
    pub fn shared_rules(&self, cluster: &Cluster) -> Option<String> {
        let is_shared = self.entry.is_some()
            && self.decryptor == Decryptor::Cluster
            && cluster.part == Part::All;
        is_shared.then(|| cluster.layout.shared_sops_config_file(&self.path))?
    }
}

/// Reports the user's folders that are missing, and reports and removes those that would apply
/// generated files.
pub(super) fn check(
    folders: &mut Vec<SyncedFolder>,
    cluster: &Cluster,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if !package.host.has_files && !cluster.layout.delivery.has_cluster_folder {
        return folders.clear();
    }
    let generated = folders.iter().filter(|folder| folder.entry.is_none());
    let generated: Vec<String> = generated.map(|folder| folder.path.clone()).collect();
    folders.retain(|SyncedFolder { path: folder, entry, .. }| {
        let Some(entry) = entry else {
            return true;
        };
        let contains = |ours: &String| ours == folder || path::below(ours, folder).is_some();
        if layout::is_reserved_folder(folder) || generated.iter().any(contains) {
            let error = Diagnostic::new(Code::TWO_OWNERS,
                "this folder contains files that this function generates",
                if cluster.layout.delivery.has_cluster_folder { "name a folder with your own manifests" } else { "name a folder with your own manifests, or a `source` if the package is in another repository" },
            );
            diagnostics.push(error.at(entry.key("path")));
            return false;
        }
        if cluster.is_in_fleet_repository(package) && package.lacks_folder(folder) {
            let warning = Diagnostic::new(Code::MISSING_FOLDER,
                format!(
                    "the folder `{folder}` has no manifests, and Flux fails on a missing folder"
                ),
                "check the path, unless .krmignore lists it",
            );
            diagnostics.push(warning.at(entry.key("path")));
        }
        true
    });
}
