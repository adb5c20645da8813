//! `status` on a hub.

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::{Fleet, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::password;
use crate::support::servers::Servers;
use crate::support::spy::Spy;
use crate::support::tools::BINARY;

const FLUX: &str = "flux-system";
const CRD: &str = "crd/kustomizations.kustomize.toolkit.fluxcd.io";

fn status(fleet: &Fleet, servers: &Servers) -> Cmd {
    fleet.write(".git/kubeconfig", &servers.hub.kubeconfig).tool(BINARY).args([
        "status",
        "fleet",
        "--kubeconfig=.git/kubeconfig",
    ])
}

#[test]
fn each_planted_fault_is_named_and_no_secret_is_shown() {
    let servers = Servers::start();
    let token = password();
    let fleet = Fleet::example(
        "charts: [{name: cni, repo: 'https://example.com/charts', version: 1.0.0, namespace: net}]",
    )
    .rendered();
    let hub = &servers.hub;
    let mut driver = fleet.connect(&servers);
    let put_login =
        || hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", &token)]);
    let assert_named = |words: &[&str]| {
        let printed = status(&fleet, &servers).fails().stdout;
        assert!(words.iter().all(|word| printed.contains(word)), "no {words:?} in:\n{printed}");
        assert!(!printed.contains(&token) && !printed.contains("AGE-SECRET-KEY"), "{printed}");
    };
    let kubectl = |line: &str| {
        hub.kubectl(&line.split(' ').collect::<Vec<_>>()).arg("--namespace=flux-system").succeeds()
    };
    put_login();
    assert_named(&["waits for flux", "the hub has no Kustomization flux-system/edge-01-flux"]);
    hub.show_report(driver.reconcile().assert_ok());
    assert_eq!(
        status(&fleet, &servers).succeeds().stdout,
        "The hub has 5 of 5 prerequisites.\nedge-01  ready\n"
    );

    kubectl("delete secret edge-01-kubeconfig");
    assert_named(&["4 of 5", "edge-01-kubeconfig", "it does not exist", "create secret generic"]);
    hub.put_secret(FLUX, "edge-01-kubeconfig", &[("value", &servers.cluster.kubeconfig)]);

    let other = AgeKey::generate();
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &other.identity)]);
    assert_named(&["4 of 5", &other.recipient, "is not among `hub.recipients`"]);
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);

    hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("token", &token)]);
    assert_named(&["4 of 5", "its key `password` is missing"]);
    put_login();

    hub.sync_from(URL, "./elsewhere");
    assert_named(&["4 of 5", "nothing syncs the package", "flux create kustomization"]);
    hub.sync_from(URL, "./fleet");
    hub.show_report(driver.reconcile().assert_ok());

    kubectl(&format!("label {CRD} --overwrite app.kubernetes.io/version=v2.6.4"));
    assert_named(&["4 of 5", "Flux 2.7 or later", "the hub runs Flux v2.6.4"]);
    kubectl(&format!("label {CRD} --overwrite app.kubernetes.io/version=v2.8.8"));

    for (step, message, remedy) in [
        (
            "sync",
            "health check failed after 1m0s: timeout waiting for: [GitRepository/flux-system/fleet status: 'InProgress']",
            "`flux get all` on the cluster",
        ),
        (
            "copy-fleet-git",
            &format!("post build failed for 'Secret.v1/fleet-auth': {token}"),
            "check the keys",
        ),
        (
            "flux",
            "failed to get server groups: dial tcp 192.0.2.1:6443: i/o timeout",
            "can reach the cluster",
        ),
    ] {
        hub.set_ready(hub.get("kustomization", FLUX, &format!("edge-01-{step}")), Some(message));
        assert_named(&[
            "5 of 5",
            &format!("edge-01  waits for {step}: {}", &message[..17]),
            remedy,
        ]);
    }
    let json: Value =
        serde_json::from_str(&status(&fleet, &servers).args(["--output", "json"]).fails().stdout)
            .unwrap();
    assert_eq!(
        [&json["clusters"][0]["ready"], &json["clusters"][0]["step"]],
        [&json!(false), &json!("flux")]
    );

    fleet.configure("{}").after_render().remove("fleet/bootstrap/edge-01/removed-charts").render();
    hub.show_report(driver.reconcile().assert_ok());
    let printed = status(&fleet, &servers).succeeds().stdout;
    assert!(
        printed.contains("orphaned HelmRelease flux-system/edge-01-net-cni")
            && printed.contains("suspend helmrelease"),
        "{printed}"
    );
}

#[test]
fn a_thousand_clusters_take_as_many_calls_as_one_and_none_writes() {
    let servers = Servers::start();
    let spy = Spy::on(&["kubectl"]);
    let calls = [1, 1000].map(|count| {
        let fleet = Fleet::example(
            json!({"clusters": Value::from_iter((0..count).map(|number| format!("c{number}")))}),
        );
        assert_eq!(
            spy.watch(status(&fleet, &servers)).fails().stdout.matches("waits for flux").count(),
            count
        );
        spy.log().replace(fleet.root().to_str().unwrap(), "")
    });
    assert_eq!(calls[0], calls[1]);
    assert!(
        calls[0].lines().all(|call| call.contains(" get ") || call.contains("version --client")),
        "{}",
        calls[0]
    );
}
