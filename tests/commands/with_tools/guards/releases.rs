//! Helm releases that `apply` installed, and those that it did not.

use serde_json::{Value, json};

use super::{FLUX, command, follow_remedy, helm, refusal, versions, with_root};
use crate::support::command::Cmd;
use crate::support::fleet::{Fleet, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::object;
use crate::support::objects::password;
use crate::support::servers::forge::{FORGE, PUBLIC};
use crate::support::servers::{ApiServer, Servers};
use crate::support::spy::Spy;
use crate::support::yaml::{self, text};

fn entry(version: &str) -> Value {
    let repo = FORGE.push_chart("oci", PUBLIC, "addon", version);
    json!({"name": "addon", "repo": repo, "version": version, "namespace": "default"})
}

fn with_chart(entry: Value) -> Fleet {
    Fleet::new(json!({"delivery": "direct", "flux": false, "charts": [entry]})).rendered()
}

fn apply(fleet: &Fleet, server: &ApiServer) -> Cmd {
    FORGE.trusted_by(super::apply(fleet, server))
}

fn upgrade_by_hand(server: &ApiServer, version: &str) {
    let chart = format!("{}/addon", FORGE.push_chart("oci", PUBLIC, "addon", version));
    helm(server, &["upgrade", "--install", "addon", &chart, "--version", version]);
}

fn running(server: &ApiServer) -> Value {
    server.get("configmap", "default", "addon")["data"]["version"].clone()
}

#[test]
fn a_release_of_somebody_else_is_refused_until_it_is_handed_over() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_chart(entry("1.0.0"));
    upgrade_by_hand(server, "2.0.0");
    let error = refusal(&fleet, server, &["foreign-release"]).only_error();
    assert!(error.message.contains("addon-2.0.0") && error.field == "spec.charts[0]", "{error:#?}");

    follow_remedy(&error, server);
    apply(&fleet, server).succeeds();
    assert_eq!(running(server), "1.0.0");
}

#[test]
fn a_release_that_was_upgraded_or_rolled_back_since_is_left_alone() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_chart(entry("1.0.0"));
    apply(&fleet, server).succeeds();
    fleet.set(json!({"charts": [entry("1.1.0")]})).render();
    apply(&fleet, server).succeeds();
    assert_eq!(running(server), "1.1.0");

    upgrade_by_hand(server, "2.0.0");
    let printed = apply(&fleet, server).succeeds().stdout;
    assert!(printed.contains("left alone") && printed.contains("addon-2.0.0"), "{printed}");
    assert_eq!(running(server), "2.0.0");
    command("status", &fleet, server).succeeds();

    fleet.set(json!({"charts": [entry("1.0.0")]})).render();
    refusal(&fleet, server, &["foreign-release"]).assert_stderr_has("addon-2.0.0 in revision 3");
    assert!(command("status", &fleet, server).fails().stdout.contains("addon-2.0.0"));
    helm(server, &["rollback", "addon", "2"]);
    refusal(&fleet, server, &["foreign-release"]).assert_stderr_has("addon-1.1.0 in revision 4");
}

#[test]
fn a_helm_release_that_keeps_its_revisions_elsewhere_is_found() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_chart(entry("1.0.0"));
    let mut release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", FLUX, "network");
    release["spec"] = json!({
        "interval": "10m",
        "chartRef": {"kind": "OCIRepository", "name": "addon"},
        "releaseName": "addon",
        "targetNamespace": "default",
    });
    server.apply_objects(&[release.clone()]);
    refusal(&fleet, server, &["foreign-release"]).assert_stderr_has("flux-system/network");

    release["spec"]["kubeConfig"] = json!({"secretRef": {"name": "other-cluster"}});
    server.apply_objects(&[release]);
    apply(&fleet, server).succeeds();
}

#[test]
fn uninstall_removes_only_a_release_that_apply_installed() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_chart(entry("1.0.0"));
    apply(&fleet, server).succeeds();
    let mut leaving = entry("1.0.0");
    leaving["uninstall"] = true.into();
    fleet.set(json!({"charts": [leaving]})).render();
    assert!(command("status", &fleet, server).fails().stdout.contains("is still installed"));
    apply(&fleet, server).arg("--dry-run").succeeds();
    assert!(server.has("configmap", "default", "addon"));

    apply(&fleet, server).succeeds();
    assert!(!server.has("configmap", "default", "addon"));
    command("status", &fleet, server).succeeds();
    apply(&fleet, server).succeeds();

    upgrade_by_hand(server, "2.0.0");
    refusal(&fleet, server, &["foreign-release"]);
}

#[test]
fn one_run_reports_every_mistake_and_so_does_a_dry_run() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root(json!({"charts": [entry("1.0.0")]}));
    fleet.commit().write("fleet/notes.txt", "");
    server.sync_from(URL, "./clusters/production");
    server.put_secret(FLUX, "fleet-age", &[("age.agekey", &AgeKey::generate().identity)]);
    upgrade_by_hand(server, "2.0.0");

    let codes = ["not-committed", "not-pushed", "foreign-root", "foreign-key", "foreign-release"];
    refusal(&fleet, server, &codes);
    let before = versions(server);
    let mut without_key = command("apply", &fleet, server).arg("--dry-run").fails().codes();
    assert_eq!(without_key.remove(2), "needs-private-key");
    assert_eq!(without_key, codes);
    assert_eq!(versions(server), before);
}

#[test]
fn sealed_values_reach_helm_on_stdin_and_a_new_one_upgrades_the_release() {
    let servers = Servers::start();
    let spy = Spy::on(&["helm", "kubectl"]);
    let mut entry = entry("1.0.0");
    entry["valuesFrom"] = json!([{"seal": "db", "targetPath": "auth.password"}]);
    let fleet = Fleet::new(json!({"delivery": "direct", "flux": false, "charts": [entry]}));
    for _ in 0..2 {
        let password = password();
        fleet.put_secret("db", json!({"password": password})).render();
        let output = spy.watch(apply(&fleet, &servers.hub)).succeeds();
        let values = servers.hub.get("configmap", "default", "addon")["data"]["values"].take();
        assert_eq!(yaml::document(text(&values)), json!({"auth": {"password": password}}));
        fleet.assert_not_leaked(&password, &output);
        assert!(!spy.log().contains(&password));
    }
}
