//! `bootstrap-cluster seal`.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, KEY_FILE, sealed_auth, text};
use crate::support::keys::AgeKey;
use crate::support::objects::{PASSWORD, config_map, login, secret, to_yaml};

const CONFIG: &str = "bootstrap.yaml";

fn with_login() -> Fleet {
    let fleet = Fleet::generator(sealed_auth());
    fleet.put("git.yaml", &login());
    fleet
}

fn spec(fleet: &Fleet) -> Value {
    fleet.document(CONFIG)["spec"].take()
}

fn open(secret: &Value, key: &AgeKey) -> Value {
    key.decrypt(&secret.to_string())["stringData"].take()
}

#[test]
fn it_adds_the_key_and_the_secret_and_then_changes_nothing() {
    let fleet = with_login();
    let output = fleet.seal_config(&["git.yaml"]).succeeds();
    assert_eq!(
        output.stdout,
        "added git in spec.sealed\nadded edge in spec.generated\nUpdated bootstrap.yaml.\n"
    );
    assert_eq!(open(&spec(&fleet)["sealed"][0], &fleet.hub_key)["password"], PASSWORD);
    assert!(open(&spec(&fleet)["generated"]["edge"][0], &fleet.hub_key)["age.agekey"].is_string());
    assert_eq!(fleet.document("git.yaml"), login());

    for files in [&["git.yaml"][..], &[]] {
        assert_eq!(fleet.changes_by(fleet.seal_config(files)), [""; 0]);
    }
    fleet.remove("git.yaml").assert_not_leaked(PASSWORD, &output);
}

#[test]
fn comments_layout_and_other_documents_stay() {
    let config = format!(
        "# First\n{}  # Last in spec\n",
        text::with_generated_key().replace("spec:\n", "spec:   # odd   spacing\n\n")
    );
    let other = format!("---\n{}", to_yaml(&config_map("", "other")));
    for newline in ["\n", "\r\n"] {
        let before = (config.clone() + &other).replace('\n', newline);
        let fleet = Fleet::from_text(&before);
        fleet.seal_config(&[]).succeeds();
        let after = fleet.read("fleet/bootstrap.yaml");
        let start = after.find("  generated:").unwrap();
        let end = after.find("  # Last").unwrap();
        assert_eq!([&after[..start], &after[end..]].concat(), before);
        assert_eq!(after.matches('\n').count(), after.matches(newline).count());
    }
}

#[test]
fn a_later_cluster_gets_its_own_key_and_none_is_removed() {
    let fleet = Fleet::generator("clusters: [a, b]");
    fleet.seal_config(&[]).succeeds();
    let first = spec(&fleet)["generated"].take();

    fleet
        .set("clusters: [a, c]")
        .seal_config(&[])
        .succeeds()
        .assert_stderr_has("no cluster uses b");
    let second = spec(&fleet)["generated"].take();
    assert_eq!([&second["a"], &second["b"]], [&first["a"], &first["b"]]);
    assert_ne!(open(&second["c"][0], &fleet.hub_key), open(&second["a"][0], &fleet.hub_key));

    fleet.set("clusters: [a, {name: b, state: absent}, c]").seal_config(&[]).succeeds();
    assert_eq!(spec(&fleet)["generated"], second);
}

#[test]
fn a_changed_secret_is_sealed_again_and_one_that_is_only_saved_again_is_not() {
    let fleet = with_login();
    fleet.seal_config(&["git.yaml"]).succeeds();
    let key = spec(&fleet)["generated"].take();
    fleet.write("git.yaml", format!("# Saved again\n{}", to_yaml(&login())));
    let with_key = || fleet.seal_config(&["git.yaml"]).env("SOPS_AGE_KEY", &fleet.hub_key.identity);
    assert_eq!(fleet.changes_by(with_key()), [""; 0]);

    fleet.put("git.yaml", &secret("", "git", json!({"username": "git", "password": "new"})));
    fleet.seal_config(&["git.yaml"]).succeeds();
    assert_eq!(open(&spec(&fleet)["sealed"][0], &fleet.hub_key)["password"], "new");
    assert_eq!(spec(&fleet)["generated"], key);
}

