//! When a kubeconfig is rebuilt, and when that needs the hub's key.

use serde_json::json;

use crate::kubeconfigs::with_tools::built::{SERVER, expected, issued, kubeconfig};
use crate::support::fleet::{CA_FILE, CLIENT_FILE, CONFIG, Fleet};
use crate::support::keys::AgeKey;
use crate::support::servers::certificates::Certificate;

const BUILT_FILE: &str = "fleet/bootstrap/edge-01/kubeconfigs/edge-01-kubeconfig.yaml";

fn rendered() -> (Fleet, Certificate, Certificate) {
    let package = issued(&format!("{{{SERVER}}}"));
    package.0.render();
    package
}

fn ciphertext(fleet: &Fleet) -> serde_json::Value {
    fleet.document(BUILT_FILE)["stringData"].take()
}

fn sops(fleet: &Fleet, arguments: &[&str]) {
    fleet.hub_key.sops().cwd(fleet.root()).args(arguments).succeeds();
}

#[test]
fn unchanged_inputs_change_nothing_with_or_without_the_key() {
    let (fleet, ..) = rendered();
    for command in [fleet.command(), fleet.command_with_key(), fleet.kpt_render("fleet")] {
        assert_eq!(fleet.changes_by(command), [""; 0]);
    }
}

#[test]
fn a_new_certificate_or_ca_rebuilds_it_with_the_key() {
    let (fleet, ca, _) = rendered();
    let client = ca.issue_client("renewed", &[]);
    assert_eq!(
        fleet.put_client(&client).changes_by(fleet.command_with_key()),
        [BUILT_FILE, CLIENT_FILE]
    );
    assert_eq!(kubeconfig(&fleet), expected(&ca, &client));

    let ca = Certificate::authority("next");
    assert_eq!(fleet.put_ca(&ca).changes_by(fleet.command_with_key()), [BUILT_FILE, CA_FILE]);
    assert_eq!(kubeconfig(&fleet), expected(&ca, &client));
    assert_eq!(fleet.changes(), [""; 0]);
}

#[test]
fn without_the_key_the_error_suggests_a_sops_command_that_works() {
    let (fleet, ca, _) = rendered();
    let client = ca.issue_client("renewed", &[]);
    fleet
        .put_client(&client)
        .assert_refused(&[("kubeconfigs[0].caSecret", "`sops decrypt -i edge-01-ca.yaml`")])
        .assert_stderr_has("SOPS_AGE_KEY_FILE");
    sops(&fleet, &["decrypt", "-i", CA_FILE]);
    assert_eq!(kubeconfig(fleet.after_render()), expected(&ca, &client));
    assert_eq!(fleet.snapshot().files_containing("BEGIN CERTIFICATE"), [""; 0]);
}

#[test]
fn the_same_inputs_in_clear_again_keep_the_ciphertext() {
    let (fleet, ca, client) = rendered();
    let before = ciphertext(&fleet);
    assert_eq!(ciphertext(fleet.put_ca(&ca).put_client(&client).after_render()), before);
}

#[test]
fn an_input_edited_with_sops_is_never_treated_as_unchanged() {
    let (fleet, _, client) = rendered();
    let ca = Certificate::authority("next");
    sops(&fleet, &["set", CA_FILE, r#"["stringData"]["ca.crt"]"#, &json!(ca.cert).to_string()]);
    fleet.refusal().assert_stderr_has("SOPS_AGE_KEY_FILE");
    assert_eq!(fleet.changes_by(fleet.command_with_key()), [BUILT_FILE]);
    assert_eq!(kubeconfig(&fleet), expected(&ca, &client));
}

#[test]
fn a_new_server_needs_the_key_but_a_new_owner_does_not() {
    let (fleet, ..) = rendered();
    let owner = "style: capi, ownerRef: {uid: a}";
    let before = ciphertext(&fleet);
    fleet.configure(&format!("kubeconfigs: [{{{SERVER}, {owner}}}]")).render();
    assert_eq!(ciphertext(&fleet), before);
    assert_eq!(
        fleet.open_secret("edge-01-kubeconfig")["metadata"]["ownerReferences"][0]["uid"],
        "a"
    );

    fleet.replace(CONFIG, ":6443", ":443");
    fleet.refusal().assert_stderr_has("SOPS_AGE_KEY_FILE");
    assert_eq!(fleet.changes_by(fleet.command_with_key()), [BUILT_FILE]);
    let server = &kubeconfig(&fleet)["clusters"][0]["cluster"]["server"];
    assert_eq!(server, "https://edge-01.example.com:443");
}

#[test]
fn a_rotated_data_key_needs_the_hub_key_once_and_keeps_the_kubeconfig() {
    let (fleet, ..) = rendered();
    let before = ciphertext(&fleet);
    sops(&fleet, &["rotate", "-i", CLIENT_FILE]);
    fleet.refusal().assert_stderr_has("SOPS_AGE_KEY_FILE");
    fleet.command_with_key().succeeds();
    assert_eq!(ciphertext(&fleet), before);
    assert_eq!(fleet.changes(), [""; 0]);
}

#[test]
fn new_recipients_are_applied_with_the_key() {
    let (mut fleet, ca, client) = rendered();
    let next = AgeKey::generate();
    fleet.replace(CONFIG, &fleet.hub_key.recipient, &next.recipient);
    assert_eq!(
        fleet.changes_by(fleet.command_with_key()),
        [BUILT_FILE, CA_FILE, CLIENT_FILE, "fleet/keys/edge-01_readers.yaml"]
    );
    assert!(!fleet.hub_key.can_decrypt(&fleet.read(BUILT_FILE)));
    fleet.hub_key = next;
    assert_eq!(kubeconfig(&fleet), expected(&ca, &client));
}

#[test]
fn new_recipients_can_be_applied_by_hand_with_the_commands_of_one_run() {
    let (mut fleet, ca, client) = rendered();
    let next = AgeKey::generate();
    fleet.replace(CONFIG, &fleet.hub_key.recipient, &next.recipient);
    let errors = fleet.refusal().stderr;
    let commands = errors.split('`').filter_map(|part| part.strip_prefix("sops rotate "));
    for command in commands {
        let rotate = fleet.hub_key.sops().cwd(fleet.path("fleet")).arg("rotate");
        rotate.args(command.split(' ')).succeeds();
    }
    fleet.hub_key = next;
    assert_eq!(kubeconfig(fleet.after_render()), expected(&ca, &client));
    assert_eq!(fleet.changes_by(fleet.command_with_key()), [""; 0]);
}

#[test]
fn removing_an_entry_removes_its_secret_and_the_last_leaves_a_step_that_prunes() {
    let (fleet, ..) = issued(&format!("{{{SERVER}}}, {{name: second, {SERVER}}}"));
    let second = fleet.after_render().file_of("Secret", "second");
    fleet.configure(&format!("kubeconfigs: [{{{SERVER}}}]"));
    assert_eq!(fleet.changes(), [second.as_str()]);
    assert!(!fleet.exists(&second));

    fleet.configure("kubeconfigs: []").render();
    assert_eq!(fleet.steps(), ["kubeconfigs"]);
    assert_eq!(fleet.step("kubeconfigs")["prune"], true);
    assert!(fleet.flux_build("kubeconfigs", &[]).is_empty());
    assert!(fleet.exists(CA_FILE) && fleet.exists(CLIENT_FILE));
}
