//! Packages that are not committed and pushed.

use serde_json::json;

use super::{apply, refusal, with_root};
use crate::support::fleet::{Fleet, URL};
use crate::support::objects::workload;
use crate::support::repo::Repo;
use crate::support::servers::Servers;

fn git(fleet: &Fleet, arguments: &[&str]) {
    let user = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    fleet.tool("git").args(user).args(arguments).succeeds();
}

/// Adds a remote that has the URL `url`, and pushes to a local folder.
fn add_remote(fleet: &Fleet, name: &str, url: &str) -> Repo {
    let remote = Repo::empty();
    remote.tool("git").args(["init", "--bare"]).succeeds();
    git(fleet, &["remote", "add", name, url]);
    git(fleet, &["remote", "set-url", "--push", name, remote.root().to_str().unwrap()]);
    remote
}

#[test]
fn the_package_and_what_it_syncs_have_to_be_committed() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root("flux: {profiles: {apps: [{name: shop, path: /apps/shop}]}}");
    fleet.write("apps/shop/kustomization.yaml", "resources: [../base]\n");
    fleet.write("apps/base/kustomization.yaml", "resources: [shop.yaml]\n");
    fleet.put("apps/base/shop.yaml", &workload("shop"));
    git(&fleet, &["init", "--initial-branch=main"]);
    let _remote = add_remote(&fleet, "origin", URL);
    refusal(&fleet, server, &["not-committed"]).assert_stderr_has("no commit has this package");

    fleet.commit();
    git(&fleet, &["push", "origin", "main"]);
    fleet.write("apps/other/notes.txt", "").write("apps/shop/notes.txt", "");
    fleet.put("apps/base/shop.yaml", &workload("renamed"));
    fleet.put("fleet/profiles/edge-01/apps/new.yaml", &workload("new"));
    git(&fleet, &["add", "fleet"]);
    let message = refusal(&fleet, server, &["not-committed"]).only_error().message;
    for file in ["apps/shop/notes.txt", "apps/base/shop.yaml", "edge-01/apps/new.yaml"] {
        assert!(message.contains(file), "no {file} in {message}");
    }
    assert!(!message.contains("apps/other"), "{message}");

    fleet.commit();
    refusal(&fleet, server, &["not-pushed"]);
    git(&fleet, &["push", "origin", "main"]);
    fleet.write("README.md", "").commit().write("apps/other/more.txt", "");
    apply(&fleet, server).succeeds();
}

#[test]
fn the_branch_of_the_config_has_to_have_the_package() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root("fleet: {branch: production}");
    fleet.commit();
    refusal(&fleet, server, &["not-pushed"]).assert_stderr_has("no remote");
    let _fork = add_remote(&fleet, "origin", "https://git.example.com/me/fleet.git");
    let _upstream = add_remote(&fleet, "upstream", "git@git.example.com:acme/fleet.git");
    git(&fleet, &["push", "origin", "main:production"]);
    git(&fleet, &["push", "upstream", "main"]);
    refusal(&fleet, server, &["not-pushed"]).assert_stderr_has("upstream/production");

    git(&fleet, &["push", "upstream", "main:production"]);
    git(&fleet, &["commit", "--amend", "--message=The same files"]);
    git(&fleet, &["checkout", "--detach"]);
    apply(&fleet, server).arg("--dry-run").succeeds();

    // No one branch is the right one for a tag.
    fleet.set(json!({"fleet": {"branch": null, "tag": "v1"}})).render();
    fleet.commit();
    refusal(&fleet, server, &["not-pushed"]).assert_stderr_has("no remote-tracking branch");
    git(&fleet, &["push", "upstream", "HEAD:refs/heads/release"]);
    apply(&fleet, server).arg("--dry-run").succeeds();
}
