//! `cluster.key` and `cluster.keyGeneration`: no change to the config loses a key.

use serde_json::{Value, json};

use crate::fleet::{Fleet, KEY_FILE, password, secret, sops_commands};
use crate::support::keys::AgeKey;
use crate::support::yaml::{self, text};

const PARKED: &str = "keys/edge.yaml";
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
    assert_eq!(fleet.repo.document(RULES)["creation_rules"][0]["age"], expected);
}

#[test]
fn a_cluster_without_a_key_needs_no_recipients_and_decrypts_nothing() {
    let fleet = Fleet::rendered(json!({"hub": null, "cluster": {"key": "none"}}));
    assert_eq!(fleet.repo.snapshot().files_containing("sops"), [""; 0]);
    assert!(!fleet.repo.exists(RULES));
}

#[test]
fn a_key_may_be_copied_from_the_hub() {
    let own = AgeKey::generate();
    let fleet = Fleet::rendered(key(json!({"copy": "edge-age", "recipient": own.recipient})));
    let copies = fleet.objects("bootstrap/edge/copy-edge-age");
    let template = &yaml::find(&copies, "Secret", "fleet-age")["stringData"]["age.agekey"];
    assert!(text(template).contains("${agekey"), "{template}");
    assert_users_seal_to(&fleet, &own);
}

#[test]
fn a_key_may_come_from_a_secret_whose_entry_flux_would_load() {
    let own = AgeKey::generate();
    let fleet = Fleet::new(key(json!({"seal": "own", "recipient": own.recipient})));
    let source = |entry: &str| secret("default", "own", json!({entry: own.identity}));
    fleet.put("own.yaml", &source("key.txt")).refusal().assert_stderr_has(".agekey");

    fleet.put("own.yaml", &source("own.agekey")).render();
    assert_eq!(identities(&fleet, KEY_FILE), [own.identity.as_str()]);
    assert_eq!(fleet.repo.snapshot().files_containing(&own.identity), [""; 0]);
    assert_users_seal_to(&fleet, &own);
}

#[test]
fn an_unused_generated_key_is_parked_and_comes_back() {
    let own = AgeKey::generate();
    let fleet = Fleet::rendered(json!({}));
    fleet.put("own.yaml", &secret("default", "own", json!({"age.agekey": own.identity})));
    let (generated, file) = (identities(&fleet, KEY_FILE), fleet.repo.read(KEY_FILE));
    let modes = [
        json!("none"),
        json!({"copy": "edge-age", "recipient": own.recipient}),
        json!({"seal": "own", "recipient": own.recipient}),
    ];
    for mode in modes {
        fleet.set(key(mode)).render().assert_stderr_has(PARKED);
        assert_eq!(identities(&fleet, PARKED), generated);
        assert_eq!(fleet.changes(), [""; 0]);
        assert!(!fleet.repo.read("kustomization.yaml").contains("keys/"));

        fleet.set(key(Value::Null)).render();
        assert_eq!(fleet.repo.read(KEY_FILE), file);
        assert!(!fleet.repo.exists(PARKED));
    }
}

#[test]
fn a_parked_key_follows_the_recipients_and_may_be_deleted() {
    let (fleet, new) = (Fleet::rendered(json!({})), AgeKey::generate());
    let values = fleet.open(KEY_FILE, &fleet.hub_key);
    fleet.set(key(json!("none"))).render();
    fleet.set(json!({"hub": {"recipients": [new.recipient]}})).render_with(&fleet.hub_key);
    assert_eq!(fleet.open(PARKED, &new), values);

    fleet.repo.remove(PARKED);
    fleet.assert_settled();
}

#[test]
fn a_missing_key_file_stops_the_run_instead_of_getting_a_successor() {
    let fleet = Fleet::rendered(json!({}));
    fleet.repo.remove(KEY_FILE);
    fleet.refusal().assert_stderr_has("restore the file from Git");
}

#[test]
fn a_new_generation_joins_the_old_keys_and_takes_the_new_secrets() {
    let fleet = Fleet::rendered(json!({}));
    let first = identities(&fleet, KEY_FILE);
    let token = |name| secret("default", name, json!({"token": password()}));
    let (old, new) = ("profiles/edge/apps/old.yaml", "profiles/edge/apps/new.yaml");
    fleet.put_sealed(old, "edge", &token("old"));

    let before = fleet.set(generation(2)).repo.snapshot();
    fleet.render_with(&fleet.hub_key);
    assert_eq!(fleet.repo.snapshot().changed_since(&before), [KEY_FILE, RULES]);
    fleet.put_sealed(new, "edge", &token("new"));

    let keys = fleet.cluster_keys(KEY_FILE);
    assert_eq!((keys.len(), &keys[0].identity), (2, &first[0]));
    assert!(fleet.opens(old, &keys[0]));
    assert!(fleet.opens(new, &keys[1]) && !fleet.opens(new, &keys[0]));
    fleet.assert_settled();
}

#[test]
fn generations_keep_their_order_past_ten_and_never_go_back() {
    let fleet = Fleet::rendered(generation(10));
    let ten = identities(&fleet, KEY_FILE);
    fleet.set(generation(11)).render_with(&fleet.hub_key);
    let keys = fleet.cluster_keys(KEY_FILE);
    assert!(keys.iter().map(|key| &key.identity).take(10).eq(&ten));
    assert_users_seal_to(&fleet, &keys[10]);

    fleet.set(generation(2)).refusal().assert_stderr_has("set it to 11 or more");
}

#[test]
fn without_the_hub_key_a_new_generation_stops_and_can_be_added_as_the_error_says() {
    let (fleet, second) = (Fleet::rendered(json!({})), AgeKey::generate());
    let first = identities(&fleet, KEY_FILE);
    let output = fleet.set(generation(2)).refusal();
    output.assert_stderr_has("spec.cluster.keyGeneration").assert_stderr_has("SOPS_AGE_KEY_FILE");

    let named =
        |start: &str| output.stderr.split('`').find(|text| text.starts_with(start)).unwrap();
    let entry = named("stringData.").strip_prefix("stringData.").unwrap();
    let additions = format!(
        r#".stringData["{entry}"] = "{}" | .metadata.annotations["{}"] = "{}""#,
        second.identity,
        named("bootstrap.fn.kpt.dev/"),
        second.recipient
    );
    let editor = format!("yq -i '{additions}'");
    fleet.shell(&fleet.hub_key, sops_commands(&output)[0]).env("EDITOR", editor).succeeds();

    fleet.render();
    assert_eq!(identities(&fleet, KEY_FILE), [first[0].as_str(), &second.identity]);
    assert_users_seal_to(&fleet, &second);
    fleet.assert_settled();
}

#[test]
fn only_a_generated_key_has_generations() {
    let fleet = Fleet::new(generation(2));
    fleet.set(key(json!("none"))).refusal().assert_stderr_has("spec.cluster.keyGeneration");
}
