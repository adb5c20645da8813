//! Each host and command checks what it can see.

use serde_json::json;

use super::{VALUE, clear_secret};
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;

fn generator() -> Fleet {
    Fleet::generator(json!({"secrets": [{"name": "db", "namespace": "a", "from": {"seal": "db"}}]}))
}

#[test]
fn seal_refuses_what_git_would_commit_beside_the_config() {
    let fleet = generator().in_checkout();
    fleet.write("db.yaml", clear_secret()).write("hub.agekey", AgeKey::generate().identity);
    let output = fleet.refusal_of(fleet.seal_config(&["db.yaml"]));
    assert_eq!(output.codes(), ["clear-secret"; 2]);
    output.assert_stderr_has("db.yaml").assert_stderr_has("hub.agekey");

    fleet.write(".gitignore", "db.yaml\n").set(json!({"allow": {"clear-secret": ["hub.agekey"]}}));
    assert_eq!(fleet.seal_config(&["db.yaml"]).succeeds().stderr, "");
}

#[test]
fn seal_takes_any_file_outside_a_checkout() {
    let fleet = generator();
    fleet.write("db.yaml", clear_secret());
    assert_eq!(fleet.seal_config(&["db.yaml"]).succeeds().stderr, "");
}

mod with_tools {
    use super::*;
    use crate::support::fleet::{Host, URL};
    use crate::support::objects::kptfile;

    #[test]
    fn kpt_refuses_a_secret_among_its_items() {
        let fleet = Fleet::new(json!({"hub": {"resources": []}}));
        let output = fleet.write("fleet/old/db.yaml", clear_secret()).refusal_under(Host::Kpt);
        output.assert_stderr_has("old/db.yaml: Secret shop/db is in clear");
        assert!(!output.stderr.contains(VALUE));
        fleet.set(json!({"allow": {"clear-secret": ["old/db.yaml"]}})).under(Host::Kpt).succeeds();
    }

    #[test]
    fn a_function_leaves_a_secret_source_to_the_later_one_that_seals_it() {
        let fleet = Fleet::new(json!({"hub": {"resources": []}}));
        let mut full = fleet.document("fleet/bootstrap.yaml");
        full["metadata"]["name"] = "edge-02".into();
        full["spec"]["secrets"] = json!([{"name": "db", "namespace": "a", "from": {"seal": "db"}}]);
        let short = json!({
            "cluster": "edge-03",
            "hub.recipients": fleet.hub_key.recipient,
            "fleet.url": URL,
            "fleet.path": "fleet",
            "fleet.auth.seal": "git",
        });
        let mut package = kptfile("fleet");
        package["pipeline"]["mutators"] = json!([
            {"exec": "bootstrap-cluster", "configPath": "bootstrap.yaml"},
            {"exec": "bootstrap-cluster", "configPath": "second.yaml"},
            {"exec": "bootstrap-cluster", "configMap": short},
        ]);
        fleet.put("fleet/Kptfile", &package).put("fleet/second.yaml", &full);
        fleet.write("fleet/db.yaml", clear_secret());
        fleet.put_secret("git", json!({"username": "a", "password": VALUE}));
        fleet.assert_not_leaked(VALUE, &fleet.under(Host::Kpt).succeeds());
    }

    #[test]
    fn a_transformer_names_the_object_since_it_sees_no_file() {
        let fleet = Fleet::generator(json!({"cluster": {"key": "none"}}));
        let kustomization = "resources: [db.yaml]\ntransformers: [bootstrap.yaml]\n";
        fleet.write("kustomization.yaml", kustomization).write("db.yaml", clear_secret());
        let output = fleet.kustomize_build(".").fails();
        output.assert_stderr_has(r#"allow: {clear-secret: ["Secret shop/db"]}"#);
        assert!(!output.stderr.contains(VALUE));
        fleet.set(json!({"allow": {"clear-secret": ["Secret shop/db"]}})).built();
    }
}
