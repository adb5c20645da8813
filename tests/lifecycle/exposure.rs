//! No Secret stays in clear without a word, and none is sealed into something unusable.

use serde_json::{Value, json};

use crate::fleet::{CONFIG, Fleet, password, secret};
use crate::support::keys::{self, AgeKey, Mac};

fn delivering(name: &str) -> Value {
    json!({"secrets": [{"name": name, "namespace": "default", "from": {"seal": name}}]})
}

fn login() -> Value {
    secret("default", "db", json!({"password": password()}))
}

#[test]
fn an_inline_secret_in_clear_is_refused_though_nothing_names_it() {
    let fleet = Fleet::new(json!({"sealed": [login()]}));
    fleet.refusal().assert_stderr_has("spec.sealed[0]: this Secret has a value in clear");
}

#[test]
fn a_source_that_the_run_does_not_reach_gets_a_warning() {
    for spec in [json!({"part": "hub"}), json!({"cluster": {"state": "absent"}})] {
        let fleet = Fleet::new(delivering("db"));
        fleet.set(spec).put("db.yaml", &login());
        fleet.render().assert_stderr_has("db.yaml: Secret default/db is in clear");
    }
}

#[test]
fn a_clear_secret_that_the_hub_would_apply_gets_a_warning() {
    let fleet = Fleet::rendered(json!({}));
    fleet.put("bootstrap/edge/sync/db.yaml", &login()).put("hub/db.yaml", &login());
    fleet.repo.replace("kustomization.yaml", "resources:", "resources:\n- hub/db.yaml");
    let output = fleet.render();
    for file in ["bootstrap/edge/sync/db.yaml", "hub/db.yaml"] {
        output.assert_stderr_has(&format!("{file}: Secret default/db is in clear"));
    }
}

#[test]
fn a_password_that_yaml_takes_for_a_tag_is_not_sealed_away() {
    let fleet = Fleet::new(delivering("db"));
    let source =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: !Xy9pq\n";
    fleet.repo.write("db.yaml", source);
    let refusal = fleet.refusal();
    refusal.assert_stderr_has("put it in quotes");
    assert!(!refusal.stderr.contains("Xy9pq"));
}

#[test]
fn a_source_in_a_profile_is_refused_as_the_cluster_could_not_open_it() {
    let fleet = Fleet::new(delivering("db"));
    fleet.put("profiles/edge/apps/db.yaml", &login());
    fleet.refusal().assert_stderr_has("move it to the top of the package");
}

#[test]
fn a_source_must_have_the_keys_of_the_type_that_its_copy_inherits() {
    let mut source = login();
    source["type"] = "kubernetes.io/tls".into();
    let fleet = Fleet::new(delivering("db"));
    fleet.put("db.yaml", &source).refusal().assert_stderr_has("needs `tls.crt` and `tls.key`");
}

#[test]
fn a_copy_keeps_the_order_of_the_sections_that_the_mac_covers() {
    let fleet = Fleet::new(delivering("db"));
    let source = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  a: x\ndata:\n  b: eQ==\n";
    fleet
        .repo
        .write("db.yaml", keys::encrypt(source, &[&fleet.hub_key.recipient], Mac::OnlyEncrypted));
    fleet.render();
    assert_eq!(fleet.open("bootstrap/edge/secrets/default_db.yaml", &fleet.hub_key)["a"], "x");
}

#[test]
fn a_cluster_key_in_clear_must_match_its_recipient() {
    let (key, other) = (AgeKey::generate(), AgeKey::generate());
    let fleet =
        Fleet::new(json!({"cluster": {"key": {"seal": "key", "recipient": other.recipient}}}));
    fleet.put("key.yaml", &secret("default", "key", json!({"age.agekey": key.identity})));
    fleet.refusal().assert_stderr_has("spec.cluster.key.recipient: this is not the public half");
    fleet.set(json!({"cluster": {"key": {"recipient": key.recipient}}})).render();
    fleet.assert_settled();
}

#[test]
fn two_configs_with_their_own_hubs_settle_on_a_shared_source() {
    let (fleet, other_hub) = (Fleet::new(delivering("db")), AgeKey::generate());
    let mut second = fleet.repo.document(CONFIG);
    second["metadata"]["name"] = "core".into();
    second["spec"]["hub"]["recipients"] = json!([other_hub.recipient]);
    let mutators =
        [CONFIG, "core.yaml"].map(|file| json!({"exec": "bootstrap-cluster", "configPath": file}));
    let kptfile = json!({"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "metadata": {"name": "fleet"}, "pipeline": {"mutators": mutators}});
    fleet.put("core.yaml", &second).put("Kptfile", &kptfile).put("db.yaml", &login());
    fleet.repo.kpt_render(".").succeeds();
    let rendered = fleet.repo.snapshot();
    fleet.repo.kpt_render(".").succeeds();
    assert_eq!(fleet.repo.snapshot().changed_since(&rendered), [""; 0]);
    assert!(fleet.opens("bootstrap/edge/secrets/default_db.yaml", &fleet.hub_key));
    assert!(fleet.opens("bootstrap/core/secrets/default_db.yaml", &other_hub));
}
