//! The `packages` section's RootSync.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::objects::{config_map, namespace};

const REPO: &str = "repo: 'https://git.example.com/{cluster}.git'";
const SECRET: &str = "edge-01-access-token-configsync";

fn git(fleet: &Fleet) -> Value {
    fleet.generated("RootSync", "edge-01")["spec"]["git"].take()
}

#[test]
fn it_follows_its_token_which_follows_config_sync() {
    let fleet = Fleet::new(&format!(
        "
        packages:
          staged: [{{name: cni, path: cni}}, {{name: operator, path: operator}}]
          rootSync: {{{REPO}, branch: live, dir: 'sites/{{cluster}}', auth: {{seal: git}}}}"
    ));
    let login = json!({"username": "robot", "token": "throw-away"});
    fleet
        .put_subpackage("cni", &[config_map("kube-system", "cni")])
        .put_subpackage("operator", &[namespace("config-management-system")])
        .put_secret("git", login.clone());
    assert_eq!(
        fleet.after_render().steps(),
        [
            "cni",
            "operator",
            "root-sync-secrets after operator",
            "root-sync after root-sync-secrets"
        ]
    );
    assert_eq!(
        git(&fleet),
        json!({
            "repo": "https://git.example.com/edge-01.git",
            "branch": "live",
            "dir": "sites/edge-01",
            "auth": "token",
            "secretRef": {"name": SECRET},
            "period": "15s",
        })
    );
    let secret = fleet.open_secret(SECRET);
    assert_eq!(secret["metadata"]["namespace"], "config-management-system");
    assert_eq!(secret["stringData"], login);
}

#[test]
fn it_follows_packages_of_other_repositories_as_any_may_be_config_sync() {
    let fleet = Fleet::new(&format!(
        "packages: {{staged: [{{name: a, path: a, source: {{name: staging}}}}], rootSync: {{{REPO}}}}}"
    ));
    assert_eq!(fleet.after_render().steps(), ["a", "root-sync after a"]);
    let git = git(&fleet);
    assert_eq!([&git["auth"], &git["branch"]], ["none", "main"]);
    assert!(git["secretRef"].is_null());
}

#[test]
fn an_ssh_repository_needs_a_sealed_key() {
    let with =
        |auth| format!("packages: {{rootSync: {{repo: 'ssh://git@example.com/a', {auth}}}}}");
    let fleet = Fleet::new(&with(""));
    fleet.assert_refused(&[("packages.rootSync.auth", "needs a key")]);
    fleet
        .configure(&with("auth: {copy: git}"))
        .assert_refused(&[("packages.rootSync.auth.copy", "single-line")]);
    fleet.configure(&with("auth: {seal: git}")).put_secret("git", json!({"ssh": "two\nlines\n"}));
    assert_eq!(git(fleet.after_render())["auth"], "ssh");
    assert_eq!(fleet.open_secret(SECRET)["stringData"], json!({"ssh": "two\nlines\n"}));
}

/// The CRD accepts a longer name, and Config Sync then refuses to sync.
#[test]
fn its_name_is_truncated_to_config_syncs_38_characters() {
    let name_for = |cluster: &str| {
        let spec = format!("cluster: {{name: {cluster}}}\npackages: {{rootSync: {{{REPO}}}}}");
        let fleet = Fleet::new(&spec);
        let file = format!("fleet/bootstrap/{cluster}/root-sync/root-sync.yaml");
        fleet.after_render().document(&file)["metadata"]["name"].as_str().unwrap().to_owned()
    };
    let longest = "n".repeat(38);
    assert_eq!(name_for(&longest), longest);
    let [one, other] = ["1", "2"].map(|digit| name_for(&format!("{longest}{digit}")));
    assert!(one.len() <= 38 && one != other, "{one} and {other}");
}
