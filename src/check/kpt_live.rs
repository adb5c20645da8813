//! A package for `kpt live apply` has no generated folders.

use super::run::Run;
use crate::diagnostic::{Code, Diagnostic};
use crate::merge::{HubAccess, is_for_kpt_live};

pub fn check(run: &Run<'_>) -> Option<Diagnostic> {
    if matches!(run.hub_access, HubAccess::None) || !is_for_kpt_live(run.package) {
        return None;
    }
    let cluster = run
        .fleet
        .each_cluster()
        .find(|cluster| cluster.layout.delivery.has_listing && !cluster.is_absent())?;
    let cause = "`kpt live apply` fails on a package with generated folders, whose objects are not all for the hub";
    Some(cluster.locate(
        Diagnostic::new(Code::UNSUPPORTED, cause, "set this field to `inline`").at("delivery"),
    ))
}
