//! The rules that a package has to pass, one to a file.

mod collisions;
mod conflicts;
mod filtered_run;
mod folders;
mod forgotten_cluster;
mod keys;
mod leaks;
pub mod prune;
mod rival_packages;
mod run;
mod synced;
mod unlisted_manifest;
mod user_listings;
mod withdrawn_manifest;

pub use self::collisions::{Claims, collisions};
pub use self::conflicts::Surroundings;
pub use self::keys::Reseal;
pub use self::leaks::scan_files;
pub use self::rival_packages::{Holdings, rivals};
pub use self::run::{ClusterView, Run};
use crate::diagnostic::Diagnostic;

/// The rules that need the changes of a render. Returns the files that `rekey` has to seal again.
pub fn changes(run: &Run<'_>, found: &mut Vec<Diagnostic>) -> Vec<Reseal> {
    found.extend(filtered_run::check(run));
    found.extend(forgotten_cluster::check(run));
    found.extend(unlisted_manifest::check(run));
    found.extend(withdrawn_manifest::check(run));
    let synced = synced::Synced::of(run);
    found.extend(folders::check(run, &synced));
    found.extend(leaks::scan(run, &synced));
    keys::check(run, &synced, found)
}
