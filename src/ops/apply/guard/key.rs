//! Refuses to overwrite an age key that the package does not hold.

use anyhow::Result;

use crate::diagnostic::{Code, Diagnostic, list_of};
use crate::krm::{Identity, ObjectExt};
use crate::ops::apply::job::Job;
use crate::ops::live::key::{self, Mismatch};
use crate::plan::Cluster;
use crate::tools::Kubectl;

/// `apply` would overwrite a key that the package lacks.
const FOREIGN_KEY: Code = Code::error("foreign-key");

pub fn check(job: &Job, kubectl: &Kubectl) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    for task in &job.tasks {
        for secret in &task.objects {
            if !Identity::of(secret).is("", "Secret") || job.only_creates(secret) {
                continue;
            }
            let ring = key::ring(secret);
            if !secret.is_sealed() && key::is_cluster_key(secret, &job.cluster) {
                found.extend(check_provided(&ring, &job.cluster));
            }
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

/// A variable may have the wrong key, or none.
fn check_provided(ring: &[String], cluster: &Cluster) -> Option<Diagnostic> {
    let cause = match &cluster.provided_key {
        _ if ring.is_empty() => "its secret source has no age private key".to_owned(),
        Some(wanted) if !ring.contains(wanted) => {
            format!("its secret source has the key of {}, and not that of {wanted}", list_of(ring))
        }
        _ => return None,
    };
    let error =
        Diagnostic::new(Code::INVALID_SECRET, cause, "give it the text of the cluster's key file");
    Some(cluster.locate(error.at("cluster.key")))
}
