//! Parses the text and the target of a patch.

use super::types::Patch;
use crate::api::selector::Target;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::yaml::{self, Node};

pub fn read_patch(
    patch: &Patch,
    field: &FieldPath,
    may_be_nameless: bool,
) -> Result<Vec<Node>, Diagnostic> {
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

/// `field` is the patch's entry.
pub fn read_target(target: &Node, field: &FieldPath) -> Result<Target, Diagnostic> {
    Target::parse(target).map_err(|key| {
        let remedy = "write names as regular expressions, and selectors like `tier=gold,!canary`";
        Diagnostic::new(Code::INVALID_PATCH, "invalid pattern or selector", remedy)
            .at(field.key("target").key(key))
    })
}
