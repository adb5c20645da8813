//! The cluster's key is extended, and never replaced.

use serde_json::json;

use crate::lab::put_git_login;
use crate::lab::{FLUX, Lab, Order, ready_condition};
use crate::support::keys::AgeKey;
use crate::support::objects::{namespace, secret, workload};
use crate::support::yaml::text;

/// `step` is the hub's Kustomization that delivers the key, and `folder` is one that is synced.
fn keep_own_key_and_rotate(lab: &Lab, step: &str, folder: &str) {
    let own_key = AgeKey::generate();
    lab.cluster().apply_objects(&[namespace(FLUX)]);
    lab.cluster().put_secret(FLUX, "sops-age", &[("age.agekey", &own_key.identity)]);
    let ring = || lab.cluster().secret(FLUX, "sops-age");
    let own_ring = ring();
    let assert_own_key_is_kept = || {
        assert_eq!(ring(), own_ring);
        let step = lab.wait_for_attempt(step);
        assert_eq!(ready_condition(&step)["status"], "False");
        assert!(text(&ready_condition(&step)["message"]).contains("sops-age"), "{step:#}");
        let status = lab.command_on(lab.hub(), "status").fails().stdout;
        eprint!("{status}");
        assert!(status.contains("sops-age"), "{status}");
        assert_eq!(ring(), own_ring);
    };

    lab.fleet.set("cluster: {keySecretName: sops-age}");
    lab.render();
    lab.connect_hub();
    assert_own_key_is_kept();

    // A new generation extends the generated key, and not the one on this cluster.
    lab.fleet.set("cluster: {keyGeneration: 2}");
    lab.render();
    lab.push(Order::HubFirst);
    assert_own_key_is_kept();

    lab.cluster().kubectl(&["delete", "secret", "sops-age", "--namespace", FLUX]).succeeds();
    lab.wait_until_synced();
    let second = ring();
    assert_eq!(second.len(), 2);

    lab.fleet.set("cluster: {keyGeneration: 3}");
    lab.deliver();
    let third = ring();
    assert_eq!(third.len(), 3);
    assert!(second.iter().all(|(name, key)| third[name] == *key), "a key was replaced");

    // The cluster opens what is sealed to any of its keys.
    let names = ["first", "second", "third"];
    for (name, key) in names.iter().zip(third.values()) {
        let key = AgeKey::parse(str::from_utf8(key).unwrap());
        let token = secret("default", name, json!({"token": name}));
        lab.fleet.write(&format!("{folder}/{name}.yaml"), key.encrypt(&token.to_string()));
    }
    lab.push(Order::BottomUp);
    lab.wait_until_synced();
    for name in names {
        assert_eq!(lab.cluster().secret_text("default", name, "token"), name);
    }
}

#[test]
fn a_clusters_own_key_survives_and_a_rotation_arrives_under_folders() {
    keep_own_key_and_rotate(&Lab::new("{}"), "edge-01-secrets", "fleet/profiles/edge-01/apps");
}

#[test]
fn a_clusters_own_key_survives_and_a_rotation_arrives_under_inline() {
    let lab = Lab::new("delivery: inline");
    lab.fleet.put("fleet/clusters/edge-01/own.yaml", &workload("own"));
    keep_own_key_and_rotate(&lab, "edge-01-secrets-sops-age", "fleet/clusters/edge-01");
}

#[test]
fn a_rotation_arrives_through_the_hubs_secret_under_osm() {
    let lab = Lab::new("cluster: {kubeconfigSecret: {name: edge-01-kubeconfig, key: value}}");
    let osm = json!({"imported": true, "bootstrapNamespace": FLUX, "catalogs": {"url": lab.repository.url}});
    lab.fleet.set(json!({"fleet": {"auth": null}, "flux": {"osm": osm}}));
    for name in [FLUX, "fleet-repo", "sw-catalogs"] {
        put_git_login(lab.hub(), name);
    }
    lab.render();
    lab.connect_hub();
    let decryption =
        json!({"spec": {"decryption": {"provider": "sops", "secretRef": {"name": "sops-age"}}}});
    let patch = ["patch", "kustomization", FLUX, "--namespace", FLUX, "--type=merge", "--patch"];
    lab.hub().kubectl(&patch).arg(decryption.to_string()).succeeds();
    lab.wait_until_synced();

    let mut ring = lab.cluster().secret(FLUX, "sops-age");
    for (length, order) in [(2, Order::BottomUp), (3, Order::HubFirst)] {
        lab.command("rekey").arg("--all").succeeds();
        lab.deliver_in(order);
        let longer = lab.cluster().secret(FLUX, "sops-age");
        assert_eq!(longer.len(), length);
        assert!(ring.iter().all(|(name, key)| longer[name] == *key), "a key was replaced");
        ring = longer;
    }
}
