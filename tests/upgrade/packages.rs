//! Every fixture is upgraded under each host that can run it.

use crate::support::repo::Repo;
use crate::upgrade::check::check_upgrade;
use crate::upgrade::fixture::{Fixture, Host};

/// An edit of a stored config that CHANGELOG.md asks for.
struct UpgradeStep {
    fixture: &'static str,
    config: &'static str,
    /// Of the error that the fixture gets without it.
    code: &'static str,
    /// It is added to the config's `spec`.
    line: &'static str,
}

const UPGRADE_STEPS: [UpgradeStep; 1] = [UpgradeStep {
    fixture: "format-2/nephio-clone",
    config: "edge-01/bootstrap.yaml",
    code: "plain-http",
    line: r#"allow: {plain-http: ["http://172.18.0.200:3000"]}"#,
}];

/// First checks that a render without the step stops, changes nothing and prints it.
fn take_upgrade_step(fixture: &Fixture, repo: &Repo, host: Host) {
    for step in UPGRADE_STEPS.iter().filter(|step| step.fixture == fixture.name) {
        let before = repo.snapshot();
        let stderr = fixture.render(repo, host).unwrap_err().to_string();
        assert!(stderr.contains(step.code) && stderr.contains(step.line), "{stderr}");
        assert_eq!(repo.snapshot().changed_since(&before), [""; 0]);
        repo.replace(step.config, "\nspec:\n", &format!("\nspec:\n  {}\n", step.line));
    }
}

fn upgrade_all(host: Host) {
    let mut fixtures = Fixture::all();
    fixtures.retain(|fixture| fixture.header.hosts.contains(&host));
    assert!(!fixtures.is_empty());
    let failures = fixtures.iter().filter_map(|fixture @ Fixture { name, header, .. }| {
        let repo = fixture.check_out(host);
        take_upgrade_step(fixture, &repo, host);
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
