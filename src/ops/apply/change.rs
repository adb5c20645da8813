//! Whether a step would change anything on the cluster.

use anyhow::Result;

use super::build::Task;
use super::runner::Runner;
use crate::krm::Identity;
use crate::ops::live;
use crate::ops::live::record::ApplyRecord;
use crate::ops::live::release::Action;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    New,
    Changed,
    Unchanged,
}

impl Runner<'_> {
    pub fn change_by(&self, task: &Task, record: &ApplyRecord) -> Result<Change> {
        if let Some(chart) = task.step.release() {
            let release = self.release(chart, task.values.as_ref())?;
            return Ok(match release.action {
                Action::Install if release.revisions.is_empty() => Change::New,
                Action::Install | Action::Uninstall => Change::Changed,
                _ => Change::Unchanged,
            });
        }
        // kubectl fails on a kind whose CRD an earlier step has yet to apply.
        let present = self.kubectl.get(&Vec::from_iter(&task.objects)).unwrap_or_default();
        if present.is_empty() && !task.objects.is_empty() && !record.knows(&task.step) {
            return Ok(Change::New);
        }
        let is_outdated = record.knows(&task.step)
            && task.digest.as_ref().is_some_and(|digest| !record.has_applied(&task.step, digest));
        let is_changed = is_outdated
            || !live::lost(&task.objects, &present).is_empty()
            || self.would_update(task, &present);
        Ok(if is_changed { Change::Changed } else { Change::Unchanged })
    }

    /// Finds what no digest shows: a value from the environment, and an edit by hand.
    fn would_update(&self, task: &Task, present: &[Node]) -> bool {
        let updated =
            Vec::from_iter(task.objects.iter().filter(|object| !self.job.only_creates(object)));
        let Ok(previews) = self.kubectl.preview(&updated) else { return true };
        previews.iter().any(|preview| {
            let live = present.iter().find(|live| Identity::of(live) == Identity::of(preview));
            live.is_some_and(|live| content(live) != content(preview))
        })
    }
}

/// Without what a controller may change between two calls.
fn content(object: &Node) -> Node {
    let mut content = object.clone();
    content.remove("status");
    content.entry("metadata").retain(|key, _| ["labels", "annotations"].contains(&key));
    content
}
