//! Refuses to change a Helm release that `apply` did not install.

use anyhow::Result;

use crate::diagnostic::{Code, Diagnostic};
use crate::ops::apply::job::Job;
use crate::ops::live::release::{Action, Release};
use crate::tools::Kubectl;

/// `apply` would change a Helm release that it did not install.
const FOREIGN_RELEASE: Code = Code::error("foreign-release");

pub fn check(job: &Job, kubectl: &Kubectl) -> Result<Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for task in &job.tasks {
        let Some(chart) = task.step.release() else { continue };
        if let Action::Refuse { found, remedy } = Release::read(chart, kubectl)?.action {
            let error = Diagnostic::new(FOREIGN_RELEASE, found, remedy).at(&task.step.field);
            errors.push(job.cluster.locate(error));
        }
    }
    Ok(errors)
}
