//! A Secret that could not arrive as it is meant stops the run.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, sealed_auth};
use crate::support::objects::{merge, object, password, secret, to_yaml};

const SOURCE: &str = "db.yaml";
const IN_PROFILE: &str = "profiles/edge/apps/db.yaml";
const LIMIT: usize = 1 << 20;

fn delivering() -> Fleet {
    Fleet::at_root(json!({"secrets": [{"name": "db", "namespace": "a", "from": {"seal": "db"}}]}))
}

fn with_data(value: &str) -> Value {
    let mut secret = object("v1", "Secret", "a", "db");
    secret["data"] = json!({"password": value});
    secret
}

fn of_size(bytes: usize) -> Value {
    secret("a", "db", json!({"a": "b", "c": "d".repeat(bytes - 1)}))
}

#[test]
fn a_secret_source_may_have_one_mebibyte_and_no_more() {
    assert_eq!(delivering().put(SOURCE, &of_size(LIMIT + 1)).refusal().codes(), ["too-large"]);
    delivering().put(SOURCE, &of_size(LIMIT)).after_render().assert_up_to_date();
}

#[test]
fn base64_with_line_breaks_still_passes_once_it_is_sealed() {
    for value in ["b25l\n".to_owned(), format!("{0}\n{0}\nb25l\n", "b25l".repeat(19))] {
        delivering().put(SOURCE, &with_data(&value)).after_render().assert_up_to_date();
    }
}

#[test]
fn an_empty_credential_is_refused() {
    let fleet = Fleet::new(sealed_auth());
    fleet.put_secret("git", json!({"username": "git", "password": "", "note": ""}));
    fleet.assert_refused(&[("fleet.auth.seal", "`password` is empty in the Secret in git.yaml")]);
    fleet
        .put_secret("git", json!({"username": "git", "password": password(), "note": ""}))
        .render();
}

#[test]
fn an_empty_value_is_refused_only_if_the_secrets_type_needs_it() {
    let pull_secret = json!("kubernetes.io/dockerconfigjson");
    for (in_config, in_source, errors) in [
        (&Value::Null, &Value::Null, 0),
        (&pull_secret, &Value::Null, 1),
        (&Value::Null, &pull_secret, 1),
    ] {
        let entry =
            json!({"name": "a", "namespace": "b", "type": in_config, "from": {"seal": "a"}});
        let mut source = secret("", "a", json!({".dockerconfigjson": ""}));
        merge(&mut source, json!({"type": in_source}));
        let fleet = Fleet::new(json!({"secrets": [entry]}));
        let stderr = fleet.put("fleet/a.yaml", &source).command().run().stderr;
        assert_eq!(stderr.matches("is empty").count(), errors, "{stderr}");
    }
}

mod with_tools {
    use super::*;
    use crate::support::keys::AgeKey;

    #[test]
    fn ciphertext_shows_a_value_that_is_not_base64_or_too_large() {
        for (secret, code) in
            [(with_data("example"), "invalid-secret"), (of_size(LIMIT + 1), "too-large")]
        {
            let fleet = delivering();
            fleet.write(SOURCE, fleet.hub_key.encrypt(&to_yaml(&secret)));
            assert_eq!(fleet.refusal().codes(), [code]);

            let fleet = Fleet::at_root(json!({})).rendered();
            assert_eq!(fleet.put_sealed(IN_PROFILE, "edge", &secret).refusal().codes(), [code]);
        }
    }

    #[test]
    fn a_key_shows_what_the_length_cannot() {
        let fleet = delivering();
        fleet.write(SOURCE, fleet.hub_key.encrypt(&to_yaml(&with_data("hunter2!")))).render();
        let output = fleet.refusal_of(fleet.command_with_key());
        assert_eq!(output.codes(), ["invalid-secret"]);
        assert!(!output.stderr.contains("hunter2"));
    }

    #[test]
    fn a_source_must_open_with_a_key_of_each_hub_that_delivers_it() {
        let fleet = delivering();
        let other_hub = AgeKey::generate();
        let second =
            json!({"name": "b", "overrides": {"hub": {"recipients": [other_hub.recipient]}}});
        fleet.set(json!({"clusters": [{"name": "edge"}, second]}));
        fleet.write(SOURCE, fleet.hub_key.encrypt(&to_yaml(&with_data("b25l"))));
        let output = fleet.refusal();
        assert_eq!(output.codes(), ["unreadable-source"]);
        output.assert_stderr_has("bootstrap-cluster rekey");
    }

    #[test]
    fn under_kpt_the_remedy_for_a_source_that_the_hub_cannot_open_is_sops() {
        let fleet = delivering().with_kptfile();
        let colleague = AgeKey::generate();
        fleet.write(SOURCE, colleague.encrypt(&to_yaml(&with_data("b25l"))));
        let output = fleet.refusal_of(fleet.kpt_render("."));
        fleet.bash(&colleague, output.sops_commands()[0]).succeeds();
        fleet.kpt_render(".").succeeds();
        assert!(fleet.can_open("bootstrap/edge/secrets/a_db.yaml", &fleet.hub_key));
    }
}
