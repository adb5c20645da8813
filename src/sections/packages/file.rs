//! The objects of a staged package that is one file.

use super::staged::StagedFolder;
use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::api::scope::is_builtin_namespaced;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::plan::{Contribution, substitution};
use crate::sections::patches;
use crate::sections::section::Context;
use crate::yaml::Node;

/// With the entry's patches applied and its variables filled in. There are none after an error.
pub fn objects(
    file: &StagedFolder<'_>,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Vec<Node> {
    let mut errors = Vec::new();
    let patches = patches::for_flux(file.options.patches, file.field.key("patches"), &mut errors);
    if !errors.is_empty() {
        contribution.diagnostics.extend(errors);
        return Vec::new();
    }
    let read = read(file, &Node::pairs([("patches", Node::of(&patches))]), context);
    contribution.accept(read.map_err(|error| error.at(&file.field))).unwrap_or_default()
}

fn read(
    file: &StagedFolder<'_>,
    spec: &Node,
    Context { cluster, package, .. }: Context<'_>,
) -> Result<Vec<Node>, Diagnostic> {
    let invalid = |code: Code, cause: String, remedy: &str| {
        Err(Diagnostic::new(code, cause, remedy).in_file(&file.path))
    };
    let namespace = package.target_namespace_of(&file.path, &cluster.layout);
    let mut objects = Vec::new();
    for each in package.change(package.follow_whole(&file.path)?.objects, spec, &file.path)? {
        let mut object = each.exact()?.clone();
        let identity = each.identity();
        if identity.is("", "Secret") || object.is_sealed() {
            return invalid(
                Code::UNSUPPORTED,
                format!("{identity} is secret, and a file's objects are copied"),
                "deliver it through `secrets`, or stage its folder",
            );
        }
        if identity.namespace.is_empty() && is_builtin_namespaced(&identity.group, &identity.kind) {
            let Some(namespace) = &namespace else {
                return invalid(
                    Code::INVALID_MANIFEST,
                    format!("{identity} has no namespace"),
                    "set `metadata.namespace`, in the file or with a patch",
                );
            };
            object.entry("metadata").set("namespace", namespace);
        }
        if file.options.substitute == Some(true) && !has_marker(&object, NEVER_SUBSTITUTE) {
            substitution::fill(&mut object, &cluster.variables)
                .map_err(|error| error.in_file(&file.path))?;
        }
        objects.push(object);
    }
    if objects.is_empty() {
        return invalid(
            Code::INVALID_MANIFEST,
            "this file has no Kubernetes objects".to_owned(),
            "name one that has",
        );
    }
    Ok(objects)
}
