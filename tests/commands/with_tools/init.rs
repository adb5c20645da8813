//! `init` for each host.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::tools::BINARY;
use crate::support::yaml;

struct User {
    home: Repo,
    repo: Repo,
}

impl User {
    fn with_remote(url: &str) -> Self {
        let repo = Repo::empty();
        repo.tool("git").args(["init", "--initial-branch=1.10"]).succeeds();
        repo.tool("git").args(["remote", "add", "origin", url]).succeeds();
        User { home: Repo::empty(), repo }
    }

    fn new() -> Self {
        User::with_remote("git@git.example.com:acme/fleet.git")
    }

    fn init(&self, line: &str) -> Cmd {
        self.repo.tool(BINARY).env("HOME", self.home.root()).arg("init").args(line.split(' '))
    }
}

#[test]
fn the_config_follows_the_checkout_and_the_key_is_private() {
    let user = User::new();
    let output = user.init("sites/a --cluster 007").succeeds();
    let config = user.repo.document("sites/a/bootstrap.yaml");
    assert_eq!(
        config["spec"]["fleet"],
        json!({"url": "https://git.example.com/acme/fleet.git", "branch": "1.10", "path": "sites/a"})
    );
    assert_eq!(
        (
            &config["spec"]["flux"]["version"],
            yaml::elements(&config["spec"]["flux"]["components"]).len()
        ),
        (&json!("v2.8.8"), 4)
    );
    assert_eq!(user.repo.render("sites/a").arg("--check").succeeds().stderr + &output.stderr, "");

    let home = user.home.snapshot();
    let [file] = home.paths()[..] else { panic!("{:?}", home.paths()) };
    assert_eq!(fs::metadata(user.home.path(file)).unwrap().permissions().mode() & 0o777, 0o600);
    let key = AgeKey::parse(&user.home.read(file));
    assert!(key.can_decrypt(&user.repo.read("sites/a/bootstrap/007/secrets/fleet-age.yaml")));
    assert!(output.stdout.contains(file) && !output.stdout.contains(&key.identity));
    assert!(
        output.stdout.trim_end().ends_with("bootstrap-cluster apply sites/a --context=CONTEXT")
    );
}

#[test]
fn a_token_in_the_remote_stays_out_of_the_package() {
    let user = User::with_remote("https://me:hunter2@git.example.com/acme/fleet.git");
    let output = user.init("fleet --cluster a").succeeds();
    assert!(
        user.repo.snapshot().files_containing("hunter2").is_empty()
            && !output.stdout.contains("hunter2")
    );
}

#[test]
fn each_host_runs_the_package_that_it_gets() {
    let user = User::new();
    let key = AgeKey::generate();
    for line in [
        "a --cluster a --host kpt --delivery folders",
        "b --cluster b --host kustomize",
        "c --cluster c --host porch",
        "d --cluster d --delivery inline",
    ] {
        assert_eq!(
            user.init(&format!("{line} --recipient {}", key.recipient)).succeeds().stderr,
            ""
        );
    }
    assert!(user.home.snapshot().0.is_empty());
    let before = user.repo.documents("a/hub/a.yaml");
    user.repo.kpt_render("a").succeeds();
    assert_eq!(user.repo.documents("a/hub/a.yaml"), before);
    yaml::find(
        &yaml::documents(&user.repo.kustomize_build("b").succeeds().stdout),
        "Kustomization",
        "b-sync",
    );
    assert_eq!(user.repo.document("c/Kptfile")["status"]["conditions"][0]["status"], "True");
    yaml::find(&user.repo.documents("d/hub/d.yaml"), "Kustomization", "d-sync");
}

#[test]
fn a_refusal_overwrites_and_leaves_nothing() {
    let user = User::new();
    user.init("fleet --cluster a").succeeds();
    user.repo.write("other/bootstrap.yaml", "mine\n");
    let before = [&user.repo, &user.home].map(Repo::snapshot);
    for (line, words) in [
        ("fleet --cluster b", "has a config already"),
        ("other --cluster b", "cannot create other/bootstrap.yaml"),
        ("fleet/profiles/a/apps/x --cluster b", "inside a folder that a cluster syncs"),
        ("new --cluster B_", "invalid cluster name"),
        ("new --cluster b --recipient age1x", "invalid age public key"),
        ("new --cluster b --url nonsense", "invalid Git URL"),
        ("new --cluster b --host kustomize --delivery direct", "--delivery inline"),
    ] {
        user.init(line).fails_with(words);
        assert_eq!([&user.repo, &user.home].map(Repo::snapshot), before, "{line}");
    }
    user.init("new --cluster b").env("HOME", user.repo.root()).fails_with("inside the repository");
    user.repo.commit().tool("git").args(["checkout", "--detach"]).succeeds();
    user.init("new --cluster b").fails_with("on no branch");
    assert!(!user.repo.exists("new"));
}

#[test]
fn an_oci_repository_has_a_tag_and_no_branch() {
    let user = User::new();
    let output = user.init("fleet --cluster a --url oci://example.com/fleet").succeeds();
    assert!(output.stdout.contains("will follow latest of oci://"), "{}", output.stdout);
    assert_eq!(user.repo.document("fleet/bootstrap.yaml")["spec"]["fleet"]["tag"], "latest");
}
