//! Applies `outputPatches` to the generated objects.

use std::collections::BTreeSet;

use crate::api::patch::{self, Failure};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::layout::annotation;
use crate::plan::budget::{Budget, Expense};
use crate::plan::{Cluster, Content, Destination, OutputPatch, PendingItem};
use crate::yaml::Node;

/// Returns the positions of the patches that select any object.
pub fn apply(
    items: &mut [PendingItem],
    cluster: &Cluster,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeSet<usize> {
    let list = &cluster.output_patches;
    let mut used = BTreeSet::new();
    if list.patches.is_empty() {
        return used;
    }
    for item in items.iter_mut().filter(|item| item.destination != Destination::Nothing) {
        let Content::Object(original) = &item.content else { continue };
        let mut object = original.to_node();
        let mut next = 0;
        while let Some(position) = list.next_for(&object, next) {
            let patch = &list.patches[position];
            used.insert(position);
            next = position + 1;
            if let Err(error) = apply_one(&mut object, patch, cluster.variables.budget()) {
                let is_too_large = error.code == Some(Code::TOO_LARGE);
                diagnostics.push(error.at(patch.field.key("patch")));
                if is_too_large {
                    return used;
                }
            }
        }
        if next > 0 {
            item.content = Content::object(object);
        }
    }
    used
}

fn apply_one(
    object: &mut Node,
    OutputPatch { patch, .. }: &OutputPatch,
    budget: &Budget,
) -> Result<(), Diagnostic> {
    budget.spend(Expense::Patches, patch.measure().0)?;
    let mut patched = object.clone();
    let identity = Identity::of(object);
    // The file will have this function's annotations, so a patch may expect the map.
    let annotations = patched.entry("metadata").entry("annotations");
    if annotations.is_null() {
        *annotations = Node::Map(Vec::new());
    }
    match patch::apply(&mut patched, patch) {
        Ok(copied) => budget.spend(Expense::Patches, copied)?,
        Err(Failure::Operation(cause)) => {
            let cause = format!("on a {}, {cause}", identity.kind);
            let remedy = "fix its path, or narrow the target";
            return Err(Diagnostic::new(Code::INVALID_PATCH, cause, remedy).about(&identity.name));
        }
        Err(Failure::TooLarge) => {
            budget.spend(Expense::Patches, patch::MAX_BYTES_COPIED)?;
            let cause = "this patch exceeds the limit of 16 MiB of copies, or of 128 levels";
            return Err(Diagnostic::new(Code::TOO_LARGE, cause, "copy less"));
        }
    }
    if Identity::of(&patched) != identity || patch::is_deletion(patch) {
        let cause = "a patch cannot delete an object, or change its kind, name or namespace";
        return Err(Diagnostic::new(
            Code::INVALID_PATCH,
            cause,
            "use the config's own fields for that",
        ));
    }
    if protected(&patched) != protected(object) {
        return Err(Diagnostic::new(
            Code::INVALID_PATCH,
            "this function or its host sets this annotation",
            "remove it from the patch",
        ));
    }
    patched
        .entry("metadata")
        .retain(|key, value| key != "annotations" || !value.entries().is_empty());
    *object = patched;
    Ok(())
}

fn protected(object: &Node) -> Vec<(&str, &Node)> {
    let all =
        object["metadata"]["annotations"].entries().iter().map(|(key, value)| (&**key, value));
    all.filter(|(key, _)| annotation::is_reserved(key)).collect()
}
