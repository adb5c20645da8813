//! What a render can tell of substitution from the files alone, for the hosts that have no `check`.
//!
//! It never fails what Flux delivers as it is meant. So it leaves out a folder in which kustomize may
//! change or exempt an object.

use super::cluster::Cluster;
use super::folders::SyncedFolder;
use super::substitution::{QUOTE_IT, check_object, is_at_risk};
use super::variables::Variables;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::package::Package;
use crate::yaml::{self, Node};

pub(super) fn check(
    folder: &SyncedFolder,
    cluster: &Cluster,
    package: &Package<'_>,
) -> Vec<Diagnostic> {
    let budget = cluster.variables.budget();
    if let Err(refusal) = budget.check() {
        return vec![refusal];
    }
    let build = package.build(&folder.path);
    if folder.is_patched || build.kustomizations.iter().any(|(_, each)| each.changes_objects) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut check_manifest = |file: &str, text: &str, object: &Node| {
        for each in check_object(object, text, &cluster.variables) {
            if budget.spend_on_message(&each).is_ok() {
                found.push(each.in_file(file).about(&cluster.name));
            }
        }
    };
    for item in &build.items {
        if item.marks.is_sealed || item.text.contains("${") {
            for object in item.objects() {
                check_manifest(&item.path, item.text, &object);
            }
        }
    }
    for (file, object) in &build.other_objects {
        check_manifest(file, &package.text_of(file).into_text(), object);
    }
    found.extend(budget.check().err());
    found
}

/// For a patch of the config, which Flux applies before it substitutes.
pub fn check_patch(text: &str, variables: &Variables) -> Vec<Diagnostic> {
    let patches = yaml::documents(text).unwrap_or_default();
    patches.iter().flat_map(|(_, patch)| check_object(patch, text, variables)).collect()
}

/// For manifests that the run cannot see.
pub(super) fn check_values(variables: &Variables) -> Vec<Diagnostic> {
    if variables.0.contains_key("quote") {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    for (name, _) in variables.0.iter().filter(|(_, variable)| is_at_risk(variable)) {
        let cause = "Flux reads this value as YAML, so it would not arrive as text in a manifest that this run cannot see";
        let warning =
            Diagnostic::new(Code::UNVERIFIED_VALUE, cause, QUOTE_IT.replace("NAME", name));
        warnings.push(warning.at(FieldPath::from("vars").key(name.clone())));
    }
    warnings
}
