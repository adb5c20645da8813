//! Refuses to overwrite an age key that the package does not hold.

use anyhow::Result;

use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::ops::apply::job::Job;
use crate::ops::live::key::{self, Mismatch};
use crate::tools::Kubectl;

const FOREIGN_KEY: Code = Code::error("foreign-key");

pub fn check(job: &Job, kubectl: &Kubectl) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    for task in &job.tasks {
        for secret in &task.objects {
            if !Identity::of(secret).is("", "Secret") || job.only_creates(secret) {
                continue;
            }
            let ring = key::ring(secret);
            if ring.is_empty() {
                continue;
            }
            let Some(live) = kubectl.get(&[secret])?.pop() else { continue };
            if let Some(Mismatch { cause, remedy }) = key::mismatch(&ring, &live) {
                found.push(Diagnostic::new(FOREIGN_KEY, cause, remedy));
            }
        }
    }
    Ok(found)
}
