//! Values as people type and paste them.

use serde_json::json;

use crate::support::fleet::text::*;
use crate::support::fleet::{Fleet, HUB_FILE, SYNC_FILE, URL};
use crate::support::keys::AgeKey;
use crate::support::yaml::{self};

#[test]
fn a_recipient_may_be_padded_pasted_or_given_without_a_list() {
    let key = &HUB.recipient;
    let with_cluster_key = |recipients: &str| {
        let fleet =
            Fleet::from_text(with_recipients(recipients).replace("key: none", "key: generate"))
                .rendered();
        fleet.read("fleet/bootstrap/edge-01/secrets/fleet-age.yaml")
    };
    for recipients in [
        key.clone(),
        format!("['  {key} ']"),
        format!("['# public key: {key}']"),
        format!("\n    - Public key: {key}"),
        format!("|\n      # created: 2025-01-01T00:00:00Z\n      # public key: {key}"),
    ] {
        let sealed = yaml::document(&with_cluster_key(&recipients));
        let sealed_to = yaml::elements(&sealed["sops"]["age"]).iter();
        let sealed_to: Vec<_> = sealed_to.map(|entry| yaml::text(&entry["recipient"])).collect();
        assert_eq!(sealed_to, [key], "{recipients}");
    }
}

#[test]
fn a_pasted_recipient_that_yaml_reads_as_a_comment_is_explained() {
    let pasted = with_recipients(&format!("\n    - # public key: {}", HUB.recipient));
    assert_refused(&pasted, "spec.hub.recipients[0]", "comment");
}

#[test]
fn a_platform_may_be_in_any_case() {
    let clean = generated(with_cluster("platform: openshift"));
    assert_ne!(clean, generated(config()));
    for platform in ["OpenShift", "OPENSHIFT"] {
        assert_eq!(generated(with_cluster(&format!("platform: {platform}"))), clean);
    }
}

#[test]
fn a_branch_or_tag_that_looks_like_another_type_stays_as_typed() {
    for field in ["branch", "tag"] {
        for name in ["1.10", "2024", "010", "1e3", "2024-01-01", "yes", "true"] {
            let objects = Fleet::from_text(with_fleet(&format!("{field}: {name}")))
                .rendered()
                .documents(SYNC_FILE);
            let source = yaml::find(&objects, "GitRepository", "fleet");
            assert_eq!(source["spec"]["ref"], json!({field: name}));
        }
    }
}

#[test]
fn a_path_may_have_a_leading_dot_or_a_trailing_slash() {
    let clean = generated(config());
    for path in ["./fleet", "fleet/", "./fleet/"] {
        assert_eq!(generated(edited("path: fleet", &format!("path: {path}"))), clean, "{path}");
    }
}

#[test]
fn a_value_that_would_fail_only_on_the_cluster_is_refused() {
    for (config, field, remedy) in [
        (with_fleet("branch: “main”"), "branch", "type it again"),
        (with_fleet("branch: two words"), "branch", "`main`"),
        (with_fleet("semver: latest"), "semver", "`1.x`"),
        (with_fleet("commit: 1234567"), "commit", "git rev-parse"),
        (edited(URL, "git.example.com/acme/fleet.git"), "url", "https://"),
        (edited("path: fleet", r"path: fleet\edge"), "path", "folders with `/`"),
    ] {
        error_at(&config, &format!("spec.fleet.{field}")).assert_remedy_has(remedy);
    }
}

#[test]
fn what_a_controller_would_refuse_is_refused_in_every_section() {
    for (spec, field, words) in [
        ("argocd: {version: latest}", "argocd.version", "invalid chart version"),
        ("argocd: {prometheus: {version: latest}}", "prometheus.version", "invalid chart version"),
        (
            "flux: {installer: operator, operator: {version: no such}}",
            "operator.version",
            "invalid release",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a, keys: [sq]}}]",
            "from.keys",
            "a variable that the copy needs",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a, keys: {a: if_key_is_missing}}}]",
            "from.keys",
            "a variable that the copy needs",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a}, annotations: {config.kubernetes.io/local-config: 'true'}}]",
            "annotations",
            "sets one of these",
        ),
        (
            "outputPatches: [{patch: \"kind: A\\nmetadata: {name: a}\\n---\\nspec: {timeout: 7m}\"}]",
            "[0].patch",
            "invalid patch",
        ),
        (
            "packages: {staged: [{name: a, path: a, source: {name: b}, substitute: true, patches: [{patch: '{apiVersion: v1, kind: A, metadata: {name: a}, a: \"${nope}\"}'}]}]}",
            "patches[0]",
            "nope",
        ),
    ] {
        Fleet::new(spec).assert_refused(&[(field, words)]);
    }
    let fleet = Fleet::new("flux: {installer: operator, operator: {version: 0.58.1}}").rendered();
    assert_eq!(
        yaml::find(&fleet.documents(HUB_FILE), "OCIRepository", "edge-01-flux-operator")["spec"]["ref"]
            ["tag"],
        "v0.58.1"
    );
}

#[test]
fn a_clone_url_loses_its_user_name_and_a_token_in_its_place_is_refused() {
    for (typed, written) in [
        (
            "https://acme@dev.azure.com/acme/My%20Project/_git/fleet",
            "https://dev.azure.com/acme/My%20Project/_git/fleet",
        ),
        ("https://jdoe42@bitbucket.org/acme/fleet.git", "https://bitbucket.org/acme/fleet.git"),
        ("http://git@git.example.com:3000/fleet", "http://git.example.com:3000/fleet"),
        (
            "git@ssh.dev.azure.com:v3/acme/project/fleet",
            "ssh://git@ssh.dev.azure.com/v3/acme/project/fleet",
        ),
    ] {
        let fleet = Fleet::new(json!({"fleet": {"url": typed, "auth": {"seal": "git"}}}));
        fleet.set("allow: {plain-http: ['http://git.example.com:3000']}");
        fleet
            .put_secret(
                "git",
                json!({"username": "a", "password": "b", "identity": "c", "known_hosts": "d"}),
            )
            .render();
        assert_eq!(fleet.generated("GitRepository", "fleet")["spec"]["url"], written);
    }
    let token = &AgeKey::generate().recipient[4..56];
    for host in ["dev.azure.com/acme/p/_git/fleet", "bitbucket.org/acme/fleet", "example.com/fleet"]
    {
        let fleet = Fleet::new(json!({"fleet": {"url": format!("https://{token}@{host}")}}));
        assert!(!fleet.assert_refused(&[("fleet.url", "token")]).stderr.contains(token));
    }
}
