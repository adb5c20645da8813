//! What a cluster may still be running from earlier renders.
//!
//! A render cannot know which of the earlier ones were committed. If one removes an entry and the
//! next adds its name with another path, the cluster may see only the new path, and prune. So each
//! removed entry is kept in a record for as long as its folder has manifests.

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::inventory::{Generated, Holder, Inventory};
use super::item::{Content, Destination, PendingItem};
use super::remains::Remains;
use super::sync::Sync;
use crate::api::meta::ObjectMeta;
use crate::api::views::KustomizationView;
use crate::krm::{self, path};
use crate::layout::{ItemId, Layout, Part, Role};
use crate::package::{CONFIG_API_VERSION, Package, Retirement};
use crate::yaml::{self, Node};

const PURPOSE: &str = "What has left the config, so that a later render cannot reuse a name in a way that prunes. You can delete this file once the cluster has applied the removal.";

#[derive(Default)]
pub struct History {
    /// From the objects of the last render. A renamed cluster has those of its old name.
    pub stored: Inventory,
    pub record: Record,
    /// The package's folder in the repository at the last render, if its objects show it.
    pub package_path: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub syncs: Vec<Sync>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holders: Vec<Holder>,
    /// Empty if there is none.
    #[serde(skip)]
    pub file: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RecordItem {
    api_version: &'static str,
    kind: &'static str,
    metadata: ObjectMeta,
    purpose: &'static str,
    retired: Option<Retirement>,
    #[serde(flatten)]
    record: Record,
}

impl Record {
    pub fn read(cluster: &str, package: &Package<'_>) -> Record {
        let Some(item) = package.record_of(cluster) else { return Record::default() };
        let record = serde_json::from_str(&yaml::to_json(&item.object())).unwrap_or_default();
        Record { file: item.path.clone(), ..record }
    }

    pub fn is_empty(&self) -> bool {
        self.syncs.is_empty() && self.holders.is_empty()
    }
}

impl History {
    /// `own` are the cluster's stored objects, and `take_inventory` adds what such objects keep running.
    pub fn read(
        cluster: &Cluster,
        own: &[Generated],
        package: &Package<'_>,
        take_inventory: fn(&[Generated], &Cluster, &mut Inventory),
    ) -> History {
        let predecessor = cluster.predecessor(package);
        let name = predecessor.unwrap_or(&cluster.name);
        let of_predecessor =
            predecessor.map(|name| Generated::stored(name, &cluster.part, package));
        let objects = of_predecessor.as_deref().unwrap_or(own);
        let mut stored = Inventory::default();
        take_inventory(objects, cluster, &mut stored);
        History {
            stored,
            record: Record::read(name, package),
            package_path: package_path(name, objects),
        }
    }

    /// The record for the next render, if there is anything to keep.
    pub fn next_record(
        &self,
        now: &Inventory,
        cluster: &Cluster,
        package: &Package<'_>,
    ) -> Option<PendingItem> {
        if !package.host.keeps_output || cluster.part != Part::All {
            return None;
        }
        let mut record = Record::default();
        for old in self.record.syncs.iter().chain(&self.stored.syncs) {
            let has_left = now
                .compare(old)
                .is_none_or(|(new, change)| change.repointed.is_some() && !new.prunes);
            let is_known = |known: &Sync| known.id == old.id && known.place() == old.place();
            let is_emptied = |left: Remains| {
                // An entry goes only if every host sees why, or `render --check` would differ from kpt.
                let is_seen_by_all =
                    cluster.layout.delivery.has_cluster_folder && !path::is_outside(&left.folder);
                left.manifests.is_empty() && (is_seen_by_all || !self.record.syncs.contains(old))
            };
            if has_left
                && !record.syncs.iter().any(is_known)
                && !Remains::of(old, cluster, package).is_some_and(is_emptied)
            {
                record.syncs.push(old.clone());
            }
        }
        let holders = self.record.holders.iter().chain(&self.stored.holders);
        record.holders.extend(
            holders.filter(|old| !old.is_protected && now.holder(&old.id).is_none()).cloned(),
        );

        let retired = if cluster.is_absent() { package.retirement_of(&cluster.name) } else { None };
        if record.is_empty() && retired.is_none() {
            return None;
        }
        let metadata =
            ObjectMeta::new(&cluster.name, "").annotated((krm::annotation::LOCAL_CONFIG, "true"));
        let item = RecordItem {
            api_version: CONFIG_API_VERSION,
            kind: "RemovedEntries",
            metadata,
            purpose: PURPOSE,
            retired,
            record,
        };
        Some(PendingItem {
            id: ItemId::RECORD,
            path: cluster.layout.record_file(),
            destination: Destination::Nothing,
            field: "cluster".into(),
            content: Content::object(Node::of(&item)),
        })
    }
}

/// The paths of the generated folders start with it.
fn package_path(cluster: &str, objects: &[Generated]) -> Option<String> {
    let layout = Layout::standard(cluster);
    objects.iter().find_map(|each| {
        let folder = match each.id.role() {
            Role::StepKustomization { step } => layout.step_folder(step),
            _ if each.id.is_in_sync_step() => layout.cluster_folder(),
            _ => return None,
        };
        let package =
            KustomizationView::of(&each.object).path.strip_suffix(&format!("/{folder}"))?;
        Some(path::join("", package))
    })
}
