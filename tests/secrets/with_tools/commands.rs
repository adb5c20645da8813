//! `secret set`, `secret edit` and `secret seal`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::{AUTH_FILE, Fleet, carried_by, sealed_auth};
use crate::support::keys::{self, AgeKey, Mac};
use crate::support::objects::{annotated, password, secret};
use crate::support::tools::BINARY;

const SOURCE: &str = "fleet/secrets/git.yaml";
const DB: &str = "fleet/profiles/edge-01/apps/db.yaml";

/// Without any key.
fn run(fleet: &Fleet, line: &str) -> Cmd {
    fleet.tool(BINARY).arg("secret").args(line.split(' '))
}

fn with_key(fleet: &Fleet, line: &str) -> Cmd {
    run(fleet, line).env("SOPS_AGE_KEY", &fleet.hub_key.identity)
}

fn with_login(token: &str) -> Fleet {
    let fleet = Fleet::new(sealed_auth());
    let output =
        run(&fleet, "set git username password").stdin(format!("git\r\n{token}\r\n")).succeeds();
    fleet.assert_not_leaked(token, &output);
    fleet
}

fn values(fleet: &Fleet, file: &str) -> Value {
    fleet.values(file, &fleet.hub_key)
}

#[test]
fn a_new_source_needs_no_key_and_the_same_value_changes_nothing() {
    let token = password();
    let fleet = with_login(&token);
    assert_eq!(values(&fleet, AUTH_FILE), json!({"username": "git", "password": token}));
    fleet.assert_up_to_date();
    assert_eq!(fleet.changes_by(with_key(&fleet, "set git password").stdin(&token)), [""; 0]);
}

#[test]
fn only_keeping_another_value_needs_the_key() {
    let fleet = with_login(&password());
    assert_eq!(
        fleet.refusal_of(run(&fleet, "set git password").stdin("new")).codes(),
        ["needs-private-key"]
    );
    with_key(&fleet, "set git password").stdin("new").succeeds();
    assert_eq!(values(&fleet, AUTH_FILE), json!({"username": "git", "password": "new"}));
    run(&fleet, "set git username password").stdin("me\nnewer").succeeds();
    assert_eq!(values(&fleet, AUTH_FILE), json!({"username": "me", "password": "newer"}));
}

#[test]
fn a_line_loses_what_an_editor_adds_and_anything_else_stays_byte_for_byte() {
    let fleet = Fleet::new("{}").rendered();
    let utf16: Vec<u8> = "\u{feff}0123\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fleet
        .write("a", "\u{feff}0123\r\n")
        .write("b", utf16)
        .write("c", " one\r\ntwo\n\n")
        .write("d", [0xff, 0xfe, 0x80, 0x90, b'\n', 0]);
    run(&fleet, "set any a=@a b=@b c=@c d=@d").succeeds().assert_says("No config names it yet");
    let opened = fleet.open("fleet/secrets/any.yaml");
    assert_eq!(opened["stringData"], json!({"a": "0123", "b": "0123", "c": " one\r\ntwo\n\n"}));
    assert_eq!(opened["data"], json!({"d": "//6AkAoA"}));
    fleet.assert_up_to_date();
}

#[test]
fn a_mistake_changes_nothing_and_repeats_no_value() {
    let fleet = Fleet::new(sealed_auth());
    let token = password();
    for (line, input, words) in [
        (format!("set git password={token}"), "", "shell's history"),
        ("set git username password".to_owned(), token.as_str(), "1 line for 2 keys"),
        ("set git password".to_owned(), "\n", "is empty"),
        ("set git token".to_owned(), token.as_str(), "`username` and `password`"),
        ("set Git password".to_owned(), token.as_str(), "the Secret's name"),
    ] {
        let output = fleet.refusal_of(run(&fleet, &line).stdin(input));
        fleet.assert_not_leaked(&token, output.assert_stderr_has(words));
    }
}

#[test]
fn two_missing_sources_can_be_set_one_after_the_other() {
    let fleet = Fleet::new(
        "groups: {all: {matchLabels: {}, kubeconfigSecret: {from: {seal: '{cluster}'}}}}",
    );
    fleet.set("clusters: [a, b]");
    let kubeconfig = |user: Value| {
        json!({"current-context": "c", "clusters": [{"cluster": {"server": "https://example.com"}}], "users": user}).to_string()
    };
    for (users, words) in [
        (json!([{"user": {"exec": {"command": "login"}}}]), "plugin"),
        (json!([{"user": {"client-key": "/key"}}]), "--flatten"),
        (json!([{}, {}]), "several clusters or users"),
    ] {
        fleet
            .refusal_of(run(&fleet, "set a value").stdin(kubeconfig(users)))
            .assert_stderr_has(words);
    }
    let good = kubeconfig(json!([{"user": {"token": password()}}]));
    run(&fleet, "set a value").stdin(&good).succeeds().assert_says("until you have set b too");
    fleet
        .refusal_of(run(&fleet, "set b value").stdin(&good))
        .assert_stderr_has("the same server as a");
    fleet
        .refusal_of(with_key(&fleet, "set a kubeconfig").stdin(&good))
        .assert_stderr_has("has one key");
    run(&fleet, "set b value").stdin(good.replace("example.com", "b.example.com")).succeeds();
    assert_eq!(
        values(&fleet, "fleet/bootstrap/a/kubeconfig/a-kubeconfig.yaml"),
        json!({"value": good})
    );
    assert_eq!(
        fleet.step_object("a", "flux")["spec"]["dependsOn"],
        json!([{"name": "a-kubeconfig"}])
    );
    fleet.assert_up_to_date();
}

