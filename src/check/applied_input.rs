//! Without a listing, a hub that gets the whole package gets only what is meant for it.

use indexmap::IndexSet;

use super::run::Run;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{annotation, path};
use crate::merge::{HubAccess, applied_without_listing, is_for_kpt_live};
use crate::package::is_config;

const MAX_NAMES: usize = 10;

/// Only kpt and Porch are known to apply the whole package.
pub fn check(run: &Run<'_>) -> Vec<Diagnostic> {
    let package = run.package;
    let is_live = is_for_kpt_live(package);
    if !matches!(run.hub_access, HubAccess::WholePackage)
        || (!is_live && package.kptfile().is_none())
    {
        return Vec::new();
    }
    let mut inputs = IndexSet::new();
    let mut synced = IndexSet::new();
    for item in applied_without_listing(package, run.changes) {
        if package.is_in_nested_package(&item.path) {
            continue;
        }
        if item.is_generated() || run.contents.is_synced(&item.path) {
            synced.insert(&item.path);
        } else if is_config(&item.identity)
            || (!path::is_kustomization(&item.path) && !run.contents.is_for_hub(item))
        {
            inputs.insert(&item.path);
        }
    }

    let code = if is_live { Code::APPLIED_INPUT } else { Code::EXPOSED_FILE };
    let annotate = format!("annotate each with `{}: \"true\"`", annotation::LOCAL_CONFIG);
    let move_away = "move them out of the package, or list their folder in .krmignore for kpt live";
    let mut found = Vec::new();
    for (files, purpose, remedy) in [
        (inputs, "which only this function should read", annotate.as_str()),
        (synced, "which a cluster should get", move_away),
    ] {
        if !files.is_empty() {
            let files = abbreviate(&Vec::from_iter(files), MAX_NAMES).join(", ");
            found.push(Diagnostic::new(
                code,
                format!("applying this package would give the hub {files}, {purpose}"),
                remedy,
            ));
        }
    }
    found
}
