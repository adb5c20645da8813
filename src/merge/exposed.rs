//! Without a listing, whatever applies the package applies every item that is not local config.

use std::collections::HashSet;

use super::hub_resources::Contents;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{Change, annotation, path};
use crate::layout::LISTING;
use crate::package::{Changes, Item, Package, is_config};

const MAX_NAMES: usize = 10;

/// `kpt live init` adds this object.
pub fn is_for_kpt_live(package: &Package<'_>) -> bool {
    package
        .items
        .iter()
        .any(|item| item.identity.is("kpt.dev", "ResourceGroup") && package.is_own(item))
}

/// The items that would be applied, although this run neither removes nor rewrites them.
fn applied<'p>(
    package: &'p Package<'p>,
    changes: &'p Changes,
) -> impl Iterator<Item = &'p Item<'p>> {
    let kept = package
        .items
        .iter()
        .zip(&changes.existing)
        .filter(|(_, change)| matches!(change, Change::Keep));
    kept.map(|(item, _)| item).filter(|item| {
        !item.is_local_config
            && path::is_yaml(&item.path)
            && item.path != LISTING
            && !item.identity.is("kpt.dev", "ResourceGroup")
            && !item.is_in_hub_part()
    })
}

/// A file that only the listing keeps from the hub.
pub fn hidden_file<'p>(package: &'p Package<'p>, changes: &'p Changes) -> Option<&'p str> {
    let items = applied(package, changes).map(|item| item.path.as_str());
    items.chain(package.unread_below("").filter(|file| path::is_yaml(file))).next()
}

/// Reports what is not meant for the hub. Only kpt and Porch are known to apply the whole package.
pub fn check(contents: &Contents<'_>, changes: &Changes) -> Vec<Diagnostic> {
    let package = contents.package;
    let is_live = is_for_kpt_live(package);
    if !is_live && package.kptfile().is_none() {
        return Vec::new();
    }
    let is_input = |item: &Item<'_>| {
        is_config(&item.identity)
            || (!item.is_generated()
                && !path::is_kustomization(&item.path)
                && !contents.is_for_hub(item))
    };
    let (mut inputs, mut synced, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for item in applied(package, changes).filter(|item| !package.is_in_nested_package(&item.path)) {
        let list = match item {
            _ if item.is_generated() || contents.is_synced(&item.path) => &mut synced,
            _ if is_input(item) => &mut inputs,
            _ => continue,
        };
        list.extend(seen.insert(&item.path).then_some(&item.path));
    }
    let code = if is_live { Code::APPLIED_INPUT } else { Code::EXPOSED_FILE };
    let annotate = format!("annotate each with `{}: \"true\"`", annotation::LOCAL_CONFIG);
    let groups = [
        (inputs, "which only this function should read", annotate.as_str()),
        (
            synced,
            "which a cluster should get",
            "move them out of the package, or list their folder in .krmignore for kpt live",
        ),
    ];
    let groups = groups.into_iter().filter(|(files, ..)| !files.is_empty());
    let found = groups.map(|(files, purpose, remedy)| {
        let files = abbreviate(&files, MAX_NAMES).join(", ");
        Diagnostic::new(
            code,
            format!("applying this package would give the hub {files}, {purpose}"),
            remedy,
        )
    });
    found.collect()
}
