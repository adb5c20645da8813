//! A `kustomization.yaml` of the user's at the top of the package lists all that is for the hub.

use std::collections::HashSet;

use super::run::Run;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::layout::LISTING;
use crate::merge::{HubAccess, subpackages_of_hub};

pub fn check(run: &Run<'_>) -> Vec<Diagnostic> {
    let package = run.package;
    if !matches!(run.hub_access, HubAccess::UsersListing) {
        return Vec::new();
    }
    let resources = run.hub_resources.iter().map(|entry| (entry.as_str(), Code::HIDDEN_FILE));
    let subpackages = subpackages_of_hub(package, run.fleet)
        .into_iter()
        .map(|entry| (entry, Code::UNLISTED_MANIFEST));
    let wanted: Vec<(&str, Code)> = resources.chain(subpackages).collect();
    if wanted.is_empty() {
        return Vec::new();
    }

    let file = path::KUSTOMIZATION_NAMES
        .into_iter()
        .find(|name| package.has_file(name))
        .unwrap_or(LISTING);
    let files = package.build("").files;
    let read: HashSet<&str> =
        files.iter().flat_map(|file| path::ancestors(file).chain([file.as_str()])).collect();
    let mut found = Vec::new();
    for (entry, code) in wanted.into_iter().filter(|(entry, _)| !read.contains(entry)) {
        let cause = format!("this kustomization would hide {entry} from Flux");
        let remedy = format!("add the line `- {entry}` under `resources`");
        found.push(Diagnostic::new(code, cause, remedy).in_file(file));
    }
    found
}
