//! Deletions that are easy to miss, and changes that only look like one.

use serde_json::json;

use crate::commands::diff::{compare_builds, fleet};
use crate::support::fleet::Fleet;
use crate::support::objects::{config_map, object, workload};
use crate::support::tools::BINARY;

const BASE: &str = "fleet/shop/base/kustomization.yaml";

#[track_caller]
fn assert_deletes(fleet: &Fleet, words: &str, change: impl FnOnce(&Fleet) -> &Fleet) {
    let printed = compare_builds(fleet.after_render(), change).fails().stdout;
    assert!(printed.lines().next().unwrap().contains(words), "no {words:?} in:\n{printed}");
}

#[test]
fn a_cluster_is_compared_with_the_one_that_had_its_kubeconfig() {
    let renamed = "clusters: [{name: edge-01, state: absent}, {name: berlin, kubeconfigSecret: {name: edge-01-kubeconfig}}]";
    let single = Fleet::new("{}");
    single.put("fleet/profiles/edge-01/apps/a.yaml", &workload("a"));
    assert_deletes(&single, "berlin: deletes ConfigMap default/a from apps", |fleet| {
        fleet.set(renamed).set("allow: {prune: [profiles/edge-01/apps]}")
    });
    let swapped = "clusters: [{name: a, groups: [prod], kubeconfigSecret: {name: c-kubeconfig}}, {name: c, kubeconfigSecret: {name: a-kubeconfig}}]";
    let printed = compare_builds(&fleet(), |fleet| fleet.set(swapped)).run().stdout;
    assert!(printed.contains("c: stops syncing apps-shop"), "{printed}");
}

#[test]
fn hiding_a_manifest_deletes_and_hiding_a_generated_kustomization_does_not() {
    assert_deletes(&fleet(), "ignore db.yaml", |fleet| fleet.set("fleet: {ignore: [db.yaml]}"));
    let hide: [fn(&Fleet) -> &Fleet; 3] = [
        |fleet| fleet.write("fleet/clusters/a/.sourceignore", "apps-shop.yaml\n"),
        |fleet| fleet.remove("fleet/clusters/a/apps-shop.yaml"),
        |fleet| fleet.write("fleet/clusters/a/kustomization.yaml", "resources: []\n"),
    ];
    for change in hide {
        let fleet = fleet();
        fleet.copy_folder(fleet.path("fleet"), "old/fleet");
        change(&fleet);
        let printed = fleet
            .tool(BINARY)
            .args(["diff", "--fail-on-delete"])
            .arg(fleet.path("old/fleet"))
            .arg(fleet.path("fleet"))
            .run()
            .stdout;
        assert!(!printed.contains("deletes"), "{printed}");
        assert!(printed.contains("a: stops syncing apps-shop, whose workloads stay"), "{printed}");
    }
}

#[test]
fn the_users_own_flux_kustomizations_are_followed() {
    let fleet = Fleet::new("{}");
    let mut nested =
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "team");
    nested["spec"] = json!({"path": "./fleet/team", "prune": true, "sourceRef": {"kind": "GitRepository", "name": "fleet"}});
    fleet
        .put("fleet/profiles/edge-01/apps/team.yaml", &nested)
        .put("fleet/team/a.yaml", &workload("a"))
        .put("fleet/team/b.yaml", &workload("b"));
    assert_deletes(
        &fleet,
        "deletes ConfigMap default/b from Kustomization flux-system/team",
        |fleet| fleet.remove("fleet/team/b.yaml"),
    );
}

