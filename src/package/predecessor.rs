//! Retired clusters, and running clusters under a new name.

use std::collections::HashMap;

use serde::Serialize;

use super::index::Package;
use super::marks::Item;
use crate::api::flux::KubeConfigReference;
use crate::layout::{ItemId, Role};

/// What is kept of a retired cluster's steps, under `retired` in its record.
#[derive(Serialize)]
pub struct Retirement {
    /// The namespace and name of the kubeconfig that the hub reached it with.
    kubeconfig: Option<String>,
}

impl Package<'_> {
    /// The item that lists what has been removed from the cluster's config.
    pub fn record_of(&self, cluster: &str) -> Option<&Item<'_>> {
        let mut items = self.generated_for(cluster).map(|(_, item)| item);
        items.find(|item| item.id() == Some(&ItemId::RECORD))
    }

    /// Whether the last render of the cluster had `state: absent`.
    pub fn is_retired(&self, cluster: &str) -> bool {
        self.record_of(cluster).is_some_and(|record| record.object()["retired"].is_map())
    }

    /// Whether the cluster has any generated item that is applied.
    pub fn has_objects_of(&self, cluster: &str) -> bool {
        self.generated_for(cluster)
            .any(|(_, item)| !item.is_local_config && !item.is_generated_key())
    }

    /// What to keep if the cluster is absent. `None` if it has never been rendered.
    pub fn retirement_of(&self, cluster: &str) -> Option<Retirement> {
        let was_rendered = self.has_objects_of(cluster) || self.is_retired(cluster);
        was_rendered.then(|| Retirement { kubeconfig: self.kubeconfig_of(cluster) })
    }

    /// The stored cluster that `cluster` takes over, if that name is new to the package.
    pub fn predecessor_of(
        &self,
        cluster: &str,
        namespace: &str,
        kubeconfig: &KubeConfigReference,
    ) -> Option<&str> {
        // A killed render may have written only the key.
        if self.has_objects_of(cluster) {
            return None;
        }
        let by_kubeconfig = self.by_kubeconfig.get_or_init(|| self.index_kubeconfigs());
        let found = by_kubeconfig.get(&format!("{namespace}/{}", kubeconfig.name()))?;
        (found != cluster).then_some(found)
    }

    /// After several renames, the name that has steps is the last.
    fn index_kubeconfigs(&self) -> HashMap<String, String> {
        let mut clusters: Vec<&str> = self.clusters().collect();
        clusters.sort_by_cached_key(|cluster| !self.is_retired(cluster));
        let entry = |cluster: &str| Some((self.kubeconfig_of(cluster)?, cluster.to_owned()));
        clusters.into_iter().filter_map(entry).collect()
    }

    fn kubeconfig_of(&self, cluster: &str) -> Option<String> {
        self.generated_for(cluster).find_map(|(_, item)| match item.id()? {
            id if *id == ItemId::RECORD => {
                item.object()["retired"]["kubeconfig"].as_str().map(str::to_owned)
            }
            id if matches!(id.role(), Role::StepKustomization { .. }) => {
                let kubeconfig = KubeConfigReference::of(&item.object())?;
                Some(format!("{}/{}", item.identity.namespace, kubeconfig.name()))
            }
            _ => None,
        })
    }
}
