//! The rules that a package has to pass, one to a file.

mod applied_input;
pub mod built;
mod collisions;
mod conflicts;
mod filtered_run;
mod flux_upgrade;
mod folders;
mod forgotten_cluster;
mod incomplete_listing;
mod keys;
mod kpt_live;
mod leaks;
mod other_package;
mod package_conflicts;
mod prune;
mod run;
mod shared_path;
mod synced;
mod unlisted_clone;
mod unlisted_manifest;
mod unused_patch;
mod user_listings;
mod verdict;
mod withdrawn_manifest;

pub use self::conflicts::MergeContext;
pub use self::keys::Reseal;
pub use self::leaks::scan_files;
pub use self::package_conflicts::{PackageOwnership, package_conflicts};
use self::run::Run;
use self::synced::Synced;
pub use self::verdict::Verdict;
use crate::diagnostic::Diagnostic;
use crate::merge::Merged;
use crate::package::Package;
use crate::plan::{Fleet, PlannedCluster};
use crate::secrets::{self, SealedItem};

/// The rules that need no config.
pub fn package(package: &Package<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(other_package::check(package));
}

/// The rules that need no ciphertext.
pub fn plan(fleet: &Fleet, package: &Package<'_>, found: &mut Vec<Diagnostic>) {
    for planned in &fleet.clusters {
        let cluster = planned.cluster();
        found.extend(
            secrets::check_new_key(cluster, &planned.pending, package)
                .map(|error| cluster.locate(error)),
        );
    }
    found.extend(shared_path::check(fleet));
    found.extend(unused_patch::check(fleet));
    found.extend(collisions::check(fleet, package));
}

/// The rules that need the objects of one cluster.
pub fn items(
    planned: &PlannedCluster,
    items: &[SealedItem],
    context: &MergeContext<'_>,
    found: &mut Vec<Diagnostic>,
) {
    found.extend_from_slice(&planned.plan.render_diagnostics);
    found.extend(prune::check(planned, context.package));
    found.extend(flux_upgrade::check(planned));
    found.extend(context.check(items, planned));
}

/// The rules that need all changes of a render. Returns the files that `rekey` has to seal again.
pub fn changes(
    merged: &Merged<'_>,
    context: &MergeContext<'_>,
    found: &mut Vec<Diagnostic>,
) -> Vec<Reseal> {
    for (cluster, update) in merged.contents.fleet.each_cluster().zip(&merged.updates) {
        found.extend(cluster.locate_all(context.check_removed(&update.vacated_files)));
    }
    let run = &Run::new(merged, found);
    found.extend(applied_input::check(run));
    found.extend(kpt_live::check(run));
    found.extend(incomplete_listing::check(run));
    found.extend(filtered_run::check(run));
    found.extend(forgotten_cluster::check(run));
    found.extend(unlisted_clone::check(run));
    found.extend(unlisted_manifest::check(run));
    found.extend(withdrawn_manifest::check(run));

    let synced = Synced::of(run);
    found.extend(folders::check(run, &synced));
    found.extend(leaks::scan(run, &synced));
    keys::check(run, &synced, found)
}
