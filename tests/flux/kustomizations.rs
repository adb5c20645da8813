//! The options of profiles, Kustomizations and staged packages, and `outputPatches`.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, carried_by, sealed_auth};
use crate::support::objects::login;
use crate::support::yaml::elements;

const OPTIONS: &str = "name: a, path: /a, timeout: 9m, retryInterval: 2m, serviceAccountName: deployer, substitute: true,
    healthChecks: [{apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop}],
    patches: [{target: {kind: A}, patch: '[{op: remove, path: /b}]'}]";

#[test]
fn every_kind_of_entry_takes_the_same_options() {
    let fleet = Fleet::new(&format!(
        "{{vars: {{x: z}}, flux: {{profiles: {{apps: [{{{OPTIONS}}}]}}, kustomizations: [{{{OPTIONS}}}]}}, packages: {{staged: [{{{OPTIONS}}}]}}}}"
    )).rendered();
    for spec in [fleet.synced("fleet-apps-a"), fleet.synced("fleet-a"), fleet.step("a")] {
        let texts =
            ["path", "timeout", "retryInterval", "serviceAccountName"].map(|key| &spec[key]);
        assert_eq!(texts, ["./a", "9m", "2m", "deployer"]);
        assert!(spec["wait"].is_null() && spec["healthChecks"][0]["name"] == "web");
        assert_eq!(
            spec["patches"].as_array().unwrap().last().unwrap()["target"],
            json!({"kind": "A"})
        );
    }
    assert_eq!(
        fleet.synced("fleet-a")["postBuild"],
        json!({"substituteFrom": [{"kind": "ConfigMap", "name": "fleet-vars"}]})
    );
    assert_eq!(
        fleet.step("a")["postBuild"],
        json!({"substitute": {"cluster": "edge-01", "x": "z"}})
    );
    assert!(fleet.synced("fleet-apps")["postBuild"].is_null());
}

#[test]
fn output_patches_have_the_last_word_under_each_delivery() {
    let patches = r#"outputPatches:
        - {target: {kind: GitRepository}, patch: "spec: {interval: 5m}"}
        - {target: {kind: Kustomization, name: ".*-flux"}, patch: '[{op: replace, path: /spec/timeout, value: 20m}]'}
        - patch: "{apiVersion: any/v1, kind: Kustomization, metadata: {name: fleet, labels: {team: '{vars.cluster}'}}}"
    "#;
    let fleet = Fleet::new(patches);
    assert_eq!(fleet.render().stderr, "");
    let in_folder = fleet.documents("fleet/bootstrap/edge-01/sync/sync.yaml");
    fleet.set("delivery: inline").render();
    for objects in [in_folder, carried_by(&fleet.step_object("edge-01", "sync"))] {
        assert_eq!(objects[0]["spec"]["interval"], "5m");
        assert_eq!(objects[1]["metadata"]["labels"], json!({"team": "edge-01"}));
        assert_eq!(objects[1]["apiVersion"], "kustomize.toolkit.fluxcd.io/v1");
    }
    assert_eq!(fleet.step("flux")["timeout"], "20m");
    fleet.assert_up_to_date();
}

#[test]
fn a_patch_gets_a_warning_only_if_it_matches_for_no_cluster() {
    let fleet = Fleet::new(
        "{clusters: [a, b], outputPatches: [{target: {name: a-sync}, patch: 'spec: {force: true}'}, {target: {kind: Secret}, patch: 'type: x'}]}",
    );
    let output = fleet.set(sealed_auth()).put("fleet/git.yaml", &login()).render();
    output
        .finding("warning", "bootstrap.yaml", "spec.outputPatches[1]")
        .assert_remedy_has("sealed");
    assert_eq!(output.codes(), ["no-match"], "{}", output.stderr);
}

#[test]
fn a_patch_cannot_change_an_identity_or_our_annotations() {
    for (patch, words) in [
        ("metadata: {name: other}", "cannot delete an object, or change"),
        ("[{op: replace, path: /kind, value: Other}]", "cannot delete an object, or change"),
        ("$patch: delete", "cannot delete"),
        ("metadata: {annotations: {bootstrap.fn.kpt.dev/id: null}}", "annotations"),
        (
            "metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}",
            "sets this annotation",
        ),
        ("[{op: remove, path: /spec/missing}]", "operation 1"),
        ("just text", "invalid patch"),
    ] {
        let fleet = Fleet::new(
            json!({"outputPatches": [{"target": {"kind": "GitRepository"}, "patch": patch}]}),
        );
        fleet.assert_refused(&[("outputPatches[0].patch", words)]);
    }
}

#[test]
fn the_clusters_kustomizations_retry_and_the_sync_watches_its_source() {
    let fleet = Fleet::new("flux: {interval: 1h, owner: cluster}").rendered();
    let own = fleet
        .objects("fleet/clusters")
        .into_iter()
        .chain([fleet.generated("Kustomization", "fleet")]);
    for object in own.filter(|object| object["kind"] == "Kustomization") {
        assert_eq!([&object["spec"]["retryInterval"], &object["spec"]["timeout"]], ["1m", "5m"]);
    }
    let kinds =
        |list: &Value| elements(list).iter().map(|entry| entry["kind"].clone()).collect::<Vec<_>>();
    for list in ["healthChecks", "healthCheckExprs"] {
        assert_eq!(kinds(&fleet.step("sync")[list]), ["GitRepository", "Kustomization"]);
    }
}
