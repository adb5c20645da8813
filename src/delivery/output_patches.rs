//! Applies `outputPatches` to the generated objects.

use indexmap::IndexMap;

use crate::api::patch::{self, Failure};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::layout::annotation;
use crate::plan::budget::{Budget, Expense};
use crate::plan::{Cluster, Content, Destination, OutputPatch, PendingItem};
use crate::yaml::Node;

/// Returns, for each patch, whether it selects any object.
pub fn apply(
    items: &mut [PendingItem],
    cluster: &Cluster,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<bool> {
    let mut is_used = vec![false; cluster.output_patches.len()];
    let is_wanted = |item: &&mut PendingItem| {
        item.destination != Destination::Nothing && !cluster.output_patches.is_empty()
    };
    let budget = cluster.variables.budget();
    'items: for item in items.iter_mut().filter(is_wanted) {
        let Content::Object(original) = &item.content else { continue };
        let (mut object, mut is_patched) = (original.to_node(), false);
        for (patch, is_used) in cluster.output_patches.iter().zip(&mut is_used) {
            if !patch.target.selects(&object) {
                continue;
            }
            *is_used = true;
            is_patched = true;
            if let Err(error) = apply_one(&mut object, patch, budget) {
                let is_too_large = error.code == Some(Code::TOO_LARGE);
                diagnostics.push(error.at(patch.field.key("patch")));
                if is_too_large {
                    break 'items;
                }
            }
        }
        if is_patched {
            item.content = Content::object(object);
        }
    }
    is_used
}

fn apply_one(
    object: &mut Node,
    OutputPatch { patch, .. }: &OutputPatch,
    budget: &Budget,
) -> Result<(), Diagnostic> {
    budget.spend(Expense::Patches, patch.measure().0)?;
    let (mut patched, identity) = (object.clone(), Identity::of(object));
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
    *object = patched;
    Ok(())
}

fn protected(object: &Node) -> Vec<(&str, &Node)> {
    let all =
        object["metadata"]["annotations"].entries().iter().map(|(key, value)| (&**key, value));
    all.filter(|(key, _)| annotation::is_reserved(key)).collect()
}

pub fn usage(cluster: &Cluster, is_used: &[bool]) -> Vec<(Diagnostic, bool)> {
    let warning = |patch: &OutputPatch| {
        let remedy = "check its target; sealed Secrets cannot be patched";
        let warning =
            Diagnostic::new(Code::NO_MATCH, "this patch matches no generated object", remedy);
        // It is enough that the patch matches for any cluster.
        cluster.location.locate(warning.at(&patch.field))
    };
    let patches = cluster.output_patches.iter().filter(|_| !cluster.is_absent());
    patches.map(warning).zip(is_used.iter().copied()).collect()
}

pub fn unused<'u>(
    usage: impl Iterator<Item = &'u (Diagnostic, bool)>,
) -> impl Iterator<Item = Diagnostic> {
    let mut by_patch: IndexMap<&Diagnostic, bool> = IndexMap::new();
    usage.for_each(|(warning, is_used)| *by_patch.entry(warning).or_default() |= is_used);
    by_patch.into_iter().filter(|(_, is_used)| !is_used).map(|(warning, _)| warning.clone())
}
