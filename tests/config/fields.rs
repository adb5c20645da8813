//! Both forms of the config, and the fields that override each default.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::hosts::expected::comparable;
use crate::support::fleet::URL;
use crate::support::fleet::text::HUB;
use crate::support::keys::AgeKey;
use crate::support::stream::{Response, example, generate, run};
use crate::support::yaml::{self, text};

pub fn short_form(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "function-input"}, "data": data})
}

fn hub_objects(response: &Response) -> Vec<&Value> {
    let is_on_hub = |item: &&Value| {
        text(&item["metadata"]["annotations"]["config.kubernetes.io/path"]).starts_with("hub/")
    };
    let objects: Vec<&Value> = response.items.iter().filter(is_on_hub).collect();
    assert!(!objects.is_empty());
    objects
}

#[test]
fn the_short_form_fills_the_same_fields() {
    let recipients = [HUB.recipient.clone(), AgeKey::generate().recipient];
    let full = generate(json!({
        "cluster": {"namespace": "edge", "labels": {"example.com/tier": "1"}},
        "hub": {"recipients": recipients},
        "fleet": {"branch": "1.10", "auth": {"keys": ["bearerToken"]}},
        "flux": {"version": "v2.7.0"},
    }));
    let data = json!({
        "cluster": "edge-01",
        "cluster.namespace": "edge",
        "cluster.labels.example.com/tier": "1",
        "hub.recipients": recipients.join(","),
        "fleet.url": URL,
        "fleet.path": "fleet",
        "fleet.branch": "1.10",
        "fleet.auth.copy": "fleet-git",
        "fleet.auth.keys": "bearerToken",
        "flux.version": "v2.7.0",
    });
    let short = run(&short_form(data), &[]);
    assert_eq!(comparable(&yaml::stream(&short.items)), comparable(&yaml::stream(&full.items)));
}

#[test]
fn spelling_out_every_default_changes_nothing() {
    let implicit = generate(json!({}));
    let explicit = example(json!({
        "cluster": {
            "name": "edge-01",
            "namespace": "flux-system",
            "kubeconfigSecret": {"name": "edge-01-kubeconfig", "key": "value"},
            "platform": "kubernetes",
            "dependsOn": [],
            "labels": {},
            "key": "generate",
            "state": "present",
        },
        "hub": {
            "sourceRef": {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"},
            "decryptionSecret": "sops-age",
        },
        "fleet": {"branch": "main"},
        "part": "all",
        "flux": {},
    }));
    assert_eq!(run(&explicit, &implicit.items).items, implicit.items);
}

#[test]
fn the_cluster_fields_reach_its_hub_objects() {
    let response = generate(json!({"cluster": {
        "name": "lab",
        "namespace": "edge",
        "kubeconfigSecret": {"name": "admin", "key": "admin.conf"},
        "dependsOn": [{"name": "machines", "namespace": "capi"}],
        "labels": {"tier": "edge"},
        "state": "suspended",
    }}));
    for object in hub_objects(&response) {
        assert!(text(&object["metadata"]["name"]).starts_with("lab-"), "{object}");
        assert_eq!(object["metadata"]["namespace"], "edge");
        assert_eq!(object["metadata"]["labels"], json!({"tier": "edge"}));
        assert_eq!(object["spec"]["suspend"], true);
    }
    let flux = response.spec("Kustomization", "lab-flux");
    assert_eq!(flux["dependsOn"], json!([{"name": "machines", "namespace": "capi"}]));
    assert_eq!(flux["kubeConfig"]["secretRef"], json!({"name": "admin", "key": "admin.conf"}));
    assert_eq!(
        yaml::find(&response.items, "GitRepository", "fleet")["metadata"]["namespace"],
        "flux-system"
    );
}

#[test]
fn the_hub_fields_reach_the_steps() {
    let source = json!({"kind": "OCIRepository", "name": "fleet", "namespace": "sources"});
    let response = generate(json!({"hub": {"sourceRef": source, "decryptionSecret": "hub-key"}}));
    assert_eq!(response.step("sync")["sourceRef"], source);
    assert_eq!(response.step("secrets")["decryption"]["secretRef"]["name"], "hub-key");

    let response = generate(json!({"hub": {"decryptionSecret": "none"}}));
    assert_eq!(response.step("secrets")["decryption"], json!({"provider": "sops"}));
    assert!(!response.summary().contains("agekey"));
}

#[test]
fn the_fleet_follows_a_branch_a_tag_a_range_or_a_commit() {
    let commit = "0123456789abcdef0123456789abcdef01234567";
    for (field, value) in
        [("branch", "a/b"), ("tag", "v1"), ("semver", ">=1.2"), ("commit", commit)]
    {
        let response = generate(json!({"fleet": {field: value}}));
        assert_eq!(response.spec("GitRepository", "fleet")["ref"], json!({field: value}));
    }
}

#[test]
fn the_package_is_the_repositorys_root_unless_a_path_says_otherwise() {
    for (path, prefix) in [(Value::Null, "."), (json!("./a/b/"), "./a/b")] {
        let response = generate(json!({"fleet": {"path": path}}));
        assert_eq!(response.step("sync")["path"], format!("{prefix}/bootstrap/edge-01/sync"));
        assert_eq!(
            response.spec("Kustomization", "fleet")["path"],
            format!("{prefix}/clusters/edge-01")
        );
    }
}

#[test]
fn a_cluster_without_a_key_needs_no_recipients() {
    let response = generate(json!({"cluster": {"key": "none"}, "hub": null}));
    assert_eq!(response.steps(), ["flux", "copy-fleet-git", "sync"]);
    assert!(!response.output.stdout.contains("sops"));
}

#[test]
fn a_copied_key_is_named_in_the_sops_config() {
    let recipient = AgeKey::generate().recipient;
    let response =
        generate(json!({"cluster": {"key": {"copy": "edge-key", "recipient": recipient}}}));
    assert!(response.steps().contains(&"copy-edge-key") && !response.steps().contains(&"secrets"));
    let rules = &yaml::find(&response.items, "SopsConfig", "edge-01")["creation_rules"];
    assert_eq!(rules[0]["age"], format!("{recipient},{}", HUB.recipient));
}

#[test]
fn long_names_are_truncated_to_63_characters_and_stay_distinct() {
    let names = |last: char| -> Vec<String> {
        let response = generate(json!({"cluster": {"name": format!("{}{last}", "a".repeat(62))}}));
        let steps =
            hub_objects(&response).into_iter().filter(|object| object["kind"] == "Kustomization");
        steps.map(|object| text(&object["metadata"]["name"]).to_owned()).collect()
    };
    assert_eq!(names('x'), names('x'));
    let all: BTreeSet<String> = names('x').into_iter().chain(names('y')).collect();
    assert_eq!(all.len(), 8);
    assert!(all.iter().all(|name| name.len() <= 63), "{all:?}");
}