#[test]
fn a_value_that_is_built_from_a_new_source_needs_no_key_either() {
    let fleet = Fleet::new(
        "argocd: {repositories: [{name: r, url: 'https://example.com/r.git', auth: {seal: pat, keys: {username: token, password: token}}}]}",
    );
    run(&fleet, "set pat token").stdin("a-token").succeeds();
    assert_eq!(values(&fleet, &fleet.file_of("Secret", "repo-r"))["password"], "a-token");
    fleet.assert_up_to_date();
}

#[test]
fn a_config_for_kustomize_and_a_blueprint_get_their_secrets_too() {
    let fleet = Fleet::generator("{}");
    fleet.seal_config(&[]).succeeds();
    fleet.set(sealed_auth());
    run(&fleet, "set git username password").stdin("git\nfirst").succeeds();
    with_key(&fleet, "edit git").env("EDITOR", "sed -i s/first/second/").succeeds();
    let built = fleet.built();
    let login = built
        .iter()
        .flat_map(carried_by)
        .find(|each| each["metadata"]["name"] == "fleet-auth")
        .unwrap();
    assert_eq!(fleet.hub_key.decrypt(&login.to_string())["stringData"]["password"], "second");

    let fleet = Fleet::new("{}");
    fleet.remove("fleet").copy_blueprint("fleet", &fleet.hub_key);
    fleet.set(sealed_auth());
    run(&fleet, "set git username password").stdin("git\nfirst").succeeds();
    assert_eq!(values(&fleet, SOURCE)["password"], "first");
}

#[test]
fn an_edit_shows_no_base64_reaches_the_copies_and_leaves_no_file() {
    let fleet = Fleet::new(sealed_auth());
    fleet.write("fleet/git.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: git}, data: {username: Z2l0, password: Zmlyc3Q=}}").render();
    let editor =
        r#"f() { sed -i s/first/second/ "$1"; stat -c '%a %n' "$(dirname "$1")" > folder; }; f"#;
    with_key(&fleet, "edit git").env("EDITOR", editor).succeeds();
    assert_eq!(fleet.open(AUTH_FILE)["data"]["password"], "c2Vjb25k");
    let folder = fleet.read("folder");
    let (mode, folder) = folder.trim().split_once(' ').unwrap();
    assert!(mode == "700" && folder.starts_with("/dev/shm/") && !fleet.exists(folder));

    assert_eq!(
        fleet.changes_by(with_key(&fleet, "edit fleet/git.yaml").env("EDITOR", "true")),
        [""; 0]
    );
    for editor in ["false", "sed -i /password/d", "sed -i 's/second/[/'"] {
        fleet.refusal_of(with_key(&fleet, "edit git").env("EDITOR", editor));
    }
    fleet
        .refusal_of(with_key(&fleet, &format!("edit {AUTH_FILE}")))
        .assert_stderr_has("is generated");
}

#[test]
fn sops_edits_what_only_it_can_keep_with_the_key_of_the_cluster() {
    let fleet = Fleet::new("{}").rendered();
    let text = "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData:\n  # Ask first.\n  password: first\n";
    let key = fleet.cluster_key();
    fleet.write(DB, keys::encrypt(text, &[&key.recipient], Mac::OnlyEncrypted));
    with_key(&fleet, &format!("edit {DB}")).env("EDITOR", "sed -i s/first$/second/").succeeds();
    assert!(fleet.read(DB).contains("type:comment") && !fleet.can_open(DB, &fleet.hub_key));
    assert_eq!(fleet.values(DB, &key)["password"], "second");
}

