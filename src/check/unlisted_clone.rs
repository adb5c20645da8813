//! Every clone of a blueprint has the same local config, and Flux fails on a duplicate.

use super::run::Run;
use crate::diagnostic::Diagnostic;
use crate::layout::HUB;
use crate::merge::HubAccess;

/// It is only a note, since Config Sync and kpt live need the package as it is.
pub fn check(run: &Run<'_>) -> Option<Diagnostic> {
    let is_new = run.package.clusters().next().is_none();
    if !is_new || !matches!(run.hub_access, HubAccess::WholePackage) {
        return None;
    }
    let cluster = run.fleet.each_cluster().find(|cluster| cluster.package.is_some())?;
    Some(Diagnostic::note(format!(
        "If the hub's Flux syncs several clones together, set `hub.resources: []`, so that it builds only {}/ of each.",
        cluster.layout.in_repository(HUB)
    )))
}
