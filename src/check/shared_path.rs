//! Each clone of a blueprint is in a folder of its own, so `fleet.path` cannot be the same for all.

use crate::diagnostic::{Code, Diagnostic};
use crate::package::BLUEPRINT_NAME;
use crate::plan::Fleet;

/// For the made-up clone that a blueprint is checked as. A variable may give each its folder.
pub fn check(fleet: &Fleet) -> Option<Diagnostic> {
    let cluster = fleet.each_cluster().find(|cluster| {
        cluster.package.as_deref() == Some(BLUEPRINT_NAME)
            && cluster.layout.delivery.has_cluster_folder
    })?;
    let folder = cluster.layout.in_repository("");
    if cluster
        .variables
        .0
        .values()
        .any(|variable| !variable.text.is_empty() && folder.contains(&variable.text))
    {
        return None;
    }
    let cause = "the steps of every clone would point at this one folder";
    Some(cluster.locate(
        Diagnostic::new(Code::UNVERIFIED_PATH, cause, "end it in `{package}`").at("fleet.path"),
    ))
}
