//! Each namespaced object has a namespace. Flux has no default, and fails the whole Kustomization.

use super::view::BuiltSite;
use crate::api::flux_kinds::FluxKind;
use crate::api::scope::is_builtin_namespaced;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;

/// A built object of a namespaced kind has no namespace.
const MISSING_NAMESPACE: Code = Code::error("missing-namespace");

/// A kind whose CRD no folder has is given the benefit of the doubt.
pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let definitions = site.definitions();
    let is_namespaced = |Identity { group, kind, .. }: &Identity| {
        is_builtin_namespaced(group, kind)
            || FluxKind::find(group, kind).is_some()
            || definitions
                .get(&(group, kind))
                .is_some_and(|crd| crd["scope"].text() == "Namespaced")
    };
    let mut errors = Vec::new();
    for manifest in site.folders.iter().flat_map(|folder| folder.manifests()) {
        if manifest.identity.namespace.is_empty() && is_namespaced(&manifest.identity) {
            let cause =
                format!("{} has no namespace, and Flux has no default for it", manifest.identity);
            let remedy = "set `metadata.namespace`, or `namespace` in its kustomization.yaml";
            errors.push(Diagnostic::new(MISSING_NAMESPACE, cause, remedy).in_file(&manifest.file));
        }
    }
    errors
}
