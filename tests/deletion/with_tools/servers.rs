//! Suspension, a new name, and `absent`.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::KEY_FILE;
use crate::support::objects::{password, secret};
use crate::support::rollout::{FLUX, put_workload, roll_out, runs, versions};
use crate::support::servers::Servers;

#[test]
fn a_suspended_cluster_is_not_changed_and_an_absent_one_keeps_running() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let hub = &servers.hub;
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", &password())]);
    for kind in ["infra-controllers", "infra-configs", "managed-resources", "apps"] {
        put_workload(&fleet, &format!("profiles/edge/{kind}"), kind);
    }
    put_workload(&fleet, "shared/shop", "shop");
    let whole = json!({
        "fleet": {"auth": {"copy": "fleet-git"}},
        "flux": {"profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]}},
    });
    roll_out(&mut driver, &fleet, whole);

    let login = json!({"name": "login", "namespace": "default", "from": {"copy": "fleet-git"}});
    put_workload(&fleet, "profiles/edge/apps", "meanwhile");
    roll_out(&mut driver, &fleet, json!({"cluster": {"state": "suspended"}, "secrets": [login]}));
    assert!(runs(cluster, "meanwhile") && !cluster.has("secret", "default", "login"));
    roll_out(&mut driver, &fleet, json!({"cluster": {"state": "present"}}));
    assert!(cluster.has("secret", "default", "login"));

    let before = versions(cluster);
    fleet.set(json!({"cluster": {"state": "absent"}})).render();
    let report = driver.reconcile();
    assert_eq!(report.assert_ok().suspended.len(), 5);
    assert_eq!(hub.admin.list("kustomizations,ocirepositories").unwrap().len(), 1);
    let after = versions(cluster);
    let is_suspended = |object: &str| object.contains(r#""Kustomization","flux-system","fleet-"#);
    let lost: Vec<_> =
        before.iter().filter(|one| !after.contains(one) && !is_suspended(one)).collect();
    assert_eq!(lost, [""; 0]);

    cluster.admin.connect("flux").args(["uninstall", "--silent", "--namespace", FLUX]).succeeds();
    assert!(!cluster.has("deployment", FLUX, "kustomize-controller"));
    assert!(runs(cluster, "shop") && runs(cluster, "apps"));
}

#[test]
fn a_cluster_renamed_as_the_manual_says_keeps_its_workloads_and_secrets() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({})).rendered();
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    let token = secret("default", "token", json!({"token": password()}));
    fleet.put_sealed("profiles/edge/apps/token.yaml", "edge", &token);
    put_workload(&fleet, "profiles/edge/apps", "app");
    driver.reconcile().assert_ok();

    let renamed = json!([
        {"name": "edge", "state": "absent"},
        {"name": "core", "kubeconfigSecret": {"name": "edge-kubeconfig"}},
    ]);
    fleet
        .set(json!({"clusters": renamed}))
        .bash(&fleet.hub_key, "mv profiles/edge profiles/core")
        .succeeds();
    assert_eq!(fleet.render().stderr, "");
    assert!(!fleet.exists(KEY_FILE));

    let report = driver.reconcile();
    report.assert_ok();
    assert!(report.deleted.iter().all(|object| object.starts_with("hub:")), "{report:#?}");
    assert_eq!(
        cluster.get("kustomization", FLUX, "fleet-apps")["spec"]["path"],
        "./profiles/core/apps"
    );
    assert!(runs(cluster, "app"));
    assert_eq!(cluster.secret_text("default", "token", "token"), token["stringData"]["token"]);
}
