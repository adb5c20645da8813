//! What a render can tell of substitution from the files alone, for the hosts that have no `check`.
//!
//! It never fails what Flux delivers as it is meant. So it leaves out a folder in which kustomize may
//! change or exempt an object.

use super::applied::UNSEEN_VALUE;
use super::assembly::Plan;
use super::cluster::Cluster;
use super::fleet::PlannedCluster;
use super::folders::SyncedFolder;
use super::substitution::{QUOTE_IT, check_object, is_at_risk};
use super::variables::{Variable, Variables};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::Identity;
use crate::package::Package;
use crate::yaml::{self, Node};

pub fn check_substitution(planned: &PlannedCluster, package: &Package<'_>) -> Vec<Diagnostic> {
    let Plan { cluster, synced_folders, substitutes_elsewhere, .. } = &planned.plan;
    let mut found = Vec::new();
    let mut has_unseen = *substitutes_elsewhere;
    for folder in synced_folders.iter().filter(|folder| folder.is_substituted) {
        has_unseen |= folder.entry.is_some() && !package.sees_folder(&folder.path);
        if !package.has_user_files_below(&folder.path) {
            continue;
        }
        let mut variables = Variables::clone(&cluster.variables);
        let are_known = add_secret_variables(&mut variables, folder, planned, package);
        let of_folder = check_folder(folder, cluster, &variables, package).into_iter();
        found.extend(
            of_folder.filter(|each| are_known || each.code != Some(Code::UNKNOWN_VARIABLE)),
        );
    }
    if has_unseen {
        found.extend(check_values(&cluster.variables));
    }
    found
}

/// Adds stand-ins for the keys of the Secrets that the folder's Kustomization substitutes from.
/// Returns whether it has no other variables.
fn add_secret_variables(
    variables: &mut Variables,
    folder: &SyncedFolder,
    planned: &PlannedCluster,
    package: &Package<'_>,
) -> bool {
    let layout = &planned.cluster().layout;
    let path = layout.in_repository(&folder.path);
    let syncs = planned.inventory.syncs.iter().filter(|sync| sync.path == path);
    let mut are_known = true;
    for substitution in syncs.filter_map(|sync| sync.settings.as_ref()?.substitution.as_ref()) {
        let is_own =
            |source: &Identity| source.kind == "ConfigMap" && source.name == layout.variables();
        let mut names = Vec::from_iter(substitution.values.keys().cloned());
        names.retain(|name| !variables.0.contains_key(name));
        for source in substitution.sources.iter().filter(|source| !is_own(source)) {
            let keys = planned.plan.keys_of(source, package);
            are_known &= keys.is_some();
            names.extend(keys.unwrap_or_default());
        }
        for name in names {
            variables.0.insert(name, Variable { text: UNSEEN_VALUE.to_owned(), is_typed: false });
        }
    }
    are_known
}

fn check_folder(
    folder: &SyncedFolder,
    cluster: &Cluster,
    variables: &Variables,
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
        for each in check_object(object, text, variables) {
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
fn check_values(variables: &Variables) -> Vec<Diagnostic> {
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
