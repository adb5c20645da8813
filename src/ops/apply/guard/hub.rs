//! Refuses a cluster whose root a hub keeps applying.

use std::collections::HashSet;

use crate::api::flux::OWNER_LABELS;
use crate::diagnostic::{Code, Diagnostic};
use crate::ops::apply::job::Job;
use crate::ops::live::origin::{Name, is_in_sync_step};
use crate::yaml::Node;

/// A hub applies the root of the cluster that `apply` was given.
const OWNED_BY_HUB: Code = Code::error("owned-by-hub");

pub fn check(job: &Job, kustomizations: &[Node]) -> Option<Diagnostic> {
    let generated: Vec<&Node> = kustomizations.iter().filter(|one| is_in_sync_step(one)).collect();
    // A root keeps itself, and what is next to it, up to date if its folder has them.
    let mut own: HashSet<Name<'_>> = generated.iter().map(|object| Name::of(object)).collect();
    let namespace = job.cluster.layout.flux_namespace();
    own.insert(Name { namespace, name: job.cluster.layout.root() });

    let mut step = None;
    let mut names = Vec::new();
    for object in generated {
        if let Some(parent) = Name::of_parent(object).filter(|parent| !own.contains(parent)) {
            step = Some(parent);
            names.push(Name::of(object).name);
        }
    }
    Some(Diagnostic::new(
        OWNED_BY_HUB,
        format!("a hub owns this cluster, through its Kustomization {}", step?),
        format!(
            "once the hub has dropped that, run `kubectl -n {namespace} label kustomization {} {}-` on the cluster",
            names.join(" "),
            OWNER_LABELS[1]
        ),
    ))
}
