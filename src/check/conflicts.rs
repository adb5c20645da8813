//! Finds the user's files and objects that are in the way of generated ones.

use std::collections::HashSet;

use super::user_listings::UserListings;
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::{self, annotation};
use crate::package::{Item, Package};
use crate::plan::{Cluster, PlannedCluster, SyncedFolder, Target};
use crate::secrets::SealedItem;

/// The package that generated items are added to.
pub struct MergeContext<'p> {
    pub package: &'p Package<'p>,
    listings: UserListings,
}

impl<'p> MergeContext<'p> {
    pub fn of(package: &'p Package<'p>) -> Self {
        MergeContext { package, listings: UserListings::of(package) }
    }

    /// Reports the user's kustomizations that list a file which the run removes.
    pub fn check_removed(&self, files: &[String]) -> Vec<Diagnostic> {
        files.iter().filter_map(|file| self.listings.dangling(file)).collect()
    }

    /// Reports what is in the way of the items.
    pub fn check(&self, items: &[SealedItem], planned: &PlannedCluster) -> Vec<Diagnostic> {
        let cluster = planned.cluster();
        let mut diagnostics = Vec::new();
        let mut files = HashSet::from([""]);

        for item in items {
            if self.package.host.has_files && files.insert(&item.path) {
                diagnostics.extend(self.occupied_file(item, cluster));
                diagnostics.extend(self.listings.hiding(item));
            }
            let identity = Identity::of(item.object());
            diagnostics.extend(self.object_conflict(
                &identity,
                item,
                &planned.pending.synced_folders,
            ));
        }
        diagnostics
    }

    fn occupied_file(&self, item: &SealedItem, cluster: &Cluster) -> Option<Diagnostic> {
        // A renamed cluster's folder may have been moved with its generated files in it.
        let own = [Some(cluster.name.as_str()), cluster.predecessor(self.package)];
        let is_foreign = |other: &Item<'_>| {
            other.marks.owner.as_ref().is_none_or(|owner| !own.contains(&Some(&owner.cluster)))
        };
        let reason = match self.package.in_file(&item.path).find(|(_, other)| is_foreign(other)) {
            Some((_, other)) => {
                format!(
                    "it contains {}, which was not generated for {}",
                    other.identity, cluster.name
                )
            }
            None if self.package.unread_files.contains(&item.path) => {
                "it already exists and is ignored, a link or not a manifest".to_owned()
            }
            None => return None,
        };
        let remedy = "move that content to another file, and keep this one out of .krmignore";
        let error = Diagnostic::new(
            Code::FILE_CONFLICT,
            format!("this file has to be generated, but {reason}"),
            remedy,
        );
        Some(error.at(&item.field).in_file(&item.path))
    }

    /// A user's object that would reach the same API server with the same identity.
    fn object_conflict(
        &self,
        identity: &Identity,
        item: &SealedItem,
        synced_folders: &[SyncedFolder],
    ) -> Option<Diagnostic> {
        // What is only created may have another owner, unless that one would overwrite a key.
        let is_key = item.object().annotation(&annotation::recipient(1)).is_some();
        if has_marker(item.object(), CREATE_ONLY) && !is_key {
            return None;
        }
        let target = item.destination.target()?;
        let is_carried = item.destination.is_carried();
        let has_same_target = |other: &Item<'_>| {
            let is_synced = synced_folders
                .iter()
                .any(|folder| path::below(&other.path, &folder.path).is_some());
            let is_next_to_it = !self.package.host.has_files
                || path::folder(&other.path) == path::folder(&item.path);
            (is_next_to_it && !is_carried)
                || match target {
                    Target::Hub => {
                        !is_synced
                            && !layout::is_profile_file(&other.path)
                            && layout::cluster_of_file(&other.path).is_none()
                    }
                    Target::Cluster => is_synced,
                }
        };
        let (_, other) = self.package.foreign_named(&identity.name).find(|(_, other)| {
            other.identity == *identity
                && !other.is_local_config
                && other.path != item.path
                && has_same_target(other)
        })?;
        let cause = format!(
            "{identity} has to be generated, but the package has one that this run does not own"
        );
        Some(
            Diagnostic::new(Code::TWO_OWNERS, cause, "rename or remove that one")
                .at(&item.field)
                .in_file(&other.path),
        )
    }
}
