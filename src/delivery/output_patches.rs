//! Applies `outputPatches` to the generated objects.

use indexmap::IndexMap;

use crate::api::patch;
use crate::diagnostic::Diagnostic;
use crate::krm::Identity;
use crate::layout::annotation;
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
    for item in items.iter_mut().filter(is_wanted) {
        let Content::Object(original) = &item.content else { continue };
        let (mut object, mut is_patched) = (original.to_node(), false);
        for (patch, is_used) in cluster.output_patches.iter().zip(&mut is_used) {
            if patch.target.selects(&object) {
                (*is_used, is_patched) = (true, true);
                diagnostics.extend(
                    apply_one(&mut object, patch)
                        .err()
                        .map(|error| error.at(patch.field.key("patch"))),
                );
            }
        }
        if is_patched {
            item.content = Content::object(object);
        }
    }
    is_used
}

fn apply_one(object: &mut Node, OutputPatch { patch, .. }: &OutputPatch) -> Result<(), Diagnostic> {
    let (mut patched, identity) = (object.clone(), Identity::of(object));
    patch::apply(&mut patched, patch).map_err(|cause| {
        Diagnostic::error(
            format!("on a {}, {cause}", identity.kind),
            "fix its path, or narrow the target",
        )
        .about(&identity.name)
    })?;
    if Identity::of(&patched) != identity || patch::is_deletion(patch) {
        let cause = "a patch cannot delete an object, or change its kind, name or namespace";
        return Err(Diagnostic::error(cause, "use the config's own fields for that"));
    }
    if protected(&patched) != protected(object) {
        return Err(Diagnostic::error(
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
        cluster.locate(
            Diagnostic::warning("this patch matches no generated object", remedy).at(&patch.field),
        )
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
