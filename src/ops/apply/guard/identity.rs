//! Refuses a cluster that was bootstrapped under another name, or from another package.

use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::layout::{APPLY_RECORD, annotation};
use crate::ops::apply::job::Job;
use crate::ops::live::origin::is_in_sync_step;
use crate::ops::live::record::ApplyRecord;
use crate::yaml::Node;

/// The cluster that `apply` was given was bootstrapped under another name, or from another package.
const WRONG_CLUSTER: Code = Code::error("wrong-cluster");

pub fn check_name(job: &Job, record: &ApplyRecord, kustomizations: &[Node]) -> Option<Diagnostic> {
    let generated = kustomizations.iter().find(|object| is_in_sync_step(object));
    let in_root = generated.and_then(|root| root.annotation(annotation::CLUSTER));
    let other = record.cluster().or(in_root).filter(|other| *other != job.cluster.name)?;
    Some(Diagnostic::new(
        WRONG_CLUSTER,
        format!("this cluster was bootstrapped as {other}, and not as {}", job.cluster.name),
        format!(
            "check the context, or to rename it, run `{}`",
            record.rename_command(&job.cluster.name)
        ),
    ))
}

pub fn check_owner(job: &Job, record: &ApplyRecord) -> Option<Diagnostic> {
    if record.owner().is_none_or(|owner| owner == job.owner) {
        return None;
    }
    let (namespace, name) = APPLY_RECORD;
    Some(Diagnostic::new(
        WRONG_CLUSTER,
        "this cluster was bootstrapped from another package, or with another key",
        format!(
            "check the context, or to go on, run `kubectl -n {namespace} delete configmap {name}`"
        ),
    ))
}
