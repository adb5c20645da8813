//! An unencrypted Secret is always reported, and none is sealed in a way that makes it unusable.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::CONFIG;
use crate::support::keys::{self, AgeKey, Mac};
use crate::support::objects::{password, secret};

fn delivering(name: &str) -> Value {
    json!({"secrets": [{"name": name, "namespace": "default", "from": {"seal": name}}]})
}

fn login() -> Value {
    secret("default", "db", json!({"password": password()}))
}

#[test]
fn an_inline_secret_in_clear_is_refused_though_nothing_names_it() {
    let fleet = Fleet::at_root(json!({"sealed": [login()]}));
    fleet.assert_refused(&[("spec.sealed[0]", "this Secret has a value in clear")]);
}

#[test]
fn a_secret_source_that_the_run_does_not_seal_is_refused() {
    for spec in [json!({"part": "hub"}), json!({"cluster": {"state": "absent"}})] {
        let fleet = Fleet::at_root(delivering("db"));
        fleet.set(spec).put("db.yaml", &login());
        fleet.refusal().assert_stderr_has("db.yaml: Secret default/db is in clear");
    }
}

#[test]
fn a_clear_secret_that_the_hub_would_apply_is_refused() {
    let fleet = Fleet::at_root(json!({})).rendered();
    fleet.put("bootstrap/edge/sync/db.yaml", &login()).put("hub/db.yaml", &login());
    fleet.replace("kustomization.yaml", "resources:", "resources:\n- hub/db.yaml");
    let output = fleet.refusal();
    for file in ["bootstrap/edge/sync/db.yaml", "hub/db.yaml"] {
        output.assert_stderr_has(&format!("{file}: Secret default/db is in clear"));
    }
}

#[test]
fn a_secret_source_in_a_profile_is_refused_as_the_cluster_could_not_open_it() {
    let fleet = Fleet::at_root(delivering("db"));
    fleet.put("profiles/edge/apps/db.yaml", &login());
    fleet.refusal().assert_stderr_has("move it to the top of the package");
}

#[test]
fn a_secret_source_must_have_the_keys_of_the_type_that_its_copy_inherits() {
    let mut input = login();
    input["type"] = "kubernetes.io/tls".into();
    let fleet = Fleet::at_root(delivering("db"));
    fleet.put("db.yaml", &input).refusal().assert_stderr_has("needs `tls.crt` and `tls.key`");
}

#[test]
fn a_cluster_key_in_clear_must_match_its_recipient() {
    let key = AgeKey::generate();
    let other = AgeKey::generate();
    let fleet =
        Fleet::at_root(json!({"cluster": {"key": {"seal": "key", "recipient": other.recipient}}}));
    fleet.put("key.yaml", &secret("default", "key", json!({"age.agekey": key.identity})));
    fleet.refusal().assert_stderr_has("spec.cluster.key.recipient: this is not the public key");
    fleet.set(json!({"cluster": {"key": {"recipient": key.recipient}}})).render();
    fleet.assert_up_to_date();
}

mod with_tools {
    use super::*;

    #[test]
    fn a_copy_keeps_the_order_of_the_sections_that_the_mac_covers() {
        let fleet = Fleet::at_root(delivering("db"));
        let input = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  a: x\ndata:\n  b: eQ==\n";
        fleet.write(
            "db.yaml",
            keys::encrypt(input, &[&fleet.hub_key.recipient], Mac::OnlyEncrypted),
        );
        fleet.render();
        assert_eq!(
            fleet.values("bootstrap/edge/secrets/default_db.yaml", &fleet.hub_key)["a"],
            "x"
        );
    }

    #[test]
    fn two_configs_with_their_own_hubs_can_share_a_secret_source() {
        let fleet = Fleet::at_root(delivering("db"));
        let other_hub = AgeKey::generate();
        let mut second = fleet.document(CONFIG);
        second["metadata"]["name"] = "core".into();
        second["spec"]["hub"]["recipients"] = json!([other_hub.recipient]);
        let mutators = [CONFIG, "core.yaml"]
            .map(|file| json!({"exec": "bootstrap-cluster", "configPath": file}));
        let kptfile = json!({"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "metadata": {"name": "fleet"}, "pipeline": {"mutators": mutators}});
        fleet.put("core.yaml", &second).put("Kptfile", &kptfile).put("db.yaml", &login());
        fleet.kpt_render(".").succeeds();
        let rendered = fleet.snapshot();
        fleet.kpt_render(".").succeeds();
        assert_eq!(fleet.snapshot().changed_since(&rendered), [""; 0]);
        assert!(fleet.can_open("bootstrap/edge/secrets/default_db.yaml", &fleet.hub_key));
        assert!(fleet.can_open("bootstrap/core/secrets/default_db.yaml", &other_hub));
    }
}
