//! A running cluster is retired, brought back and renamed.

use serde_json::json;

use crate::lab::{FLUX, Lab, Order, chart, names, without};
use crate::support::objects::{secret, workload};

fn lab_with_claims() -> Lab {
    let lab = Lab::new(json!({
        "clusters": [{"name": "edge-01"}],
        "flux": {
            "profiles": {"infra-controllers": [{"name": "shop", "path": "shared/shop"}]},
            "kustomizations": [{"name": "reports", "path": "reports/{cluster}"}],
        },
        "packages": {"staged": [{"name": "storage", "path": "staged/storage"}]},
        "charts": [chart("db")],
    }));
    lab.put_claim_and_readme("profiles/edge-01/infra-controllers", "own")
        .put_claim_and_readme("shared/shop", "shop")
        .put_claim("reports/edge-01", "reports")
        .put_claim("staged/storage", "storage");
    lab
}

const ALL: [&str; 5] = ["db", "own", "reports", "shop", "storage"];

#[test]
fn a_retired_cluster_keeps_its_claims_and_returns_with_its_key() {
    let lab = lab_with_claims();
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ALL);
    let key = lab.cluster().secret(FLUX, "fleet-age");
    let own_folder = "profiles/edge-01/infra-controllers";
    let retire = "clusters: [{name: edge-01, state: absent}]";

    lab.fleet.set(retire);
    assert_eq!(lab.deliver(), claims, "retired");
    assert!(!lab.hub().has("kustomization", FLUX, "edge-01-sync"));
    assert!(lab.fleet.exists("fleet/keys/edge-01.yaml"));
    let profile = lab.cluster().get("kustomization", FLUX, "fleet-infra-controllers");
    assert_eq!(profile["spec"]["suspend"], true);

    lab.fleet.remove(&format!("fleet/{own_folder}/own.yaml")).remove("fleet/shared/shop/shop.yaml");
    assert_eq!(lab.deliver(), claims, "the profiles were tidied");

    lab.put_claim(own_folder, "own").put_claim("shared/shop", "shop").put_claim(own_folder, "new");
    lab.fleet.set("clusters: [{name: edge-01}]");
    let returned = lab.deliver();
    assert_eq!(without(&returned, &["new"]), claims, "brought back");
    assert_eq!(lab.cluster().secret(FLUX, "fleet-age"), key);
    assert_ne!(lab.hub().get("helmrelease", FLUX, "edge-01-db")["spec"]["suspend"], true);

    lab.fleet.set(retire).remove(&format!("fleet/{own_folder}/new.yaml"));
    assert_eq!(lab.deliver(), returned, "retired and tidied by one commit");

    // A config needs a cluster. The other one does not exist, so the hub is never ready again.
    lab.fleet.set("clusters: [{name: edge-02, state: suspended}]");
    lab.fleet.put("fleet/reports/edge-02/a.yaml", &workload("a"));
    lab.render();
    lab.push(Order::BottomUp);
    assert_eq!(lab.claims(), returned, "it left the config");

    lab.fleet.remove("fleet/profiles/edge-01").remove("fleet/reports/edge-01");
    lab.render();
    lab.push(Order::BottomUp);
    assert_eq!(lab.claims(), returned, "its folders were deleted");
}

fn rename_by_one_commit(order: Order) {
    let lab = lab_with_claims();
    lab.render();
    let token = secret("default", "token", json!({"token": "first"}));
    lab.fleet.put_sealed("fleet/profiles/edge-01/apps/token.yaml", "edge-01", &token);
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ALL);
    let key = lab.cluster().secret(FLUX, "fleet-age");

    lab.fleet.set(
        "clusters:
         - {name: edge-01, state: absent}
         - {name: berlin, kubeconfigSecret: {name: edge-01-kubeconfig}}",
    );
    lab.refusal().assert_stderr_has("profiles/edge-01");

    for file in ["infra-controllers/own.yaml", "apps/token.yaml"] {
        lab.move_path(&format!("profiles/edge-01/{file}"), &format!("profiles/berlin/{file}"));
    }
    lab.fleet.remove("fleet/profiles/edge-01/infra-controllers/README.md");
    lab.move_path("reports/edge-01", "reports/berlin");
    assert_eq!(lab.deliver_in(order), claims);
    assert_eq!(lab.owner_of("storage"), "berlin-storage");
    assert_eq!(lab.cluster().secret_text("default", "token", "token"), "first");
    let ring = lab.cluster().secret(FLUX, "fleet-age");
    assert!(key.values().all(|old| ring.values().any(|kept| kept == old)), "the key was dropped");

    lab.fleet.set("clusters: [{name: berlin, kubeconfigSecret: {name: edge-01-kubeconfig}}]");
    lab.put_claim("profiles/berlin/apps", "new");
    assert_eq!(without(&lab.deliver(), &["new"]), claims, "the old name left the config");
}

#[test]
fn a_cluster_is_renamed_by_one_commit_that_it_sees_first() {
    rename_by_one_commit(Order::BottomUp);
}

#[test]
fn a_cluster_is_renamed_by_one_commit_that_the_hub_sees_first() {
    rename_by_one_commit(Order::HubFirst);
}
