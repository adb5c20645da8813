//! Git and OCI sources: logins, signatures, a private CA and a proxy.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, sealed_auth};
use crate::support::objects::{CERTIFICATE, COSIGN_KEY, PGP_KEY};

const OCI: &str = "oci://registry.example.com/fleet";

#[test]
fn an_oci_fleet_is_an_ocirepository_everywhere() {
    let verify =
        json!({"identities": [{"issuer": "^https://token.example.com$", "subject": "^ci$"}]});
    let fleet = Fleet::new(json!({"fleet": {"url": OCI, "semver": "1.x", "provider": "gcp", "verify": verify, "caBundle": CERTIFICATE}})).rendered();
    let expected = json!({
        "interval": "1m", "url": OCI, "ref": {"semver": "1.x"}, "provider": "gcp", "certSecretRef": {"name": "fleet-ca"},
        "verify": {"provider": "cosign", "matchOIDCIdentity": verify["identities"]},
    });
    assert_eq!(fleet.generated("OCIRepository", "fleet")["spec"], expected);
    assert_eq!(fleet.generated("Secret", "fleet-ca")["stringData"]["ca.crt"], CERTIFICATE);
    assert_eq!(fleet.synced("fleet-apps")["sourceRef"]["kind"], "OCIRepository");
    assert_eq!(fleet.step("sync")["healthChecks"][0]["kind"], "OCIRepository");
}

#[test]
fn a_github_app_can_be_copied_as_base64() {
    let fleet =
        Fleet::new("fleet: {provider: github, auth: {copy: app, encoding: base64}}").rendered();
    assert_eq!(fleet.generated("GitRepository", "fleet")["spec"]["provider"], "github");
    assert!(fleet.generated("Secret", "fleet-auth")["data"]["githubAppPrivateKey"].is_string());
    let commands = fleet.explain("fleet").succeeds().stdout;
    assert!(commands.contains("--from-file=githubAppPrivateKey=<(base64 < \"$"), "{commands}");
}

#[test]
fn each_mistake_has_its_field_and_a_remedy() {
    let ssh = "ssh://git@example.com/a.git";
    for (source, field, words) in [
        (json!({"url": OCI, "verify": {"provider": "cosign"}}), "verify", "from anyone"),
        (json!({"url": OCI, "verify": {"keys": [PGP_KEY]}}), "verify.keys", "cosign keys"),
        (json!({"verify": {"keys": [COSIGN_KEY]}}), "verify.keys", "PGP keys"),
        (json!({"verify": {"keys": ["ssh-ed25519 AAAA"]}}), "verify.keys[0]", "public key"),
        (json!({"verify": {"keys": [PGP_KEY], "mode": "Tag"}}), "verify.mode", "no tag"),
        (json!({"url": OCI, "branch": "main"}), "branch", "no branches"),
        (json!({"url": format!("{OCI}:v1")}), "url", "no tag"),
        (json!({"digest": format!("sha256:{}", "a".repeat(64))}), "digest", "use `commit`"),
        (json!({"provider": "gcp"}), "provider", "for Git"),
        (json!({"provider": "github"}), "auth", "needs its key"),
        (json!({"caBundle": "ca.crt"}), "caBundle", "PEM"),
        (json!({"url": ssh, "auth": {"copy": "key"}}), "auth.copy", "`encoding: base64`"),
        (json!({"auth": {"seal": "a", "encoding": "base64"}}), "auth.encoding", "remove it"),
        (json!({"proxy": {"address": "http://user:secret@proxy"}}), "proxy.address", "password"),
    ] {
        Fleet::new(json!({"fleet": source})).assert_refused(&[(&format!("fleet.{field}"), words)]);
    }
    Fleet::new("fleet: {provider: aws}").assert_refused(&[("flux.version", "2.9")]);
    Fleet::new(
        json!({"fleet": {"url": OCI}, "aks": {"kustomizations": [{"name": "a", "path": "/a"}]}}),
    )
    .assert_refused(&[("fleet.url", "OCI")]);
}

const APP: [(&str, &str); 3] =
    [("githubAppID", "1"), ("githubAppInstallationID", "2"), ("githubAppPrivateKey", "k")];

#[test]
fn a_github_app_secret_sets_the_provider_before_and_after_it_is_sealed() {
    let fleet = Fleet::example(sealed_auth());
    fleet.set("flux: {sources: [{name: b, url: 'https://example.com/b', auth: {seal: git}}]}");
    fleet.put_secret("git", Value::from_iter(APP)).after_render().assert_up_to_date();
    assert_eq!(fleet.generated("GitRepository", "fleet")["spec"]["provider"], "github");
    assert_eq!(fleet.spec("fleet/clusters", "GitRepository", "fleet-b")["provider"], "github");

    fleet
        .set("{flux: null, aks: {kustomizations: [{name: a, path: a}]}}")
        .refusal()
        .assert_stderr_has("GitHub Apps");
    fleet.configure(sealed_auth()).put_secret("git", Value::from_iter(APP[1..].to_vec()));
    fleet.refusal().assert_stderr_has("githubAppID");
}
