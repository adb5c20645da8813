//! A running cluster gets another delivery, by one commit.

use serde_json::json;

use crate::lab::{FLUX, Lab, Order, chart, names};
use crate::support::fleet::sealed_auth;
use crate::support::objects::workload;
use crate::support::servers::forge::{FORGE, USER};

const OWN_FILE: &str = "fleet/clusters/edge-01/own.yaml";

#[test]
fn a_change_of_delivery_keeps_every_claim_and_the_key() {
    let lab = Lab::new(json!({
        "flux": {
            "profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]},
            "kustomizations": [{"name": "reports", "path": "shared/reports"}],
        },
        "packages": {"staged": [{"name": "storage", "path": "staged/storage"}]},
        "charts": [chart("db")],
    }));
    // Without a hub there is nothing to copy from.
    lab.fleet.set(sealed_auth());
    lab.fleet.put_secret("git", json!({"username": USER, "password": FORGE.password}));
    lab.put_claim("profiles/edge-01/apps", "own")
        .put_claim("shared/shop", "shop")
        .put_claim("shared/reports", "reports")
        .put_claim("staged/storage", "storage");
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["db", "own", "reports", "shop", "storage"]);
    let key = lab.cluster().secret(FLUX, "fleet-age");
    let assert_unharmed = |step: &str| {
        assert_eq!(lab.claims(), claims, "{step}");
        assert_eq!(lab.cluster().secret(FLUX, "fleet-age"), key, "{step}");
        assert!(lab.cluster().has("kustomization", FLUX, "fleet-apps-shop"), "{step}");
        let on_hub = lab.hub().admin.list("persistentvolumeclaims").unwrap();
        assert!(on_hub.is_empty(), "{step}: the hub applied the cluster's manifests to itself");
    };

    for order in [Order::BottomUp, Order::HubFirst] {
        // Under `inline` that folder is the user's, and Git keeps no empty one.
        lab.fleet.set("delivery: inline").put(OWN_FILE, &workload("own"));
        lab.deliver_in(order);
        assert_unharmed("to inline");
        assert!(lab.hub().has("kustomization", FLUX, "edge-01-secrets-fleet-age"));

        lab.fleet.set("delivery: folders").remove(OWN_FILE);
        lab.deliver_in(order);
        assert_unharmed("back to folders");
        assert!(lab.cluster().has("kustomization", FLUX, "fleet-apps"));
    }

    lab.fleet.set("delivery: direct");
    lab.deliver();
    assert_unharmed("to direct");
    assert!(!lab.hub().has("kustomization", FLUX, "edge-01-sync"));

    let apply = || lab.command_on(lab.cluster(), "apply");
    let refusal = apply().fails_with("hub");
    assert_eq!(refusal.codes(), ["owned-by-hub", "foreign-release"]);
    let quoted = refusal.stderr.split('`').skip(1).step_by(2);
    for remedy in quoted.filter_map(|text| text.strip_prefix("kubectl ")) {
        lab.cluster().kubectl(&[]).args(remedy.split(' ')).succeeds();
    }
    apply().succeeds();
    lab.wait_until_synced();
    assert_unharmed("after apply");
}