#[test]
fn rotation_needs_the_hubs_key_and_keeps_every_value() {
    let fleet = with_login();
    let new = AgeKey::generate();
    fleet.seal_config(&["git.yaml"]).succeeds();
    let first = open(&spec(&fleet)["generated"]["edge"][0], &fleet.hub_key);

    fleet.set(json!({"cluster": {"keyGeneration": 2}, "hub": {"recipients": [new.recipient]}}));
    for error in fleet.refusal_of(fleet.seal_config(&[])).errors() {
        error.assert_remedy_has("SOPS_AGE_KEY_FILE");
    }
    fleet.seal_config(&[]).env("SOPS_AGE_KEY", &fleet.hub_key.identity).succeeds();
    let keys = open(&spec(&fleet)["generated"]["edge"][0], &new);
    assert!(keys["age.agekey"] == first["age.agekey"] && keys["age2.agekey"].is_string());
    assert_eq!(open(&spec(&fleet)["sealed"][0], &new)["password"], PASSWORD);
    assert!(!fleet.read(CONFIG).contains(&fleet.hub_key.recipient));
}

#[test]
fn seal_and_render_use_one_key_in_either_order() {
    let rendered = Fleet::example("{}").rendered();
    rendered.seal_config(&[]).succeeds();
    let sealed = Fleet::example("{}");
    sealed.seal_config(&[]).succeeds();
    sealed.render();
    for fleet in [&rendered, &sealed] {
        let in_config = &fleet.document("fleet/bootstrap.yaml")["spec"]["generated"]["edge-01"][0];
        assert_eq!(in_config["stringData"], fleet.document(KEY_FILE)["stringData"]);
        fleet.assert_up_to_date();
    }
    rendered
        .write(KEY_FILE, sealed.read(KEY_FILE))
        .assert_refused(&[("generated.edge-01", "one key here and another")]);
}

#[test]
fn a_copied_key_is_refused() {
    let fleet = Fleet::generator("{}");
    fleet.seal_config(&[]).succeeds();
    fleet.write(CONFIG, fleet.read(CONFIG).replace("edge", "other"));
    fleet.refusal_of(fleet.seal_config(&[])).assert_stderr_has("generated for another cluster");
}

#[test]
fn mistakes_change_nothing_and_show_no_value() {
    let fleet = with_login();
    fleet.put("unused.yaml", &secret("", "unused", json!({"password": PASSWORD})));
    fleet
        .write("docs/README.md", "")
        .write("token.txt", "hunter2")
        .write("json.yaml", fleet.document(CONFIG).to_string());
    for (files, words) in [
        (&[CONFIG, "unused.yaml"][..], "does not use the Secret unused"),
        (&[CONFIG, "token.txt"], "must have only Secrets"),
        (&[CONFIG, "git.yaml", "git.yaml"], "given twice"),
        (&["git.yaml", CONFIG], "name the config first"),
        (&["docs"], "is a folder"),
        (&["json.yaml"], "block style"),
    ] {
        let output = fleet.refusal_of(fleet.seal(files));
        assert!(
            !output.assert_stderr_has(words).stderr.contains("hunter2")
                && !output.stderr.contains(PASSWORD)
        );
    }
}

#[test]
fn a_missing_secret_gets_a_warning_and_a_file_that_git_would_take_is_refused() {
    let fleet = with_login();
    fleet.seal_config(&[]).succeeds().assert_stderr_has("not in the config yet");
    fleet.write(".git/config", "").seal_config(&["git.yaml"]).fails_with(".gitignore");
    assert_eq!(
        fleet.write(".gitignore", "git.yaml").seal_config(&["git.yaml"]).succeeds().stderr,
        ""
    );
}
