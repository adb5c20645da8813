//! Keys change, and what was sealed before still arrives.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{password, secret};
use crate::support::rollout::{FLUX, roll_out};
use crate::support::servers::Servers;

/// Seals a new Secret into the cluster's profile, and returns its value.
fn put_token(fleet: &Fleet, name: &str) -> String {
    let value = password();
    let token = secret("default", name, json!({"token": value}));
    fleet.put_sealed(&format!("profiles/edge/apps/{name}.yaml"), "edge", &token);
    value
}

#[test]
fn old_secrets_still_open_after_both_keys_were_rotated() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({})).rendered();
    let hub = &servers.hub;
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    let old = put_token(&fleet, "old");
    driver.reconcile().assert_ok();
    assert_eq!(cluster.secret_text("default", "old", "token"), old);

    fleet.set(json!({"cluster": {"keyGeneration": 2}})).render_with(&fleet.hub_key);
    let new = put_token(&fleet, "new");
    let next = AgeKey::generate();
    fleet.set(json!({"hub": {"recipients": [next.recipient]}})).rekey().succeeds();
    let report = driver.reconcile_hub();
    assert!(report.failures.contains_key("hub:flux-system/edge-secrets"), "{report:#?}");

    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &next.identity)]);
    cluster.kubectl(&["delete", "secret", "old", "--namespace=default"]).succeeds();
    driver.let_interval_pass().reconcile().assert_ok();
    assert_eq!(cluster.secret(FLUX, "fleet-age").len(), 3);
    assert_eq!(
        ["old", "new"].map(|name| cluster.secret_text("default", name, "token")),
        [old, new]
    );
}

#[test]
fn every_kind_of_key_opens_the_clusters_secrets_and_none_is_pruned() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    let copied = AgeKey::generate();
    let sealed = AgeKey::generate();
    let key_file = format!("# public key: {}\n{}\n", copied.recipient, copied.identity);
    servers.hub.put_secret(FLUX, "edge-age", &[("agekey", &key_file)]);
    fleet.put("own.yaml", &secret("default", "own", json!({"own.agekey": sealed.identity})));
    // This keeps the step `secrets`, so that it prunes when the key is removed from it.
    let other = json!({"name": "other", "namespace": "default", "from": {"seal": "own"}});
    fleet.set(json!({"secrets": [other]}));

    for key in [
        json!({"copy": "edge-age", "recipient": copied.recipient}),
        json!({"copy": null, "seal": "own", "recipient": sealed.recipient}),
        json!("generate"),
    ] {
        if key == "generate" {
            // A generated key never replaces another.
            cluster.kubectl(&["delete", "secret", "fleet-age", "--namespace", FLUX]).succeeds();
        }
        fleet.set(json!({"cluster": {"key": key}})).render();
        let token = put_token(&fleet, "token");
        driver.reconcile().assert_ok();
        assert_eq!(cluster.secret_text("default", "token", "token"), token, "{key}");
    }

    let key = cluster.secret(FLUX, "fleet-age");
    fleet.remove("profiles/edge/apps/token.yaml");
    roll_out(&mut driver, &fleet, json!({"cluster": {"key": "none"}}));
    assert_eq!(cluster.secret(FLUX, "fleet-age"), key);
}
