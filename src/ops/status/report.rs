//! What `status` has found. What is serialized is its JSON output.

use std::time::SystemTime;

use serde::Serialize;

use crate::diagnostic::ResourceRef;
use crate::ops::live::fault::{Fault, Outlook, Waiting};
use crate::plan::Cluster;
use crate::yaml::Node;

#[derive(Default, Serialize)]
pub struct Report {
    /// What is wrong for all clusters.
    pub faults: Vec<Fault>,
    pub prerequisites: Vec<PrerequisiteStatus>,
    pub clusters: Vec<ClusterStatus>,
    pub orphans: Vec<Orphan>,
}

#[derive(Serialize)]
pub struct PrerequisiteStatus {
    pub resource: ResourceRef,
    pub description: String,
    pub ready: bool,
    #[serde(flatten)]
    pub fault: Option<Fault>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    pub name: String,
    pub groups: Vec<String>,
    pub ready: bool,
    /// The version of Flux that it runs.
    pub flux: Option<String>,
    /// What its own Flux has applied last, or else the hub.
    pub revision: Option<String>,
    /// When it was first synced, in RFC 3339.
    pub created: Option<String>,
    pub steps_checked: bool,
    pub profiles_checked: bool,
    /// `false` for a cluster that follows another branch or a tag. Only its profiles' health is checked then.
    pub profiles_compared: bool,
    #[serde(flatten)]
    pub waiting: Option<Waiting>,
}

#[derive(Serialize)]
pub struct Orphan {
    pub object: String,
    pub cluster: String,
    pub remedy: String,
}

impl ClusterStatus {
    pub(super) fn new(cluster: &Cluster) -> Self {
        ClusterStatus {
            name: cluster.name.clone(),
            groups: cluster.groups.clone(),
            ready: true,
            flux: None,
            revision: None,
            created: None,
            steps_checked: false,
            profiles_checked: false,
            profiles_compared: false,
            waiting: None,
        }
    }

    /// Only the first thing that it waits for is kept.
    pub(super) fn wait_for(&mut self, waiting: Option<Waiting>) {
        self.waiting = self.waiting.take().or(waiting);
        self.ready = self.waiting.is_none();
    }

    pub(super) fn note_creation(&mut self, object: &Node) {
        self.created = object["metadata"]["creationTimestamp"].as_str().map(str::to_owned);
    }

    pub fn age_in_seconds(&self) -> Option<u64> {
        let created = humantime::parse_rfc3339(self.created.as_ref()?).ok()?;
        Some(SystemTime::now().duration_since(created).unwrap_or_default().as_secs())
    }
}

impl Report {
    pub fn is_ready(&self) -> bool {
        self.all_faults().next().is_none()
    }

    /// Whether it could become ready without the user.
    pub fn may_get_ready(&self) -> bool {
        self.all_faults().all(|fault| fault.outlook != Outlook::Lasting)
    }

    /// Whether nothing is wrong but that Flux has yet to finish with a new revision.
    pub fn is_passing(&self) -> bool {
        self.all_faults().all(|fault| fault.outlook == Outlook::Passing)
    }

    fn all_faults(&self) -> impl Iterator<Item = &Fault> {
        let of_hub = self.prerequisites.iter().filter_map(|each| each.fault.as_ref());
        let of_clusters =
            self.clusters.iter().filter_map(|each| Some(&each.waiting.as_ref()?.fault));
        self.faults.iter().chain(of_hub).chain(of_clusters)
    }
}
