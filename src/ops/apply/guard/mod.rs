//! What `apply` refuses, one rule to a file. They change nothing, and all run before any change.

mod checkout;
mod hub;
mod identity;
mod key;
mod release;
mod root;

use anyhow::Result;

use super::job::Job;
use crate::api::flux::KUSTOMIZATION_CRD;
use crate::diagnostic::Diagnostic;
use crate::ops::live::record::ApplyRecord;
use crate::tools::Kubectl;

pub use self::checkout::check as check_checkout;

pub fn check_cluster(
    job: &Job,
    record: &ApplyRecord,
    kubectl: &Kubectl,
) -> Result<Vec<Diagnostic>> {
    let kustomizations = kubectl.list_custom(KUSTOMIZATION_CRD)?;
    // On the wrong cluster everything else differs too, and each remedy would do harm.
    if let Some(error) = identity::check_name(job, record, &kustomizations) {
        return Ok(vec![error]);
    }
    let mut found = Vec::new();
    found.extend(identity::check_owner(job, record));
    found.extend(hub::check(job, &kustomizations));
    found.extend(root::check(job, record, &kustomizations, kubectl)?);
    found.extend(key::check(job, kubectl)?);
    found.extend(release::check(job, kubectl)?);
    Ok(found)
}
