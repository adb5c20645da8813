//! The ways in which a cluster gets at its Git repository.

use serde_json::{Value, json};

use crate::fixture::{URL, merge, sealed_auth, secret};
use crate::stream::{HUB, example, generate, in_file, refused, run};
use crate::support::yaml;

const SSH_URL: &str = "ssh://git@git.example.com/acme/fleet.git";

fn sealed_at(url: &str) -> Value {
    let mut changes = sealed_auth();
    merge(&mut changes, json!({"fleet": {"url": url}}));
    example(changes)
}

fn source(values: Value) -> [Value; 1] {
    [in_file("git.yaml", secret("git", values))]
}

#[test]
fn a_public_repository_gets_no_credentials() {
    let answer = generate(json!({"fleet": {"auth": null}}));
    assert_eq!(answer.steps(), ["flux", "secrets", "sync"]);
    assert!(!answer.output.stdout.contains("fleet-auth"));
}

#[test]
fn a_token_is_copied_under_the_key_that_flux_reads() {
    let answer = generate(json!({"fleet": {"auth": {"keys": {"bearerToken": "token"}}}}));
    let copy = yaml::find(&answer.items, "Secret", "fleet-auth");
    assert_eq!(copy["stringData"], json!({"bearerToken": "${sq}${token//'/''}${sq}"}));
    assert!(answer.summary().contains("fleet-git with key token"));
}

#[test]
fn every_kind_of_credential_can_be_sealed() {
    for (url, values) in [
        (URL, json!({"username": "u", "password": "p"})),
        (URL, json!({"bearerToken": "t"})),
        (URL, json!({"ca.crt": "a\nb\n"})),
        (URL, json!({"ca.crt": "a\nb\n", "username": "u", "password": "p"})),
        (SSH_URL, json!({"identity": "a\nb\n", "known_hosts": "c\n"})),
    ] {
        let answer = run(&sealed_at(url), &source(values.clone()));
        assert_eq!(answer.steps(), ["flux", "secrets", "sync"]);
        assert_eq!(answer.spec("GitRepository", "fleet")["secretRef"]["name"], "fleet-auth");
        let copy = yaml::find(&answer.items, "Secret", "fleet-auth");
        assert_eq!(HUB.decrypt(&copy.to_string())["stringData"], values);
    }
}

#[test]
fn an_scp_style_url_becomes_its_ssh_form() {
    let key = source(json!({"identity": "a", "known_hosts": "b"}));
    let with_port = "ssh://git@git.example.com:2222/acme/fleet.git";
    for (given, expected) in [
        ("git@git.example.com:acme/fleet.git", SSH_URL),
        ("ssh://git@git.example.com:acme/fleet.git", SSH_URL),
        (with_port, with_port),
    ] {
        assert_eq!(run(&sealed_at(given), &key).spec("GitRepository", "fleet")["url"], expected);
    }
}

#[test]
fn what_cannot_travel_by_copy_is_sent_to_seal() {
    for (fleet, field) in [
        (json!({"url": SSH_URL}), "spec.fleet.auth.copy"),
        (json!({"url": SSH_URL, "auth": null}), "spec.fleet.auth"),
        (json!({"auth": {"keys": ["username", "password", "ca.crt"]}}), "spec.fleet.auth.keys"),
        (json!({"auth": {"keys": {"bearerToken": "git-token"}}}), "spec.fleet.auth.keys"),
    ] {
        let answer = refused(&example(json!({"fleet": fleet})), &[]);
        assert_eq!(answer.fields(), [field]);
        answer.output.assert_stderr_has("seal");
    }
}

#[test]
fn a_sealed_secret_must_have_the_keys_that_its_url_needs() {
    let answer = refused(&sealed_at(SSH_URL), &source(json!({"identity": "a"})));
    answer.output.assert_stderr_has("known_hosts");
}
