//! Finds a secret source by its name, or the place for a new one.

use std::path::PathBuf;

use anyhow::{Result, bail};
use indexmap::IndexSet;

use super::kubeconfig::{self, Server};
use crate::diagnostic::list_of;
use crate::ops::load::PlannedPackage;
use crate::plan::PlannedCluster;
use crate::yaml::Node;

/// What one package has of it.
pub struct Source {
    /// The package, or what kustomize builds. It is absolute.
    pub folder: PathBuf,
    /// The same, from the folder that the user named.
    pub path: String,
    /// Its file in the package. `None` if the config holds its Secrets, as under kustomize.
    pub file: Option<String>,
    pub stored: Option<Node>,
    pub is_named: bool,
    /// Those of the clusters that use it, or else of all.
    pub recipients: Vec<String>,
    /// The other secret sources that the config names, and that are missing.
    pub missing: Vec<String>,
    /// Set if the hub reaches a cluster with it: where the package's kubeconfigs lead.
    pub servers: Option<Vec<Server>>,
}

pub fn file_for_new(name: &str) -> String {
    format!("secrets/{name}.yaml")
}

impl Source {
    pub fn in_package(name: &str, planned: &PlannedPackage<'_>) -> Source {
        let package = planned.package;
        let uses = |each: &&PlannedCluster| each.pending.secret_sources().any(|used| used == name);
        let users = Vec::from_iter(planned.clusters.iter().filter(uses));
        let is_named = !users.is_empty();
        let readers = if is_named { users } else { planned.clusters.iter().collect() };

        let mut missing = IndexSet::new();
        for each in &planned.clusters {
            let is_missing = |other: &&str| {
                *other != name && each.cluster().find_secret_source(other, package).is_none()
            };
            missing.extend(each.pending.secret_sources().filter(is_missing).map(str::to_owned));
        }
        let embedded = readers.iter().find_map(|each| each.cluster().embedded.sources.get(name));
        let item = package.find_input("Secret", name).ok().map(|(_, item)| item);
        let file = item.map_or_else(|| file_for_new(name), |item| item.path.clone());

        let is_kubeconfig = readers.iter().any(|each| kubeconfig::source_of(each) == Some(name));
        Source {
            folder: planned.folder.to_owned(),
            path: planned.path.to_owned(),
            file: (package.host.has_files && embedded.is_none()).then_some(file),
            stored: embedded.cloned().or(item.map(|item| item.object())),
            is_named,
            servers: is_kubeconfig.then(|| kubeconfig::servers_of(planned)),
            recipients: Vec::from_iter(IndexSet::<String>::from_iter(
                readers.iter().flat_map(|each| each.cluster().hub.recipients.clone()),
            )),
            missing: Vec::from_iter(missing),
        }
    }

    /// The package that names it, or else the one that has it, or else the only one.
    pub fn choose(name: &str, mut all: Vec<Source>) -> Result<Source> {
        if all.iter().any(|source| source.is_named) {
            all.retain(|source| source.is_named);
        } else if all.iter().any(|source| source.stored.is_some()) {
            all.retain(|source| source.stored.is_some());
        }
        if all.len() != 1 {
            let folders = Vec::from_iter(all.iter().map(|source| &source.path));
            bail!(
                "the Secret {name} could be that of {}; choose one with --dir",
                list_of(&folders)
            );
        }
        Ok(all.remove(0))
    }
}
