//! The `argocd` section's Secrets, which set clear fields beside copied or sealed values.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;

const REMOTE_WRITE: &str = "prometheus-remote-write-basic-auth";
const PASSWORD: &str = "it's #1: $x ${y}";

fn all_sealed() -> Fleet {
    let fleet = Fleet::new(
        "
        argocd:
          prometheus: {remoteWrite: {password: {seal: metrics}}}
          repositories:
          - {name: Team Charts, type: helm, url: 'https://example.com/$c', auth: {seal: login}}
          - {name: apps, url: 'git@git.example.com:acme/apps.git', auth: {seal: deploy-key}}
          certManager: {cloudflareToken: {seal: dns}}",
    );
    fleet
        .put_secret("metrics", json!({"password": PASSWORD}))
        .put_secret("login", json!({"username": "robot", "password": PASSWORD}))
        .put_secret("deploy-key", json!({"sshPrivateKey": "two\nlines\n"}))
        .put_secret("dns", json!({"api-token": PASSWORD}));
    fleet
}

/// The name, namespace and values of each Secret that `all_sealed` generates.
fn expected() -> [(&'static str, &'static str, Value); 4] {
    let charts = json!({
        "name": "Team Charts",
        "type": "helm",
        "url": "https://example.com/$c",
        "username": "robot",
        "password": PASSWORD,
    });
    let apps = json!({
        "name": "apps",
        "type": "git",
        "url": "git@git.example.com:acme/apps.git",
        "sshPrivateKey": "two\nlines\n",
    });
    [
        (
            REMOTE_WRITE,
            "kube-prometheus-stack",
            json!({"username": "edge-01", "password": PASSWORD}),
        ),
        ("repo-team-charts", "argo-cd", charts),
        ("repo-apps", "argo-cd", apps),
        ("cloudflare-api-token-secret", "cert-manager", json!({"api-token": PASSWORD})),
    ]
}

#[test]
fn sealed_copies_open_with_sops_and_hold_their_clear_fields() {
    let fleet = all_sealed();
    assert_eq!(fleet.after_render().snapshot().files_containing("#1"), [""; 0]);
    for (name, namespace, values) in expected() {
        let secret = fleet.open_secret(name);
        assert_eq!(secret["metadata"]["namespace"], namespace);
        assert_eq!(secret["stringData"], values);
    }
    let labels = &fleet.open_secret("repo-apps")["metadata"]["labels"];
    assert_eq!(*labels, json!({"argocd.argoproj.io/secret-type": "repository"}));
}

#[test]
fn a_username_in_the_secret_source_overrides_the_default_but_conflicts_with_the_config() {
    let fleet = Fleet::new("argocd: {prometheus: {remoteWrite: {password: {seal: metrics}}}}");
    fleet.put_secret("metrics", json!({"username": "tenant", "password": PASSWORD}));
    assert_eq!(fleet.after_render().open_secret(REMOTE_WRITE)["stringData"]["username"], "tenant");

    fleet
        .configure("argocd: {prometheus: {remoteWrite: {username: a, password: {seal: metrics}}}}")
        .assert_refused(&[("", "`username`")]);
}

#[test]
fn a_helm_repository_without_a_scheme_is_an_oci_registry() {
    let fleet =
        Fleet::new("argocd: {repositories: [{name: a, type: helm, url: example.com/charts}]}");
    assert_eq!(
        fleet.after_render().generated("Secret", "repo-a")["stringData"]["enableOCI"],
        "true"
    );
}

#[test]
fn argo_cds_own_repository_secret_may_repeat_the_config_but_not_contradict_it() {
    let spec = |url: &str| json!({"argocd": {"repositories": [{"name": "p", "url": url, "auth": {"seal": "repo"}}]}});
    let values = json!({"type": "git", "url": "https://example.com/a", "password": "b"});
    let fleet = Fleet::new(spec("https://example.com/b"));
    fleet.put_secret("repo", values).assert_refused(&[("auth", "`url` differently")]);
    fleet.configure(spec("https://example.com/a")).after_render().assert_up_to_date();
    assert_eq!(fleet.open_secret("repo-p")["stringData"]["url"], "https://example.com/a");
    fleet
        .configure(spec("https://example.com/other"))
        .assert_refused(&[("auth", "`url` differently")]);
}

