//! What `status` has found, as text or as JSON.

use serde::Serialize;

use crate::cli::colour::{Colour, Palette};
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
    name: String,
    ready: bool,
    #[serde(flatten)]
    waiting: Option<Waiting>,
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

    pub fn to_text(&self, palette: Palette) -> String {
        let mut lines = Vec::new();
        let met = self.prerequisites.iter().filter(|each| each.ready).count();
        if !self.prerequisites.is_empty() {
            lines.push(format!("The hub has {met} of {} prerequisites.", self.prerequisites.len()));
        }
        for PrerequisiteStatus { description, fault, .. } in &self.prerequisites {
            lines.extend(fault.iter().map(|Fault { message, remedy }| {
                format!(
                    "  {} {description}\n      {message}; {remedy}",
                    palette.paint(Colour::Red, "needs")
                )
            }));
        }
        lines.extend(
            self.clusters.is_empty().then(|| "Every cluster of the config is retired.".to_owned()),
        );
        let width = self.clusters.iter().map(|each| each.name.len()).max().unwrap_or(0);
        for ClusterStatus { name, waiting, .. } in &self.clusters {
            let state = waiting.as_ref().map_or(
                palette.paint(Colour::Green, "ready"),
                |Waiting { step, fault }| {
                    let state = step
                        .as_ref()
                        .map_or("not ready".to_owned(), |step| format!("waits for {step}"));
                    format!(
                        "{}: {}; {}",
                        palette.paint(Colour::Yellow, &state),
                        fault.message,
                        fault.remedy
                    )
                },
            );
            lines.push(format!("{name:width$}  {state}"));
        }
        for Orphan { object, cluster, remedy } in &self.orphans {
            lines.push(format!(
                "{} {object}, of {cluster}; {remedy}",
                palette.paint(Colour::Yellow, "orphaned")
            ));
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }
}