#[test]
fn a_file_is_sealed_for_each_cluster_that_reaches_it_and_for_no_other() {
    let shop = json!({"flux": {"profiles": {"apps": [{"name": "shop", "path": "/overlay"}]}}});
    let fleet = Fleet::new(json!({"clusters": [{"name": "a", "overrides": shop}, {"name": "b", "overrides": shop}, "c"]})).in_checkout();
    fleet.write("overlay/kustomization.yaml", "resources: []").render();
    let value = password();
    let exported = annotated(
        secret("shop", "db", json!({"password": value})),
        "kubectl.kubernetes.io/last-applied-configuration",
        &value,
    );
    fleet.put("base/db.yaml", &exported).write("base/kustomization.yaml", "resources: [db.yaml]");
    fleet.write("overlay/kustomization.yaml", "resources: [../base]");
    let output = run(&fleet, "seal base/db.yaml").succeeds();
    fleet.assert_not_leaked(&value, output.assert_says("for a, b."));
    let can_read = |cluster| {
        fleet.can_open(
            "base/db.yaml",
            &fleet.cluster_keys(&format!("fleet/bootstrap/{cluster}/secrets/fleet-age.yaml"))[0],
        )
    };
    assert_eq!(["a", "b", "c"].map(can_read), [true, true, false]);
    assert_eq!(fleet.changes_by(run(&fleet, "seal base/db.yaml")), [""; 0]);
    fleet.assert_up_to_date();
    fleet.check().succeeds();
}

#[test]
fn nothing_is_sealed_to_a_key_that_a_withdrawn_one_can_read() {
    let leaver = AgeKey::generate();
    let fleet = Fleet::new("{}").in_checkout();
    fleet.set(json!({"hub": {"recipients": [fleet.hub_key.recipient, leaver.recipient]}})).render();
    let exposed = fleet.cluster_key();
    fleet.configure("{}").put(DB, &secret("shop", "db", json!({"password": password()})));
    run(&fleet, &format!("seal {DB}")).succeeds().assert_says("bootstrap-cluster rekey");
    fleet.rekey().succeeds();
    assert!(!fleet.can_open(DB, &exposed) && !fleet.can_open(DB, &leaver));
    fleet.assert_up_to_date();
}

#[test]
fn a_cluster_with_keys_of_its_own_gets_the_users_rules_and_one_without_is_refused() {
    let fleet = Fleet::new("cluster: {key: controller}").in_checkout().rendered();
    let own = AgeKey::generate();
    fleet.put(DB, &secret("shop", "db", json!({"password": "first"})));
    assert_eq!(fleet.refusal_of(run(&fleet, &format!("seal {DB}"))).codes(), ["missing-recipient"]);
    fleet
        .set("cluster: {key: none}")
        .refusal_of(run(&fleet, &format!("seal {DB}")))
        .assert_stderr_has("has no key");
    fleet
        .set("cluster: {key: controller}")
        .write(".sops.yaml", format!("creation_rules: [{{age: {}}}]", own.recipient));
    run(&fleet, &format!("seal {DB}")).succeeds();
    assert_eq!(fleet.values(DB, &own)["password"], "first");
}

#[test]
fn a_value_that_was_added_to_a_sealed_file_by_hand_does_not_pass_for_sealed() {
    let fleet = Fleet::new("{}").rendered();
    fleet.put(DB, &secret("shop", "db", json!({"password": "first"})));
    run(&fleet, &format!("seal {DB}")).succeeds();
    let sealed = fleet.read(DB);
    for line in ["token: second", "token: @second"] {
        fleet.write(DB, sealed.replace("stringData:\n", &format!("stringData:\n  {line}\n")));
        fleet.refusal_of(run(&fleet, &format!("seal {DB}")));
    }
}

#[test]
fn a_command_that_is_killed_while_the_editor_is_open_leaves_no_file() {
    let fleet = with_login(&password());
    let killed = with_key(&fleet, "edit git")
        .env("EDITOR", r#"f() { echo "$1" > file; kill -KILL $PPID; }; f"#)
        .run();
    assert_eq!(killed.code, None);
    let is_gone = |_| {
        thread::sleep(Duration::from_millis(50));
        !fleet.exists(fleet.read("file").trim())
    };
    assert!((0..600).any(is_gone));
}

/// Types at the prompt of `secret set`, on a terminal. Returns the exit code and the screen.
fn type_at_prompt(fleet: &Fleet, typed: &str) -> (Option<i32>, String) {
    let line = format!("'{BINARY}' secret set git password");
    let mut command = fleet
        .tool("script")
        .args(["--quiet", "--return", "--command", &line, "/dev/null"])
        .env("SOPS_AGE_KEY", &fleet.hub_key.identity)
        .into_command();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut screen = Vec::new();
    stdout.read_until(b':', &mut screen).unwrap();
    assert_eq!(screen, b"password:");
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    stdout.read_to_end(&mut screen).unwrap();
    (child.wait().unwrap().code(), String::from_utf8(screen).unwrap())
}

#[test]
fn a_prompt_takes_one_line_and_refuses_a_paste_of_several() {
    let fleet = with_login(&password());
    let before = fleet.read(SOURCE);
    let (code, screen) = type_at_prompt(&fleet, "first\nsecond\n");
    assert!(code == Some(1) && screen.contains("pasted several"), "{screen}");
    assert_eq!(fleet.read(SOURCE), before);

    let token = password();
    let (code, screen) = type_at_prompt(&fleet, &format!("{token}\n"));
    assert_eq!(code, Some(0), "{screen}");
    assert_eq!(values(&fleet, AUTH_FILE)["password"], token);
}
