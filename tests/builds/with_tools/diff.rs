//! What `diff` counts as a deletion, beyond an object that leaves its build.

use serde_json::{Value, json};

use crate::builds::{APPS, kustomization, release};
use crate::commands::diff::compare_builds;
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{config_map, object, secret, workload};
use crate::support::spy::Spy;

const CONTROLLERS: &str = "fleet/profiles/edge-01/infra-controllers";

#[test]
fn a_move_deletes_unless_the_new_folder_comes_first() {
    let moved = |from: &str, to: &str| {
        let fleet = Fleet::new("{}");
        fleet.put(&format!("{from}/a.yaml"), &workload("a")).render();
        compare_builds(&fleet, |fleet| {
            fleet.remove(&format!("{from}/a.yaml")).put(&format!("{to}/a.yaml"), &workload("a"))
        })
        .run()
    };
    assert!(
        !moved(CONTROLLERS, APPS)
            .assert_says(
                "deletes ConfigMap default/a from infra-controllers before apps can take over"
            )
            .success()
    );
    assert!(moved(APPS, CONTROLLERS).success());
}

#[test]
fn a_release_that_flux_would_uninstall_first_is_deleted() {
    let file = format!("{APPS}/db.yaml");
    let changed = |changes: Value| {
        let fleet = Fleet::new("{}");
        fleet.put(&file, &release("shop", "db", json!({}))).render();
        compare_builds(&fleet, |fleet| fleet.put(&file, &release("shop", "db", changes))).run()
    };
    for (changes, words) in [
        (json!({"releaseName": "other"}), "another release name"),
        (json!({"releaseName": "db", "targetNamespace": "other"}), "another target namespace"),
        (json!({"storageNamespace": "other"}), "another storage namespace"),
        (json!({"chart": {"spec": {"chart": "fork"}}}), "another chart"),
    ] {
        assert!(!changed(changes).assert_says(words).success());
    }
    let same = json!({"releaseName": "db", "targetNamespace": "shop", "chart": {"spec": {"version": "2.0.0"}}});
    assert!(changed(same).success());
}

#[test]
fn the_chart_of_an_oci_repository_counts() {
    let fleet = Fleet::new("{}");
    let source = |url: &str| {
        let mut source = object("source.toolkit.fluxcd.io/v1", "OCIRepository", "shop", "db");
        source["spec"] = json!({"url": url});
        source
    };
    let by_reference = json!({"chart": null, "chartRef": {"kind": "OCIRepository", "name": "db"}});
    let file = format!("{CONTROLLERS}/source.yaml");
    fleet
        .put(&format!("{APPS}/db.yaml"), &release("shop", "db", by_reference))
        .put(&file, &source("oci://a/db"))
        .render();
    compare_builds(&fleet, |fleet| fleet.put(&file, &source("oci://mirror/db"))).succeeds();
    compare_builds(&fleet, |fleet| fleet.put(&file, &source("oci://mirror/fork")))
        .fails()
        .assert_says("another chart");
}

#[test]
fn a_variable_that_changes_a_path_deletes_what_the_old_folder_had() {
    let fleet = Fleet::new("{vars: {tier: gold}, flux: {substitute: true}}");
    fleet
        .put(&format!("{APPS}/tier.yaml"), &kustomization("tier", "./fleet/${tier}", json!({})))
        .put("fleet/gold/a.yaml", &workload("a"))
        .put("fleet/silver/b.yaml", &workload("b"))
        .render();
    let output = compare_builds(&fleet, |fleet| fleet.set("vars: {tier: silver}")).fails();
    output.assert_says("deletes ConfigMap default/a from Kustomization flux-system/tier");
}

