//! Git does not ignore the only copy of a cluster's key. The next clone would generate another.

use std::collections::BTreeSet;

use crate::check::run::{ClusterView, Run};
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::Change;
use crate::layout::ItemId;
use crate::package::WriteOrder;
use crate::plan::key::are_examples;

pub fn check(run: &Run<'_>) -> Vec<Diagnostic> {
    // Nobody can use a key that is sealed to an example's recipient.
    let needs_no_file = |ClusterView { cluster, .. }: &ClusterView<'_>| {
        cluster.embedded.generated_for(&cluster.name, &ItemId::KEY).is_some()
            || are_examples(&cluster.hub.recipients)
    };
    if run.clusters.iter().all(needs_no_file) {
        return Vec::new();
    }
    let mut files = BTreeSet::new();
    let mut written = Vec::from_iter(&run.changes.added);
    for (item, change) in run.package.items.iter().zip(&run.changes.existing) {
        match change {
            Change::Keep if item.is_generated_key() => {
                files.insert(&item.path);
            }
            Change::Replace(new) => written.push(new),
            _ => {}
        }
    }
    files.extend(written.iter().filter(|new| new.order == WriteOrder::Key).map(|new| &new.path));
    files.retain(|file| run.package.disk.is_git_ignored(file));

    let Some(first) = files.pop_first() else { return Vec::new() };
    let mut cause =
        "Git ignores this file, so the cluster's key would never be committed".to_owned();
    if !files.is_empty() {
        cause += &format!(" (likewise {})", abbreviate(&Vec::from_iter(files), 5).join(", "));
    }
    let remedy = "change the pattern in .gitignore, or add an exception with `!`";
    vec![Diagnostic::new(Code::IGNORED_FILE, cause, remedy).in_file(first)]
}
