//! The rules that every sealed file has the keys that it should have.

mod assessment;
mod embedded;
mod ignored_key;
mod reports;
mod sealed_file;
mod unseen_folders;

use std::collections::HashSet;

use self::assessment::Assessor;
pub use self::assessment::Reseal;
use super::run::Run;
use super::synced::Synced;
use crate::diagnostic::{Code, Diagnostic};
use crate::package::Purpose;
use crate::plan::key::Withdrawals;

/// Reports the sealed files that have the wrong keys, and returns what `rekey` does to them.
pub fn check(run: &Run<'_>, synced: &Synced<'_>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Reseal> {
    let clusters = run.clusters.iter().map(|view| view.cluster).collect();
    let withdrawals = Withdrawals::of(clusters, run.package, &run.fleet.others.hub_recipients);
    let assessor = Assessor::new(run, synced, &withdrawals);
    let mut assessments: Vec<_> =
        sealed_file::all(run, synced).into_iter().map(|file| assessor.assess(file)).collect();

    diagnostics.extend(ignored_key::check(run));
    diagnostics.extend(reports::forgotten_clusters(run, &withdrawals));
    diagnostics.extend(unseen_folders::note(run, &withdrawals));
    let mut reseals = Vec::new();
    if run.package.invocation.purpose == Purpose::Rekey {
        let repairable = assessments.extract_if(.., |each| each.wanted.is_some());
        reseals.extend(repairable.filter_map(|each| assessor.reseal(each)));
    } else if !run.has_failed {
        diagnostics.extend(embedded::check(run, &withdrawals));
    }
    // A secret source that the hub cannot decrypt has an error with the same remedy.
    let errors = diagnostics.iter().filter(|found| found.code == Some(Code::UNREADABLE_SOURCE));
    let reported: HashSet<&String> = errors.filter_map(|error| error.file.as_ref()).collect();
    assessments.retain(|each| !reported.contains(&each.file.path));
    diagnostics.extend(reports::of(&assessments, &run.package.invocation));
    reseals
}
