//! Refuses a cluster that was bootstrapped under another name, or from another package.

use super::flux::is_in_sync_step;
use crate::cli::apply::job::Job;
use crate::cli::claim::Claim;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm;
use crate::layout::{CLAIM, annotation};
use crate::yaml::Node;

const WRONG_CLUSTER: Code = Code::error("wrong-cluster");

pub fn check_name(job: &Job, claim: &Claim, kustomizations: &[Node]) -> Option<Diagnostic> {
    let generated = kustomizations.iter().find(|object| is_in_sync_step(object));
    let in_root = generated.and_then(|root| krm::annotation::get(root, annotation::CLUSTER));
    let other = claim.cluster().or(in_root).filter(|other| *other != job.cluster.name)?;
    Some(Diagnostic::new(
        WRONG_CLUSTER,
        format!("this cluster was bootstrapped as {other}, and not as {}", job.cluster.name),
        format!(
            "check the context, or to rename it, run `{}`",
            claim.rename_command(&job.cluster.name)
        ),
    ))
}

pub fn check_owner(job: &Job, claim: &Claim) -> Option<Diagnostic> {
    if claim.owner().is_none_or(|owner| owner == job.owner) {
        return None;
    }
    let (namespace, name) = CLAIM;
    Some(Diagnostic::new(
        WRONG_CLUSTER,
        "this cluster was bootstrapped from another package, or with another key",
        format!(
            "check the context, or to go on, run `kubectl -n {namespace} delete configmap {name}`"
        ),
    ))
}
