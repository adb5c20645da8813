//! `cluster.key` and `cluster.keyGeneration`: no change to the config loses a key.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::KEY_FILE;
use crate::support::keys::AgeKey;
use crate::support::objects::{password, secret};
use crate::support::yaml::{self, text};

const UNUSED_KEY: &str = "keys/edge.yaml";
const RULES: &str = "profiles/edge/.sops.yaml";

fn key(mode: Value) -> Value {
    json!({"cluster": {"key": mode}})
}

fn generation(number: u32) -> Value {
    json!({"cluster": {"keyGeneration": number}})
}

fn identities(fleet: &Fleet, file: &str) -> Vec<String> {
    fleet.cluster_keys(file).into_iter().map(|key| key.identity).collect()
}

#[track_caller]
fn assert_users_seal_to(fleet: &Fleet, key: &AgeKey) {
    let expected = format!("{},{}", key.recipient, fleet.hub_key.recipient);
    assert_eq!(fleet.document(RULES)["creation_rules"][0]["age"], expected);
}

#[test]
fn a_cluster_without_a_key_needs_no_recipients_and_decrypts_nothing() {
    let fleet = Fleet::at_root(json!({"hub": null, "cluster": {"key": "none"}})).rendered();
    assert_eq!(fleet.snapshot().files_containing("sops"), [""; 0]);
    assert!(!fleet.exists(RULES));
}

#[test]
fn a_key_may_be_copied_from_the_hub() {
    let own = AgeKey::generate();
    let fleet =
        Fleet::at_root(key(json!({"copy": "edge-age", "recipient": own.recipient}))).rendered();
    let copies = fleet.objects("bootstrap/edge/copy-edge-age");
    let template = &yaml::find(&copies, "Secret", "fleet-age")["stringData"]["age.agekey"];
    assert!(text(template).contains("${agekey"), "{template}");
    assert_users_seal_to(&fleet, &own);
}

#[test]
fn a_key_may_come_from_a_secret_whose_entry_flux_would_load() {
    let own = AgeKey::generate();
    let fleet = Fleet::at_root(key(json!({"seal": "own", "recipient": own.recipient})));
    let input = |entry: &str| secret("default", "own", json!({entry: own.identity}));
    fleet.put("own.yaml", &input("key.txt")).refusal().assert_stderr_has(".agekey");

    fleet.put("own.yaml", &input("own.agekey")).render();
    assert_eq!(identities(&fleet, KEY_FILE), [own.identity.as_str()]);
    assert_eq!(fleet.snapshot().files_containing(&own.identity), [""; 0]);
    assert_users_seal_to(&fleet, &own);
}

#[test]
fn an_unused_generated_key_moves_to_the_keys_folder_and_back() {
    let own = AgeKey::generate();
    let fleet = Fleet::at_root(json!({})).rendered();
    let generated = identities(&fleet, KEY_FILE);
    let file = fleet.read(KEY_FILE);
    let modes = [
        json!("none"),
        json!({"copy": "edge-age", "recipient": own.recipient}),
        json!({"seal": "own", "recipient": own.recipient}),
    ];
    for mode in modes {
        if mode["seal"].is_string() {
            fleet.put("own.yaml", &secret("default", "own", json!({"age.agekey": own.identity})));
        }
        fleet.set(key(mode)).render().assert_says(UNUSED_KEY);
        assert_eq!(identities(&fleet, UNUSED_KEY), generated);
        assert_eq!(fleet.changes(), [""; 0]);
        assert!(!fleet.read("kustomization.yaml").contains("keys/"));

        fleet.set(key(Value::Null)).render();
        assert_eq!(fleet.document(KEY_FILE)["stringData"], yaml::document(&file)["stringData"]);
        assert!(!fleet.exists(UNUSED_KEY));
    }
}

#[test]
fn an_unused_key_is_resealed_to_new_recipients_and_may_be_deleted() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let new = AgeKey::generate();
    let values = fleet.values(KEY_FILE, &fleet.hub_key);
    fleet.set(key(json!("none"))).render();
    fleet.set(json!({"hub": {"recipients": [new.recipient]}})).render_with(&fleet.hub_key);
    assert_eq!(fleet.values(UNUSED_KEY, &new)["age.agekey"], values["age.agekey"]);

    fleet.remove(UNUSED_KEY);
    fleet.assert_up_to_date();
}

#[test]
fn a_missing_key_file_stops_the_run_instead_of_being_replaced() {
    let fleet = Fleet::at_root(json!({})).rendered();
    fleet.remove(KEY_FILE);
    fleet.refusal().assert_stderr_has("restore the file from Git");
}

#[test]
fn generations_keep_their_order_past_ten_and_never_go_back() {
    let fleet = Fleet::at_root(generation(10)).rendered();
    let ten = identities(&fleet, KEY_FILE);
    fleet.set(generation(11)).render_with(&fleet.hub_key);
    let keys = fleet.cluster_keys(KEY_FILE);
    assert!(keys.iter().map(|key| &key.identity).take(10).eq(&ten));
    assert_users_seal_to(&fleet, &keys[10]);

    fleet.set(generation(2)).refusal().assert_stderr_has("set it to 11 or more");
}

#[test]
fn a_misnamed_entry_of_a_later_generation_is_named() {
    let fleet = Fleet::at_root(generation(2)).rendered();
    fleet
        .replace(KEY_FILE, "age2.agekey", "age-2.agekey")
        .refusal()
        .assert_stderr_has("rename its entry to `age2.agekey`");
}

mod with_tools {
    use super::*;

    #[test]
    fn a_new_generation_keeps_the_old_keys_and_is_used_for_new_secrets() {
        let fleet = Fleet::at_root(json!({})).rendered();
        let first = identities(&fleet, KEY_FILE);
        let token = |name| secret("default", name, json!({"token": password()}));
        let old = "profiles/edge/apps/old.yaml";
        let new = "profiles/edge/apps/new.yaml";
        fleet.put_sealed(old, "edge", &token("old"));

        let before = fleet.set(generation(2)).snapshot();
        fleet.render_with(&fleet.hub_key);
        assert_eq!(fleet.read(old).as_bytes(), before.0[old]);
        assert_eq!(fleet.render().codes(), ["old-key"]);
        fleet.put_sealed(new, "edge", &token("new"));

        let keys = fleet.cluster_keys(KEY_FILE);
        assert_eq!((keys.len(), &keys[0].identity), (2, &first[0]));
        assert!(fleet.can_open(old, &keys[0]));
        assert!(fleet.can_open(new, &keys[1]) && !fleet.can_open(new, &keys[0]));

        fleet.rekey().succeeds();
        assert!(fleet.can_open(old, &keys[1]) && !fleet.can_open(old, &keys[0]));
        fleet.assert_up_to_date();
    }

    #[test]
    fn without_the_hub_key_a_new_generation_stops_and_can_be_added_as_the_error_says() {
        let fleet = Fleet::at_root(json!({})).rendered();
        let first = identities(&fleet, KEY_FILE);
        let output = fleet.set(generation(2)).refusal();
        output
            .assert_stderr_has("spec.cluster.keyGeneration")
            .assert_stderr_has("SOPS_AGE_KEY_FILE");
        assert_eq!(fleet.run_sops_commands(&output, &fleet.hub_key), 1);

        fleet.render();
        let keys = fleet.cluster_keys(KEY_FILE);
        assert_eq!((keys.len(), &keys[0].identity), (2, &first[0]));
        assert_users_seal_to(&fleet, &keys[1]);
        fleet.assert_up_to_date();
    }
}
