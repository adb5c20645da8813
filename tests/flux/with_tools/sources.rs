//! Private Git repositories, registries and charts, reached with only the Secrets that arrived.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::driver::Report;
use crate::support::fleet::Fleet;
use crate::support::objects::workload;
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PRIVATE, Repository, USER, ssh_key, unique_name};
use crate::support::yaml;

const FLUX: &str = "flux-system";
const ROOT: &str = "cluster:flux-system/fleet";
const WORKLOAD: &str = "fleet/profiles/edge-01/apps/shop.yaml";

#[test]
fn a_private_repository_over_https_needs_the_password_the_ca_and_the_path() {
    let servers = Servers::start();
    let repository = Repository::create(PRIVATE);
    let fleet = Fleet::example(json!({"fleet": {"url": repository.url}}));
    let mut driver = fleet.put(WORKLOAD, &workload("shop")).connect(&servers);
    let mut reconcile = |password: &str, changes: Value| -> Report {
        servers.hub.put_secret(FLUX, "fleet-git", &[("username", USER), ("password", password)]);
        repository.commit(fleet.set(changes).after_render().root());
        driver.reconcile()
    };
    reconcile(&FORGE.password, json!({})).assert_failed(ROOT, "certificate");
    reconcile("wrong", json!({"fleet": {"caBundle": FORGE.ca}})).assert_failed(ROOT, "Username");
    let elsewhere =
        json!({"flux": {"profiles": {"apps": [{"name": "shop", "path": "/misspelt"}]}}});
    reconcile(&FORGE.password, elsewhere)
        .assert_failed("cluster:flux-system/fleet-apps-shop", "path ./misspelt not found");
    reconcile(&FORGE.password, json!({"flux": null})).assert_ok();
    assert!(servers.cluster.has("configmap", "default", "shop"));
}

#[test]
fn a_private_repository_over_ssh_needs_the_deploy_key_and_the_host_key() {
    let servers = Servers::start();
    let repository = Repository::create(PRIVATE);
    let fleet = Fleet::new(json!({"fleet": {"url": repository.ssh_url, "auth": {"seal": "ssh"}}}));
    let mut driver = fleet.put(WORKLOAD, &workload("shop")).connect(&servers);
    let identity = repository.add_deploy_key();
    let mut reconcile = |identity: &str, known_hosts: &str| -> Report {
        fleet.put_secret("ssh", json!({"identity": identity, "known_hosts": known_hosts}));
        repository.commit(fleet.after_render().root());
        driver.reconcile()
    };
    let (other_key, other_public_key) = ssh_key();
    let other_host = format!("{} {other_public_key}", FORGE.known_hosts.split(' ').next().unwrap());
    reconcile(&other_key, &FORGE.known_hosts).assert_failed(ROOT, "Permission denied");
    reconcile(&identity, &other_host).assert_failed(ROOT, "Host key verification failed");
    reconcile(&identity, &FORGE.known_hosts).assert_ok();
    assert!(servers.cluster.has("configmap", "default", "shop"));

    let [identity, known_hosts] = [&repository.add_deploy_key(), &FORGE.known_hosts]
        .map(|value| BASE64_STANDARD.encode(value));
    servers.hub.put_secret(FLUX, "ssh", &[("identity", &identity), ("known_hosts", &known_hosts)]);
    fleet
        .remove("fleet/ssh.yaml")
        .set("fleet: {auth: {seal: null, copy: ssh, encoding: base64}}")
        .remove(WORKLOAD);
    repository.commit(fleet.after_render().root());
    driver.reconcile().assert_ok();
    assert!(!servers.cluster.has("configmap", "default", "shop"));
}

#[test]
fn an_oci_fleet_and_a_mirror_of_flux_need_their_pull_secrets_and_the_ca() {
    let servers = Servers::start();
    let name = format!("{PRIVATE}/{}", unique_name());
    let mirror = json!({"url": FORGE.push_flux(PRIVATE, "v2.8.8"), "auth": {"copy": "mirror"}, "caBundle": FORGE.ca});
    let fleet = Fleet::new(json!({"flux": {"artifact": mirror}}));
    let mut driver = fleet.put(WORKLOAD, &workload("shop")).connect(&servers);
    // The hub keeps its Git source, so that only the cluster pulls the fleet.
    let mut reconcile = |tag: &str,
                         [for_mirror, for_fleet]: [&str; 2],
                         ca: Option<&str>|
     -> Report {
        servers.hub.put_secret(
            FLUX,
            "mirror",
            &[(".dockerconfigjson", &FORGE.docker_config(for_mirror))],
        );
        servers.hub.put_secret(
            FLUX,
            "pull",
            &[("dockerconfigjson", &FORGE.docker_config(for_fleet))],
        );
        let url = format!("oci://{}/{name}", FORGE.address);
        fleet.set(json!({"fleet": {"url": url, "tag": tag, "auth": {"copy": "pull"}, "caBundle": ca}})).render();
        FORGE.push_artifact(&name, tag, fleet.root());
        driver.reconcile()
    };
    let right = FORGE.password.as_str();
    let ca = Some(FORGE.ca.as_str());
    reconcile("v1", ["wrong", right], ca)
        .assert_failed("hub:flux-system/edge-01-flux", "cannot pull");
    reconcile("v2", [right, right], None).assert_failed(ROOT, "certificate");
    reconcile("v3", [right, "wrong"], ca).assert_failed(ROOT, "401");
    reconcile("v4", [right, right], ca).assert_ok();
    assert!(servers.cluster.has("configmap", "default", "shop"));
}

#[test]
fn private_charts_are_installed_and_upgraded_and_outlive_their_entries() {
    let servers = Servers::start();
    let values = json!({"zip": "0123", "rule": "${x} a: b", "host": "edge-01"});
    let charts = |version: &str| {
        let chart = |scheme: &str| {
            let name = format!("over-{scheme}");
            let repository = FORGE.push_chart(scheme, PRIVATE, &name, version);
            json!({"name": name, "repo": repository, "version": version, "namespace": "net", "auth": {"copy": "login"}, "values": values, "before": ["flux"]})
        };
        json!({"charts": [chart("https"), chart("oci")]})
    };
    let fleet = Fleet::new(charts("1.0.0")).rendered();
    let mut driver = fleet.connect(&servers);
    servers.hub.put_secret(FLUX, "login", &[("username", USER), ("password", "wrong")]);
    driver
        .reconcile()
        .assert_failed("hub:flux-system/edge-01-over-https", "401")
        .assert_failed("hub:flux-system/edge-01-over-oci", "401");
    assert!(!servers.cluster.has("namespace", "", FLUX));

    servers.hub.put_secret(FLUX, "login", &[("username", USER), ("password", &FORGE.password)]);
    for (changes, version) in
        [(charts("1.0.0"), "1.0.0"), (charts("1.1.0"), "1.1.0"), (json!({}), "1.1.0")]
    {
        fleet.configure(changes).render();
        driver.reconcile().assert_ok();
        for name in ["over-https", "over-oci"] {
            let data = servers.cluster.get("configmap", "net", name)["data"].take();
            assert_eq!(
                (yaml::text(&data["version"]), &yaml::document(yaml::text(&data["values"]))),
                (version, &values)
            );
        }
    }
}
