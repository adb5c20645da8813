//! Checks the patches of a config.

use crate::api::kustomize;
use crate::config::read_patch;
use crate::config::types::Patch;
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::plan::{Cluster, check_patch};
use crate::yaml::Node;

/// Patches that Flux applies.
pub fn for_flux(
    patches: &[Patch],
    field: FieldPath,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<kustomize::Patch> {
    for (field, patch) in field.entries(patches) {
        diagnostics.extend(read_patch(patch, &field, false).err());
    }
    patches.iter().map(|patch| kustomize::Patch::Verbatim(Node::of(patch))).collect()
}

/// For patches that Flux applies before it substitutes variables.
pub fn check_variables(
    patches: &[Patch],
    field: FieldPath,
    cluster: &Cluster,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for (field, patch) in field.entries(patches) {
        let found = check_patch(&patch.patch, &cluster.variables).into_iter();
        diagnostics.extend(found.map(|each| each.at(&field).about(&cluster.name)));
    }
}
