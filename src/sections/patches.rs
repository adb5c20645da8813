//! Checks the patches of a config.

use serde::de::IgnoredAny;

use crate::api::kustomize;
use crate::config::types::Patch;
use crate::config::{read_patch, read_target};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::ObjectExt;
use crate::plan::{Cluster, check_patch};
use crate::yaml::{self, Node};

/// Patches that Flux passes on to kustomize.
pub fn for_flux(
    patches: &[Patch],
    field: FieldPath,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<kustomize::Patch> {
    let mut all = Vec::new();
    for (field, patch) in field.entries(patches) {
        let mut entry = Node::of(patch);
        match check(patch, &field) {
            Ok(documents) if is_misread(&patch.patch) => {
                let texts: Vec<String> = documents.iter().map(yaml::to_yaml).collect();
                entry.set("patch", texts.join("---\n"));
            }
            Ok(_) => {}
            Err(error) => diagnostics.push(error),
        }
        all.push(kustomize::Patch::Verbatim(entry));
    }
    all
}

/// kustomize trims the text, which takes the indentation from its first line only, and then reads
/// it as JSON if it starts with `[`.
fn is_misread(text: &str) -> bool {
    let is_indented =
        text.lines().find(|line| !line.trim().is_empty()).is_some_and(|line| line.starts_with(' '));
    let is_flow_list =
        text.trim_start().starts_with('[') && serde_json::from_str::<IgnoredAny>(text).is_err();
    is_indented || is_flow_list
}

/// Returns its documents, if kustomize would accept them.
fn check(patch: &Patch, field: &FieldPath) -> Result<Vec<Node>, Diagnostic> {
    let documents = read_patch(patch, field, false)?;
    let invalid = |cause: &str, remedy: &str| {
        Err(Diagnostic::new(Code::INVALID_PATCH, cause, remedy).at(field.key("patch")))
    };
    match &patch.target {
        Some(_) if documents.len() > 1 => {
            return invalid(
                "a patch with a target has only one document",
                "give each its own entry",
            );
        }
        Some(target) => _ = read_target(&Node::of(target), field)?,
        None if documents.iter().any(|document| document.api_version().is_empty()) => {
            let cause = "without a target, kustomize finds the object by its `apiVersion` too";
            return invalid(cause, "add that to the patch");
        }
        None => {}
    }
    if let Node::List(operations) = &documents[0] {
        if operations.is_empty() {
            return invalid("this patch has no operation", "remove it");
        }
        for (number, operation) in (1..).zip(operations) {
            if let Err(remedy) = check_operation(operation) {
                return invalid(&format!("operation {number} is invalid"), remedy);
            }
        }
    }
    Ok(documents)
}

/// The error is the remedy.
fn check_operation(operation: &Node) -> Result<(), &'static str> {
    let is_pointer = |key: &str| operation[key].text().starts_with('/');
    match operation["op"].text() {
        "add" | "replace" | "test" if operation.get("value").is_none() => Err("give it a `value`"),
        "copy" | "move" if !is_pointer("from") => Err("give it a `from` that starts with `/`"),
        "add" | "replace" | "test" | "copy" | "move" | "remove" if is_pointer("path") => Ok(()),
        "add" | "replace" | "test" | "copy" | "move" | "remove" => {
            Err("give it a `path` that starts with `/`")
        }
        _ => Err("set its `op` to add, remove, replace, move, copy or test"),
    }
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
