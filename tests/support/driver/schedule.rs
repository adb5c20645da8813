//! Picks, among the Kustomizations that may run, the one most likely to show a missing `dependsOn`.

use std::cmp::Reverse;

use serde_json::Value;

use super::inputs::Target;
use super::kustomization::Kustomization;
use super::objects::{self, is_among};
use crate::support::servers::client::must_be_applied_first;

/// A Kustomization that is built, and whose dependencies are ready.
pub struct Candidate {
    pub kustomization: Kustomization,
    pub target: Target,
    pub objects: Vec<Value>,
    /// How many Kustomizations had finished when its last dependency did.
    pub unblocked_at: usize,
    pub has_dependents: bool,
}

/// Delays whatever another candidate needs. Otherwise runs down one chain of dependencies as far
/// as it goes, so that its end runs before anything that it forgot to name.
pub fn worst_choice(mut candidates: Vec<Candidate>) -> Option<Candidate> {
    let chosen = (0..candidates.len()).min_by_key(|index| {
        let candidate = &candidates[*index];
        (
            !installs_flux(candidate),
            candidates.iter().any(|other| supplies(candidate, other)),
            Reverse(candidate.unblocked_at),
            !candidate.has_dependents,
            candidate.objects.iter().any(must_be_applied_first),
            Reverse(&candidate.kustomization.key),
        )
    })?;
    Some(candidates.swap_remove(chosen))
}

/// What starts beside it fails until it is applied, and a real controller then tries again.
fn installs_flux(candidate: &Candidate) -> bool {
    let names =
        ["kustomizations.kustomize.toolkit.fluxcd.io", "fluxinstances.fluxcd.controlplane.io"];
    candidate
        .objects
        .iter()
        .any(|object| names.iter().any(|name| object["metadata"]["name"] == *name))
}

fn supplies(supplier: &Candidate, consumer: &Candidate) -> bool {
    supplier.target.server == consumer.target.server
        && supplier
            .objects
            .iter()
            .filter(|object| must_be_applied_first(object) && !is_among(object, &consumer.objects))
            .any(|foundation| consumer.objects.iter().any(|object| depends_on(object, foundation)))
}

fn depends_on(object: &Value, foundation: &Value) -> bool {
    if foundation["kind"] == "Namespace" {
        object["metadata"]["namespace"] == foundation["metadata"]["name"]
    } else {
        let definition = &foundation["spec"];
        definition["group"] == objects::group(object)
            && definition["names"]["kind"] == object["kind"]
    }
}
