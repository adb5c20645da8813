//! `diff --base`.

use crate::commands::diff::fleet;
use crate::support::fleet::{Fleet, URL};
use crate::support::objects::workload;
use crate::support::tools::BINARY;

#[test]
fn a_folder_is_compared_with_a_revision_and_the_checkout_is_left_alone() {
    let fleet = fleet();
    let diff = |folder: &str, base: &str| {
        fleet.tool(BINARY).cwd(fleet.path(folder)).args([
            "diff",
            "--fail-on-delete",
            "--base",
            base,
        ])
    };
    fleet.commit();
    fleet.write("fleet/shop/base/kustomization.yaml", "resources: [web.yaml]\n").render();
    let index = std::fs::read(fleet.path(".git/index")).unwrap();
    for folder in ["", "fleet"] {
        let printed = diff(folder, "HEAD").fails().stdout;
        assert!(
            printed.starts_with("2 clusters (prod): deletes ConfigMap default/db from apps-shop\n"),
            "{printed}"
        );
    }
    assert_eq!(std::fs::read(fleet.path(".git/index")).unwrap(), index);
    diff("", "origin/main").fails_with("fetch it first");
}

#[test]
fn a_file_outside_the_package_and_a_new_package_are_seen() {
    let fleet = Fleet::new("flux: {kustomizations: [{name: shop, path: /apps}]}");
    let diff = || fleet.tool(BINARY).args(["diff", "--base=HEAD", "fleet"]).succeeds().stdout;
    let git = |line: &str| {
        fleet
            .tool("git")
            .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
            .args(line.split(' '))
            .succeeds()
    };
    git("init");
    git("commit --allow-empty --message=Start");
    fleet.put("apps/a.yaml", &workload("a")).put("apps/b.yaml", &workload("b")).render();
    assert_eq!(diff(), "edge-01: new, with a new key\n");
    fleet.commit().remove("apps/b.yaml");
    assert!(diff().starts_with("edge-01: deletes ConfigMap default/b from shop\n"));
}

#[test]
fn the_revision_is_known_to_be_of_the_same_repository() {
    let fleet = Fleet::new("delivery: inline\nflux: {sync: {path: /clusters/edge-01}}");
    fleet
        .put("clusters/edge-01/a.yaml", &workload("a"))
        .put("clusters/edge-01/b.yaml", &workload("b"))
        .commit();
    fleet.tool("git").args(["remote", "add", "origin", URL]).succeeds();
    fleet.after_render().commit();
    let diff = || fleet.tool(BINARY).args(["diff", "--base=HEAD", "--fail-on-delete", "fleet"]);
    assert_eq!(diff().succeeds().stdout, "No cluster changes.\n");
    fleet.remove("clusters/edge-01/a.yaml");
    assert!(diff().fails().stdout.contains("deletes ConfigMap default/a"));
}
