//! The `flux` section: how Flux is installed, and what it syncs.

mod folders;
mod git;
mod install;
mod kustomizations;
mod manifests;
mod osm;
mod platforms;
mod profiles;
mod sources;
mod sync;
mod upgrades;
mod versions;
mod waits;

mod with_tools {
    mod growth;
    mod health;
    mod lockdown;
    mod osm;
    mod platforms;
    mod sources;
}

#[test]
fn cases() {
    crate::support::cases::run("flux");
}
