//! What `status` has found. What is serialized is its JSON output.

use serde::Serialize;

use crate::diagnostic::ResourceRef;
use crate::plan::Cluster;

#[derive(Default, Serialize)]
pub struct Report {
    pub prerequisites: Vec<PrerequisiteStatus>,
    pub clusters: Vec<ClusterStatus>,
    pub orphans: Vec<Orphan>,
}

#[derive(Serialize)]
pub struct Fault {
    pub message: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, remedy: impl Into<String>) -> Fault {
        Fault { message: message.into(), remedy: remedy.into() }
    }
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
pub struct Waiting {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(flatten)]
    pub fault: Fault,
}

#[derive(Serialize)]
pub struct ClusterStatus {
    pub name: String,
    pub ready: bool,
    #[serde(flatten)]
    pub waiting: Option<Waiting>,
}

impl ClusterStatus {
    pub fn new(cluster: &Cluster, waiting: Option<Waiting>) -> Self {
        ClusterStatus { name: cluster.name.clone(), ready: waiting.is_none(), waiting }
    }
}

#[derive(Serialize)]
pub struct Orphan {
    pub object: String,
    pub cluster: String,
    pub remedy: String,
}

impl Report {
    pub fn is_ready(&self) -> bool {
        self.prerequisites.iter().all(|each| each.ready)
            && self.clusters.iter().all(|each| each.ready)
    }
}