#[test]
fn a_config_map_of_the_users_reaches_the_folders_that_read_it() {
    let fleet = Fleet::new("{}");
    let settings = |team: &str| {
        let mut settings = config_map("flux-system", "settings");
        settings["data"] = json!({"team": team});
        settings
    };
    let file = format!("{CONTROLLERS}/settings.yaml");
    let from =
        json!({"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}});
    fleet
        .put(&file, &settings("a"))
        .put(&format!("{APPS}/team.yaml"), &kustomization("team", "./fleet/team", from))
        .put("fleet/team/a.yaml", &config_map("${team}", "web"))
        .render();
    compare_builds(&fleet, |fleet| fleet.put(&file, &settings("b")))
        .fails()
        .assert_says("deletes ConfigMap a/web");
}

#[test]
fn the_kustomizations_of_a_removed_entry_keep_running() {
    let fleet = Fleet::new("flux: {kustomizations: [{name: teams, path: teams}]}");
    fleet
        .put("fleet/teams/a.yaml", &kustomization("a", "./fleet/a", json!({})))
        .put("fleet/a/a.yaml", &workload("a"))
        .render();
    let printed = compare_builds(&fleet, |fleet| fleet.configure("{}")).succeeds().stdout;
    assert_eq!(printed, "edge-01: stops syncing teams, whose workloads stay\n");
}

#[test]
fn a_key_that_a_sealed_file_gains_is_named() {
    let fleet = Fleet::new("{}").rendered();
    let file = format!("{APPS}/db.yaml");
    fleet.put_sealed(
        &file,
        "edge-01",
        &secret("shop", "db", json!({"password": "hunter2-hunter2"})),
    );
    let key = AgeKey::generate().recipient;
    let output = compare_builds(&fleet, |fleet| {
        let rotate = fleet.tool("sops").args(["rotate", "-i", "--add-age", &key, &file]);
        rotate.env("SOPS_AGE_KEY", &fleet.hub_key.identity).succeeds();
        fleet
    });
    output.succeeds().assert_says(&format!("seals Secrets of apps to the key {key}"));
}

#[test]
fn only_the_folders_that_a_change_reaches_are_built() {
    let fleet = Fleet::new("clusters: [a, b]");
    for folder in ["a/apps", "a/infra-configs", "b/apps"] {
        fleet.put(&format!("fleet/profiles/{folder}/a.yaml"), &workload(&folder.replace('/', "-")));
    }
    let command = compare_builds(fleet.after_render(), |fleet| {
        fleet.put("fleet/profiles/a/apps/b.yaml", &workload("b"))
    });
    let spy = Spy::on(&["flux"]);
    spy.watch(command).succeeds();
    let calls = spy.log();
    assert_eq!(
        calls.lines().filter(|call| call.contains("profiles/a/apps ")).count(),
        2,
        "{calls}"
    );
    assert_eq!(calls.lines().count(), 2, "{calls}");
}

#[test]
fn the_repair_of_a_broken_build_may_delete() {
    let fleet = Fleet::new("{}");
    let file = format!("{APPS}/shop/kustomization.yaml");
    fleet.write(&file, "transformers: [gone.yaml]").render();
    compare_builds(&fleet, |fleet| fleet.write(&file, "resources: []"))
        .fails()
        .assert_says("may delete from apps");
}

#[test]
fn a_source_of_the_users_that_fetches_less_deletes() {
    let file = format!("{APPS}/source.yaml");
    let source = |spec: Value| {
        let mut source =
            object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "own");
        source["spec"] = spec;
        source
    };
    for (spec, words, passes) in [
        (json!({"ignore": "/apps"}), "ignore /apps", false),
        (json!({"sparseCheckout": ["clusters"]}), "check out only clusters", false),
        (json!({"ref": {"branch": "next"}}), "at next instead", true),
    ] {
        let fleet = Fleet::new("{}");
        let own = kustomization("own", "./", json!({"sourceRef": {"name": "own"}}));
        fleet.put(&file, &source(json!({}))).put(&format!("{APPS}/own.yaml"), &own).render();
        let output = compare_builds(&fleet, |fleet| fleet.put(&file, &source(spec))).run();
        assert_eq!(output.assert_says(words).success(), passes);
    }
}
