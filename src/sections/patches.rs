//! Checks the patches of a config.

use crate::api::kustomize;
use crate::api::selector::Target;
use crate::config::types::Patch;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout::annotation;
use crate::plan::{Cluster, OutputPatch, check_patch};
use crate::yaml::{self, Node};

/// Patches that Flux applies.
pub fn for_flux(
    patches: &[Patch],
    field: FieldPath,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<kustomize::Patch> {
    for (field, patch) in field.entries(patches) {
        diagnostics.extend(read(patch, &field, false).err());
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

/// Patches that the function applies.
pub fn for_output(patches: &[Patch], diagnostics: &mut Vec<Diagnostic>) -> Vec<OutputPatch> {
    let mut all = Vec::new();
    for (field, patch) in FieldPath::from("outputPatches").entries(patches) {
        let documents =
            read(patch, &field, patch.target.is_some()).map_err(|error| diagnostics.push(error));
        for document in documents.unwrap_or_default() {
            all.extend(
                output_patch(patch, document, &field).map_err(|error| diagnostics.push(error)),
            );
        }
    }
    all
}

fn output_patch(
    patch: &Patch,
    document: Node,
    field: &FieldPath,
) -> Result<OutputPatch, Diagnostic> {
    // Some of them are set after the patch, which would then do nothing.
    if patch.patch.contains(annotation::PREFIX.trim_end_matches('/')) {
        let cause = "a patch cannot change this function's annotations";
        return Err(Diagnostic::new(Code::INVALID_PATCH, cause, "remove them from the patch")
            .at(field.key("patch")));
    }
    let metadata = &document["metadata"];
    let own = Node::pairs(
        [
            ("kind", &document["kind"]),
            ("name", &metadata["name"]),
            ("namespace", &metadata["namespace"]),
        ]
        .map(|(key, value)| (key, value.clone())),
    );
    let target = Target::parse(&patch.target.as_ref().map_or(own, Node::of)).map_err(|key| {
        let remedy = "write names as regular expressions, and selectors like `tier=gold,!canary`";
        Diagnostic::new(Code::INVALID_PATCH, "invalid pattern or selector", remedy)
            .at(field.key("target").key(key))
    })?;
    // As in kustomize, a merge patch's own kind and name only say what to patch.
    let mut patch = document;
    if patch.is_map() && !patch["kind"].is_null() {
        patch.retain(|key, _| !["apiVersion", "kind"].contains(&key));
        patch.entry("metadata").retain(|key, _| !["name", "namespace"].contains(&key));
        patch.retain(|key, value| key != "metadata" || value.is_map());
    }
    Ok(OutputPatch { field: field.clone(), target, patch })
}

fn read(patch: &Patch, field: &FieldPath, may_be_nameless: bool) -> Result<Vec<Node>, Diagnostic> {
    let invalid = |cause: String| {
        let remedy = "write YAML: a list of JSON 6902 operations, or an object with `kind` and `metadata.name`";
        Diagnostic::new(Code::INVALID_PATCH, cause, remedy).at(field.key("patch"))
    };
    let documents = yaml::documents(&patch.patch)
        .map_err(|error| invalid(format!("invalid patch: {}", error.cause)))?;
    let documents: Vec<Node> =
        documents.into_iter().map(|(_, node)| node).filter(|node| !node.is_null()).collect();
    let is_valid = |document: &Node| match document {
        Node::List(_) => true,
        Node::Map(_) if may_be_nameless => true,
        _ => !document["kind"].is_null() && !document["metadata"]["name"].is_null(),
    };
    if documents.is_empty() || !documents.iter().all(is_valid) {
        return Err(invalid("invalid patch".to_owned()));
    }
    if patch.target.is_none() && documents.iter().any(|document| !document.is_map()) {
        let remedy = "add one, such as `target: {kind: Deployment}`";
        return Err(Diagnostic::new(
            Code::INVALID_PATCH,
            "a JSON 6902 patch needs a target",
            remedy,
        )
        .at(field.key("target")));
    }
    Ok(documents)
}
