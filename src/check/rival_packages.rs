//! Finds packages of one run that claim the same hub object or key.

use std::collections::HashMap;

use super::collisions::{Claims, same_object, shared_key};
use crate::diagnostic::Diagnostic;
use crate::krm::Identity;
use crate::merge::{hub_items, other_clusters};
use crate::package::Package;

/// What one package must have to itself.
#[derive(Default)]
pub struct Holdings {
    hub_objects: Vec<Identity>,
    /// Each with its cluster.
    public_keys: Vec<(String, String)>,
}

impl Holdings {
    pub fn of(clusters: Vec<Claims>, package: &Package<'_>) -> Holdings {
        let mut holdings = Holdings::default();
        for name in other_clusters(package, clusters.iter().map(|claims| &claims.cluster)) {
            holdings.hub_objects.extend(hub_items(package, name).map(|item| item.identity.clone()));
        }
        for Claims { cluster, objects, is_absent, .. } in clusters {
            holdings.hub_objects.extend(objects);
            let keys = package.generated_for(&cluster).flat_map(|(_, item)| item.public_keys());
            holdings
                .public_keys
                .extend(keys.filter(|_| !is_absent).map(|key| (key.clone(), cluster.clone())));
        }
        holdings
    }
}

/// Each package comes with its folder.
pub fn rivals(packages: &[(&str, &Holdings)]) -> Vec<Diagnostic> {
    let (mut objects, mut keys, mut errors) = (HashMap::new(), HashMap::new(), Vec::new());
    for (folder, holdings) in packages.iter().filter(|_| packages.len() > 1) {
        let folder = if folder.is_empty() { "." } else { folder };
        let mut error = None;
        for object in &holdings.hub_objects {
            if let Some(other) = objects.insert(object, folder).filter(|other| *other != folder) {
                error.get_or_insert_with(|| {
                    same_object(&format!("the packages {other}"), folder, object)
                });
            }
        }
        for (key, cluster) in &holdings.public_keys {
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
