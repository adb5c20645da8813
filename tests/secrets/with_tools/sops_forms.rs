//! Each form of file that sops writes either works or is named.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{secret, to_yaml};

const SOURCE: &str = "fleet/db.yaml";
const COPY: &str = "fleet/bootstrap/edge-01/secrets/shop_db.yaml";
const ALL_VALUES: &str = "^(data|stringData)$";

fn values() -> Value {
    json!({"password": "hunter2", "username": "shop"})
}

/// A package whose secret source sops has encrypted, with the rule for the hub's public key.
fn sealed_with(rule: impl Fn(&str) -> Value, more_documents: &str) -> Fleet {
    let fleet = Fleet::new("secrets: [{name: db, namespace: shop, from: {seal: db}}]");
    let mut rule = rule(&fleet.hub_key.recipient);
    rule["mac_only_encrypted"] = true.into();
    fleet.put("rules.yaml", &json!({"creation_rules": [rule]}));
    fleet.write(SOURCE, to_yaml(&secret("", "db", values())) + more_documents);
    fleet.tool("sops").args(["--config", "rules.yaml", "encrypt", "-i", SOURCE]).succeeds();
    fleet
}

#[test]
fn a_colleagues_key_is_left_alone_also_when_the_hubs_key_is_rotated() {
    let colleague = AgeKey::generate();
    let new = AgeKey::generate();
    let fleet = sealed_with(
        |hub| json!({"encrypted_regex": ALL_VALUES, "age": format!("{hub},{}", colleague.recipient)}),
        "",
    );
    assert_eq!(fleet.render().stderr, "");
    fleet.set(json!({"hub": {"recipients": [new.recipient]}}));
    fleet.refusal_of(fleet.command_with_key()).only_error().assert_remedy_has("rekey");
    fleet.rekey().succeeds();
    assert_eq!(
        [&colleague, &new, &fleet.hub_key].map(|key| fleet.can_open(COPY, key)),
        [true, true, false]
    );
}

#[test]
fn a_partly_encrypted_source_is_delivered_and_sops_opens_the_copy() {
    for (name, rule) in [
        ("encrypted_regex", "^password$"),
        ("encrypted_suffix", "word"),
        ("unencrypted_regex", "^(apiVersion|kind|metadata|username)$"),
    ] {
        let fleet = sealed_with(|hub| json!({name: rule, "age": hub}), "");
        assert_eq!(fleet.render().stderr, "", "{name}");
        assert_eq!(fleet.open(COPY)["stringData"], values());
    }
    let fleet = sealed_with(|hub| json!({"encrypted_regex": "^username$", "age": hub}), "");
    let error = fleet.refusal().only_error();
    assert_eq!([&error.code, &error.file], ["clear-secret", "db.yaml"]);
    assert!(error.message.contains("`password` is in clear"), "{error:?}");
}

#[test]
fn key_groups_work_if_the_hub_has_a_key_in_enough_of_them() {
    let [second, third] = [AgeKey::generate(), AgeKey::generate()];
    let groups =
        |hub: &str| [hub, &second.recipient, &third.recipient].map(|key| json!({"age": [key]}));
    let fleet = sealed_with(
        |hub| json!({"encrypted_regex": ALL_VALUES, "shamir_threshold": 2, "key_groups": groups(hub)}),
        "",
    );
    fleet.refusal().assert_stderr_has("db.yaml").assert_stderr_has("each of 2 key groups");

    fleet.set(json!({"hub": {"recipients": [fleet.hub_key.recipient, second.recipient]}}));
    assert_eq!(fleet.render_with(&fleet.hub_key).stderr, "");
    let both =
        AgeKey { identity: format!("{}\n{}", fleet.hub_key.identity, second.identity), ..second };
    assert_eq!(fleet.values(COPY, &both), values());
}

#[test]
fn a_source_among_several_documents_is_delivered() {
    let other = format!("---\n{}", to_yaml(&secret("", "other", json!({"a": "b"}))));
    let fleet = sealed_with(|hub| json!({"encrypted_regex": ALL_VALUES, "age": hub}), &other);
    assert_eq!(fleet.set("hub: {resources: []}").render().stderr, "");
    let opened = fleet.hub_key.sops().args(["decrypt", "--ignore-mac"]).arg(fleet.path(COPY));
    assert!(opened.succeeds().stdout.contains("hunter2"));
}

#[test]
fn a_wholly_encrypted_source_is_named_and_the_remedy_works() {
    let fleet = sealed_with(|hub| json!({"age": hub}), "");
    fleet.assert_refused(&[("from.seal", "in db.yaml even the kind")]);
    fleet.bash(&fleet.hub_key, "sops decrypt -i db.yaml").succeeds();
    assert_eq!(fleet.after_render().open(COPY)["stringData"], values());
}

#[test]
fn an_encrypted_type_has_to_be_repeated_in_the_config_unless_it_is_the_default() {
    let with_type = |kind: &str| {
        let rule =
            |hub: &str| json!({"unencrypted_regex": "^(apiVersion|kind|metadata)$", "age": hub});
        sealed_with(rule, &format!("type: {kind}\n"))
    };
    assert_eq!(with_type("Opaque").render().stderr, "");

    let fleet = with_type("kubernetes.io/basic-auth");
    fleet.assert_refused(&[("from.seal", "set `type`")]);
    fleet.set(
        "secrets: [{name: db, namespace: shop, type: kubernetes.io/basic-auth, from: {seal: db}}]",
    );
    assert_eq!(fleet.after_render().document(COPY)["type"], "kubernetes.io/basic-auth");
}

#[test]
fn a_kms_entry_is_copied_and_never_dropped() {
    let fleet = Fleet::new("secrets: [{name: db, namespace: shop, from: {seal: db}}]");
    fleet.put_secret("db", values()).render();
    fleet.replace(
        SOURCE,
        "sops:\n",
        "sops:\n  gcp_kms:\n  - {resource_id: a, created_at: '2026-01-01T00:00:00Z', enc: AAAA}\n",
    );
    assert!(fleet.after_render().read(COPY).contains("gcp_kms"));
    fleet.set(json!({"hub": {"recipients": [AgeKey::generate().recipient]}}));
    fleet
        .refusal_of(fleet.command_with_key())
        .assert_stderr_has("db.yaml has to be sealed again, but it also has a `gcp_kms` key");
}