mod with_tools {
    use super::*;

    #[test]
    fn sealed_copies_still_open_after_kpt_and_kustomize() {
        let fleet = all_sealed();
        fleet.kpt_render("fleet").succeeds();
        for (name, _, values) in expected() {
            let file = fleet.file_of("Secret", name);
            fleet.write("build/secret.yaml", fleet.read(&file));
            fleet.write("build/kustomization.yaml", "resources: [secret.yaml]");
            let built = fleet.kustomize_build("build").succeeds().stdout;
            assert_eq!(fleet.hub_key.decrypt(&built)["stringData"], values);
        }
    }

    #[test]
    fn a_secret_source_that_sops_sealed_under_data_gains_clear_fields_and_is_not_edited() {
        let fleet = Fleet::new("argocd: {prometheus: {remoteWrite: {password: {seal: metrics}}}}");
        let input =
            "apiVersion: v1\nkind: Secret\nmetadata: {name: metrics}\ndata: {password: cHc=}";
        let sealed = fleet.hub_key.encrypt(input);
        fleet.write("fleet/metrics.yaml", &sealed);
        let secret = fleet.after_render().open_secret(REMOTE_WRITE);
        assert_eq!(secret["data"], json!({"password": "cHc="}));
        assert_eq!(secret["stringData"], json!({"username": "edge-01"}));
        assert_eq!(fleet.read("fleet/metrics.yaml"), sealed);
    }

    #[test]
    fn copies_keep_dollars_in_clear_fields_and_values_as_text() {
        let fleet = Fleet::new(
            "
            argocd:
              prometheus:
                remoteWrite: {secretName: push, username: '$password {cluster}', password: {copy: m}}
              repositories:
              - name: a $password $$ b$
                type: helm
                url: https://example.com/$token
                auth: {copy: pat, keys: {username: token, password: token}}
              - {name: public $x $$, url: 'https://example.com/$x'}
              certManager: {cloudflareToken: {copy: dns}}",
        );
        fleet.render();
        let built =
            |step, variable: &[_]| fleet.flux_build(step, variable).remove(0)["stringData"].take();
        let token = [("token", PASSWORD)];
        assert_eq!(
            fleet.generated("Secret", "push")["metadata"]["namespace"],
            "kube-prometheus-stack"
        );
        assert_eq!(
            built("prometheus-copy-m", &[("password", PASSWORD)]),
            json!({"username": "$password edge-01", "password": PASSWORD})
        );
        assert_eq!(
            built("argocd-copy-pat", &token),
            json!({
                "name": "a $password $$ b$",
                "type": "helm",
                "url": "https://example.com/$token",
                "username": PASSWORD,
                "password": PASSWORD,
            })
        );
        assert_eq!(
            built("argocd-secrets", &[]),
            json!({"name": "public $x $$", "type": "git", "url": "https://example.com/$x"})
        );
        assert_eq!(built("cert-manager-copy-dns", &token), json!({"api-token": PASSWORD}));
    }
}

#[test]
fn one_sealed_token_is_both_the_user_name_and_the_password() {
    let repository = |url: &str| {
        let auth = json!({"seal": "pat", "keys": {"username": "token", "password": "token"}});
        json!({"argocd": {"repositories": [{"name": "apps", "url": url, "auth": auth}]}})
    };
    for delivery in ["folders", "inline"] {
        let fleet = Fleet::new(repository("https://example.com/a.git"));
        fleet
            .set(json!({"delivery": delivery}))
            .put_secret("pat", json!({"token": PASSWORD}))
            .render();
        fleet.assert_up_to_date();
        // Neither a new URL nor a second run needs the key.
        fleet.set(repository("https://example.com/b.git")).render();
        fleet.assert_up_to_date();
        assert_eq!(fleet.snapshot().files_containing("it's #1"), [""; 0]);
    }
}

#[test]
fn a_renamed_key_that_the_secret_source_lacks_is_refused() {
    let fleet = Fleet::new(
        "argocd: {repositories: [{name: a, url: 'https://example.com/a', auth: {seal: pat, keys: {password: tokn}}}]}",
    );
    fleet
        .put_secret("pat", json!({"token": PASSWORD}))
        .assert_refused(&[("auth.seal", "no key `tokn`")]);
}
