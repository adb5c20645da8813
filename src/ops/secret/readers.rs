//! Who has to be able to decrypt a file of the user's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::kubeconfig::{self, Server};
use crate::krm::path;
use crate::layout::LISTING;
use crate::ops::load::PlannedPackage;
use crate::package::{Package, is_listing};
use crate::plan::key::{self, StoredKey};
use crate::plan::{Decryptor, PlannedCluster};
use crate::workspace::path_between;
use crate::yaml::{self, Node};

#[derive(Default)]
pub struct Readers {
    pub recipients: IndexSet<String>,
    /// The clusters that sync it.
    pub clusters: Vec<String>,
    /// Those of them whose key the next render creates or extends.
    pub pending: Vec<String>,
    /// Those of them that decrypt nothing.
    pub keyless: Vec<String>,
    /// Whether one of them has keys that only the user's own `.sops.yaml` knows.
    pub needs_own_rules: bool,
    /// Their generated keys, sealed.
    pub cluster_keys: Vec<Node>,
    /// The innermost package that it is in.
    pub package: Option<Around>,
    pub is_secret_source: bool,
    /// Set if the hub reaches a cluster with it: where the package's kubeconfigs lead.
    pub servers: Option<Vec<Server>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Around {
    pub folder: PathBuf,
    /// Those of all its clusters.
    pub recipients: Vec<String>,
}

impl Readers {
    /// `file` is absolute.
    pub fn in_package(file: &Path, planned: &PlannedPackage<'_>) -> Readers {
        let package = planned.package;
        let own = path_between(planned.folder, file);
        let mut readers = Readers::default();
        let mut reaches: HashMap<&str, bool> = HashMap::new();
        for each in planned.clusters.iter().filter(|each| !each.cluster().is_absent()) {
            for folder in &each.pending.synced_folders {
                let is_read = || is_read_from(&folder.path, &own, package);
                if *reaches.entry(&folder.path).or_insert_with(is_read) {
                    readers.add(each, folder.decryptor, planned);
                }
            }
            let is_this_file = |name: &str| {
                package.find_input("Secret", name).is_ok_and(|(_, item)| item.path == own)
            };
            readers.is_secret_source |= each.pending.secret_sources().any(is_this_file);
            if kubeconfig::source_of(each).is_some_and(is_this_file) {
                readers.servers = Some(kubeconfig::servers_of(planned));
            }
        }
        if package.host.has_files && !path::is_outside(&own) {
            let all =
                planned.clusters.iter().flat_map(|each| each.cluster().hub.recipients.clone());
            readers.package = Some(Around {
                folder: planned.folder.to_owned(),
                recipients: Vec::from_iter(IndexSet::<String>::from_iter(all)),
            });
        }
        readers
    }

    pub fn of_all(each: Vec<Readers>) -> Readers {
        let innermost = each.iter().filter_map(|one| one.package.clone()).max();
        let mut all = Readers { package: innermost, ..Readers::default() };
        for one in each {
            all.recipients.extend(one.recipients);
            all.clusters.extend(one.clusters);
            all.pending.extend(one.pending);
            all.keyless.extend(one.keyless);
            all.cluster_keys.extend(one.cluster_keys);
            all.needs_own_rules |= one.needs_own_rules;
            all.is_secret_source |= one.is_secret_source;
            all.servers = all.servers.or(one.servers);
        }
        all
    }

    fn add(&mut self, each: &PlannedCluster, decryptor: Decryptor, planned: &PlannedPackage<'_>) {
        let cluster = each.cluster();
        let name = cluster.name.clone();
        match decryptor {
            Decryptor::Nobody => self.keyless.push(name.clone()),
            Decryptor::Controller => self.needs_own_rules = true,
            Decryptor::Hub => {}
            Decryptor::Cluster => {
                let stored = if each.pending.has_generated_key {
                    StoredKey::of(cluster, planned.package)
                } else {
                    None
                };
                // A key that a withdrawn one can read must not get a new secret.
                let is_exposed = stored.is_some()
                    && key::Readers::stored(&name, stored.as_ref(), planned.package)
                        .are_reduced_to(&cluster.hub.recipients());
                match cluster.public_keys(planned.package, each.pending.has_generated_key).pop() {
                    Some(newest) if !is_exposed => _ = self.recipients.insert(newest),
                    _ => self.pending.push(name.clone()),
                }
                self.cluster_keys.extend(stored.map(|key| key.sealed));
            }
        }
        self.recipients.extend(cluster.hub.recipients.iter().cloned());
        if self.clusters.last() != Some(&name) {
            self.clusters.push(name);
        }
    }
}

/// Whether the folder's build reads the file, or will once a kustomization lists it. Our listing of
/// another package never will.
fn is_read_from(folder: &str, file: &str, package: &Package<'_>) -> bool {
    if !package.has_user_files_below(folder) {
        return false;
    }
    let is_other_package = || {
        yaml::parse(&package.disk.read(&path::join(folder, LISTING)).into_text())
            .is_ok_and(|listing| is_listing(&listing))
    };
    package.build(folder).files.contains(file)
        || (path::below(file, folder).is_some() && !is_other_package())
}
