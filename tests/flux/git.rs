//! How a cluster authenticates to its Git repository.

use serde_json::{Value, json};

use crate::support::fleet::text::HUB;
use crate::support::fleet::{URL, sealed_auth};
use crate::support::objects::{merge, secret};
use crate::support::stream::{example, generate, in_file, refused, run};
use crate::support::yaml;

const SSH_URL: &str = "ssh://git@git.example.com/acme/fleet.git";

fn sealed_at(url: &str) -> Value {
    let mut changes = sealed_auth();
    merge(&mut changes, json!({"fleet": {"url": url}}));
    example(changes)
}

fn secret_source(values: Value) -> [Value; 1] {
    [in_file("git.yaml", secret("", "git", values))]
}

#[test]
fn a_public_repository_gets_no_credentials() {
    let response = generate(json!({"fleet": {"auth": null}}));
    assert_eq!(response.steps(), ["flux", "secrets", "sync"]);
    assert!(!response.output.stdout.contains("fleet-auth"));
}

#[test]
fn a_token_is_copied_under_the_key_that_flux_reads() {
    let response = generate(json!({"fleet": {"auth": {"keys": {"bearerToken": "token"}}}}));
    let copy = yaml::find(&response.items, "Secret", "fleet-auth");
    assert_eq!(
        copy["stringData"],
        json!({"bearerToken": "${sq}${token//'/''}${sq}${if_key_is_missing:${#token}}"})
    );
    assert!(response.summary().contains("fleet-git, which is copied and needs the key `token`"));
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
        let response = run(&sealed_at(url), &secret_source(values.clone()));
        assert_eq!(response.steps(), ["flux", "secrets", "sync"]);
        assert_eq!(response.spec("GitRepository", "fleet")["secretRef"]["name"], "fleet-auth");
        let copy = yaml::find(&response.items, "Secret", "fleet-auth");
        assert_eq!(HUB.decrypt(&copy.to_string())["stringData"], values);
    }
}

#[test]
fn an_scp_style_url_becomes_its_ssh_form() {
    let key = secret_source(json!({"identity": "a", "known_hosts": "b"}));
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
fn credentials_that_cannot_be_copied_are_refused_with_seal_as_the_remedy() {
    for (fleet, field) in [
        (json!({"url": SSH_URL}), "spec.fleet.auth.copy"),
        (json!({"url": SSH_URL, "auth": null}), "spec.fleet.auth"),
        (json!({"auth": {"keys": ["username", "password", "ca.crt"]}}), "spec.fleet.auth.keys"),
        (json!({"auth": {"keys": {"bearerToken": "git-token"}}}), "spec.fleet.auth.keys"),
    ] {
        let response = refused(&example(json!({"fleet": fleet})), &[]);
        assert_eq!(response.fields(), [field]);
        response.output.only_error().assert_remedy_has("seal");
    }
}

#[test]
fn a_sealed_secret_must_have_the_keys_that_its_url_needs() {
    let response = refused(&sealed_at(SSH_URL), &secret_source(json!({"identity": "a"})));
    response.output.assert_stderr_has("known_hosts");
}
