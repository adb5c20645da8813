//! Every fixture is upgraded under each host that can run it.

use crate::check::check_upgrade;
use crate::fixture::{Fixture, Host};

fn upgrade_all(host: Host) {
    let mut fixtures = Fixture::all();
    fixtures.retain(|fixture| fixture.header.hosts.contains(&host));
    assert!(!fixtures.is_empty());
    let failures = fixtures.iter().filter_map(|fixture @ Fixture { name, header, .. }| {
        let repo = fixture.check_out(host);
        let failure =
            check_upgrade(&repo, &header.package, || fixture.render(&repo, host)).err()?;
        Some(format!("{name}: {}\n{failure}", header.about))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn render_upgrades_every_package() {
    upgrade_all(Host::Render);
}

#[test]
fn kpt_upgrades_every_package() {
    upgrade_all(Host::Kpt);
}

#[test]
fn kustomize_upgrades_its_saved_builds() {
    upgrade_all(Host::Kustomize);
}

#[test]
fn seal_keeps_every_secret_of_a_config() {
    let fixture = Fixture::named("format-2/generator");
    let repo = fixture.check_out(Host::Kustomize);
    let seal = || repo.seal(&["edge/bootstrap.yaml"]).try_stdout().map(drop);
    check_upgrade(&repo, &fixture.header.package, seal).unwrap();
}

/// A host that never ran the function would pass the tests above.
#[test]
fn every_host_regenerates_the_frozen_files() {
    let hub_file = "fleet/hub/edge-01.yaml";
    for (name, host) in [
        ("format-1/fn-config-minimal", Host::Render),
        ("format-1/fn-config-minimal", Host::Kpt),
        ("format-1/testdata-kustomize", Host::Kustomize),
    ] {
        let fixture = Fixture::named(name);
        let repo = fixture.check_out(host);
        repo.replace(hub_file, "edge-01/sync", "edge-01/edited");
        fixture.render(&repo, host).unwrap();
        assert!(repo.read(hub_file).contains("edge-01/sync"), "{host:?}");
    }
}
