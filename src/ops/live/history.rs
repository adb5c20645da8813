//! The revisions of a Helm release, and whether `apply` made the last one.
//!
//! A revision inherits the labels of the one before, whoever makes it. So `apply` labels each of
//! its revisions with that revision's number, which is wrong on every heir.

use anyhow::Result;

use crate::layout::{RELEASE_LABEL, REVISION_LABEL};
use crate::plan::Chart;
use crate::tools::{Helm, Kubectl};
use crate::yaml::Node;

pub struct Revision {
    /// The Secret in which helm keeps it.
    pub secret: String,
    pub number: u32,
    pub status: String,
    /// Empty if `apply` never touched the release.
    pub digest: String,
    number_in_label: Option<u32>,
}

impl Revision {
    pub fn is_deployed(&self) -> bool {
        self.status == "deployed"
    }

    pub fn is_pending(&self) -> bool {
        self.status.starts_with("pending-")
    }

    pub fn is_uninstalled(&self) -> bool {
        self.status == "uninstalled"
    }
}

/// Oldest first.
pub fn read(chart: &Chart, kubectl: &Kubectl) -> Result<Vec<Revision>> {
    let namespace = format!("--namespace={}", chart.namespace);
    let selector = format!("--selector=owner=helm,name={}", chart.release);
    let mut revisions = Vec::new();
    let labels = ["version", "status", RELEASE_LABEL, REVISION_LABEL];
    for (secret, [number, status, digest, in_label]) in
        kubectl.labels(&["secrets", &namespace, &selector], labels)?
    {
        let number = number.parse().unwrap_or_default();
        revisions.push(Revision {
            secret,
            number,
            status,
            digest,
            number_in_label: in_label.parse().ok(),
        });
    }
    revisions.sort_by_key(|revision| revision.number);
    Ok(revisions)
}

/// The chart and version of the last revision, as in `cilium-1.20.1`.
pub fn last_chart(chart: &Chart, kubectl: &Kubectl) -> Result<String> {
    let history = Helm::new(kubectl.server())?.history(chart)?;
    Ok(history.last().map_or("", |last| last["chart"].text()).to_owned())
}

pub fn is_last_by_apply(revisions: &[Revision], chart: &Chart, kubectl: &Kubectl) -> Result<bool> {
    let Some(last) = revisions.last() else { return Ok(false) };
    if let Some(number) = last.number_in_label {
        return Ok(number == last.number);
    }
    if last.digest.is_empty() {
        return Ok(false);
    }
    if last.number == 1 {
        return Ok(true);
    }
    Ok(is_last_by_format_2(revisions, &Helm::new(kubectl.server())?.history(chart)?))
}

/// Format 2 has only the digest. `apply` made a revision when the digest had changed, or to retry
/// one that had failed, so any other revision that repeats a digest is somebody else's.
fn is_last_by_format_2(revisions: &[Revision], history: &[Node]) -> bool {
    let field = |revision: &Revision, key: &str| {
        let number = revision.number.to_string();
        let entry = history.iter().find(|entry| entry["revision"].text() == number);
        entry.map_or("", |entry| entry[key].text())
    };
    for pair in revisions.windows(2).rev() {
        let before = &pair[0];
        let revision = &pair[1];
        // A rollback takes the labels of the revision that it restores.
        if field(revision, "description").starts_with("Rollback") {
            return false;
        }
        if before.digest != revision.digest {
            return true;
        }
        let is_retry = field(before, "description").contains(" failed: ")
            && field(before, "chart") == field(revision, "chart");
        if !is_retry && !before.is_uninstalled() {
            return false;
        }
    }
    revisions.first().is_some_and(|first| first.number == 1)
}
