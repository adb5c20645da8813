//! `diff --base`, and changes to the user's files.

use crate::commands::diff::{compare_builds, fleet};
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

#[test]
fn a_file_of_the_users_is_followed_through_kustomize_to_its_clusters() {
    let fleet = fleet();
    let printed = compare_builds(&fleet, |fleet| {
        fleet.write(
            "fleet/shop/base/web.yaml",
            fleet.read("fleet/shop/base/web.yaml") + "data: {a: b}\n",
        )
    })
    .succeeds()
    .stdout;
    assert_eq!(printed, "2 clusters (prod): changes shop/base/web.yaml in apps-shop\n");
    let printed = compare_builds(&fleet, |fleet| {
        fleet.replace("fleet/shop/base/kustomization.yaml", ", db.yaml", "")
    })
    .fails()
    .stdout;
    assert!(
        printed.starts_with("2 clusters (prod): deletes ConfigMap default/db from apps-shop\n"),
        "{printed}"
    );
    let printed = compare_builds(&fleet, |fleet| {
        fleet
            .write("fleet/shop/prod/kustomization.yaml", "{resources: [../base], namespace: new}\n")
    })
    .fails()
    .stdout;
    assert!(printed.contains("deletes ConfigMap default/web"), "{printed}");
}

#[test]
fn without_a_hub_a_changed_input_of_a_generator_needs_apply() {
    let fleet = Fleet::new("delivery: direct\npackages: {staged: [{name: cni, path: cni}]}");
    fleet
        .write("fleet/cni/kustomization.yaml", "configMapGenerator: [{name: a, envs: [a.env]}]\n")
        .write("fleet/cni/a.env", "a=1\n");
    let printed =
        compare_builds(fleet.after_render(), |fleet| fleet.write("fleet/cni/a.env", "a=2\n"))
            .succeeds()
            .stdout;
    assert!(printed.contains("needs `bootstrap-cluster apply`"), "{printed}");
}

#[test]
fn a_branch_is_compared_with_where_it_left_the_base() {
    let fleet = fleet();
    let git = |line: &str| fleet.tool("git").args(line.split(' ')).succeeds();
    fleet.commit();
    git("branch topic");
    fleet.put("fleet/profiles/a/apps/theirs.yaml", &workload("theirs")).commit();
    git("switch topic");
    fleet.put("fleet/profiles/a/apps/mine.yaml", &workload("mine")).commit();
    let diff = || fleet.tool(BINARY).args(["diff", "--fail-on-delete", "--base=main", "fleet"]);
    assert_eq!(diff().succeeds().stdout, "a: adds profiles/a/apps/mine.yaml to apps\n");
    diff()
        .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .fails_with("safe.directory");
}