#[test]
fn an_object_that_gets_another_name_or_leaves_a_list_is_deleted() {
    let with = |file: &str, text: &str| {
        let fleet = fleet();
        fleet.write(file, text);
        fleet
    };
    let fleet = with("fleet/shop/base/db.yaml", &config_map("ns-${team}", "db").to_string());
    fleet.set("{vars: {team: a}, flux: {substitute: true}}");
    assert_deletes(&fleet, "ConfigMap ns-a/db", |fleet| fleet.set("vars: {team: b}"));

    let list = |names: &[&str]| {
        json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(names.iter().map(|name| workload(name)))}).to_string()
    };
    let fleet = with("fleet/shop/base/db.yaml", &list(&["x", "y"]));
    assert_deletes(&fleet, "ConfigMap default/y", |fleet| {
        fleet.write("fleet/shop/base/db.yaml", list(&["x"]))
    });

    for (text, words) in [
        ("{resources: [web.yaml, db.yaml], configMapGenerator: [{name: env}]}", "ConfigMap env"),
        (
            "resources: [web.yaml, db.yaml, 'https://example.com/a?ref=1']",
            "everything from https://example.com/a ",
        ),
    ] {
        assert_deletes(&with(BASE, text), words, |fleet| {
            fleet.write(BASE, "resources: [web.yaml, db.yaml]")
        });
    }
}

#[test]
fn an_overridden_namespace_and_a_broken_file_delete_nothing() {
    let fleet = fleet();
    fleet.write("fleet/shop/prod/kustomization.yaml", "{resources: [../base], namespace: shop}");
    compare_builds(&fleet, |fleet| {
        fleet
            .put("fleet/shop/base/db.yaml", &config_map("shop", "db"))
            .write(BASE, "{resources: [web.yaml, db.yaml], namespace: x}")
    })
    .succeeds();
    let command = compare_builds(&fleet, |fleet| fleet);
    fleet.write("fleet/shop/base/db.yaml", "a: [");
    let output = command.fails();
    assert_eq!(output.codes(), ["broken-folder"]);
    let printed = output.stdout;
    assert!(!printed.contains("deletes"), "{printed}");
    assert!(
        printed.contains("makes apps-shop fail, since shop/base/db.yaml cannot be built"),
        "{printed}"
    );
}

#[test]
fn without_a_hub_only_a_changed_step_asks_for_apply() {
    let fleet = Fleet::new("delivery: direct").rendered();
    for (changes, needs_apply) in
        [("fleet: {branch: next}", true), ("flux: {version: v2.8.7}", false)]
    {
        assert_eq!(
            compare_builds(&fleet, |fleet| fleet.set(changes)).succeeds().stdout.contains("apply"),
            needs_apply,
            "{changes}"
        );
    }
}

#[test]
fn a_deletion_policy_and_a_label_count_as_they_do_for_flux() {
    let file = "fleet/profiles/edge-01/apps/a.yaml";
    let removal = |object| {
        let fleet = Fleet::new("{}");
        compare_builds(fleet.put(file, &object).after_render(), |fleet| fleet.remove(file))
            .run()
            .stdout
    };
    for (prune, policy, deletes) in
        [(true, "MirrorPrune", true), (false, "Delete", true), (true, "Orphan", false)]
    {
        let mut own =
            object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "own");
        own["spec"] = json!({"path": "./own", "prune": prune, "deletionPolicy": policy, "sourceRef": {"kind": "GitRepository", "name": "fleet"}});
        let printed = removal(own);
        assert_eq!(!printed.contains("whose workloads stay"), deletes, "{policy}: {printed}");
    }
    let mut kept = workload("a");
    kept["metadata"]["labels"] = json!({"kustomize.toolkit.fluxcd.io/prune": "Disabled"});
    assert!(!removal(kept).contains("deletes"));
}

#[test]
fn a_cluster_that_is_resumed_with_a_new_ignore_rule_deletes() {
    let fleet = Fleet::new("cluster: {state: suspended}");
    assert_deletes(&fleet, "ignore db.yaml", |fleet| {
        fleet.set("cluster: {state: null}\nfleet: {ignore: [db.yaml]}")
    });
}

#[test]
fn an_inline_package_without_a_remote_is_compared_by_the_folders_that_it_has() {
    let fleet = fleet();
    fleet.set("delivery: inline");
    assert_deletes(&fleet, "ConfigMap default/db", |fleet| {
        fleet.write(BASE, "resources: [web.yaml]")
    });
}
