//! Finds packages of one run that would have the same hub object or key.

use std::collections::HashMap;

use super::collisions::{same_object, shared_key, shared_objects};
use crate::diagnostic::Diagnostic;
use crate::krm::Identity;
use crate::merge::{hub_items, other_clusters};
use crate::package::Package;
use crate::plan::Fleet;

/// What one package must have to itself.
#[derive(Default)]
pub struct PackageOwnership {
    hub_objects: Vec<Identity>,
    /// Each with its cluster.
    public_keys: Vec<(String, String)>,
}

impl PackageOwnership {
    pub fn of(fleet: &Fleet, package: &Package<'_>) -> PackageOwnership {
        let mut ownership = PackageOwnership::default();
        for name in other_clusters(package, fleet.each_cluster().map(|cluster| &cluster.name)) {
            ownership
                .hub_objects
                .extend(hub_items(package, name).map(|item| item.identity.clone()));
        }
        for planned in &fleet.clusters {
            ownership.hub_objects.extend(shared_objects(&planned.pending, package.host));
        }
        for cluster in fleet.each_cluster().filter(|cluster| !cluster.is_absent()) {
            let keys =
                package.generated_for(&cluster.name).flat_map(|(_, item)| item.public_keys());
            ownership.public_keys.extend(keys.map(|key| (key.clone(), cluster.name.clone())));
        }
        ownership
    }
}

/// Each package comes with its folder.
pub fn package_conflicts(packages: &[(&str, &PackageOwnership)]) -> Vec<Diagnostic> {
    let mut objects = HashMap::new();
    let mut keys = HashMap::new();
    let mut errors = Vec::new();
    for (folder, ownership) in packages.iter() {
        let folder = if folder.is_empty() { "." } else { folder };
        let mut error = None;
        for object in &ownership.hub_objects {
            if let Some(other) = objects.insert(object, folder).filter(|other| *other != folder) {
                error.get_or_insert_with(|| {
                    same_object(&format!("the packages {other}"), folder, object)
                });
            }
        }
        for (key, cluster) in &ownership.public_keys {
            if let Some((other, first)) =
                keys.insert(key, (folder, cluster)).filter(|(other, _)| *other != folder)
            {
                error.get_or_insert_with(|| {
                    shared_key(&format!("{first} in {other}"), &format!("{cluster} in {folder}"))
                });
            }
        }
        errors.extend(error);
    }
    errors
}
