//! Edits that would delete are refused. Where the user overrules that, they delete what was named.

use serde_json::json;

use crate::lab::{FLUX, Lab, Order, chart, flux_artifact, names, without};
use crate::support::command::Output;
use crate::support::objects::{namespace, workload};
use crate::support::yaml;

/// Adds the line that the only error prints to the config, as a user would.
#[track_caller]
fn overrule(lab: &Lab, refusal: &Output) {
    assert_eq!(refusal.codes(), ["prune"]);
    let mut quoted = refusal.stderr.split('`').skip(1).step_by(2);
    let line = quoted.find(|text| text.starts_with("allow:")).expect("no line to overrule it");
    lab.fleet.set(yaml::document(line));
}

#[test]
fn an_edit_that_would_prune_stops_the_run_until_it_is_allowed() {
    // The hub reads the repository's index only once.
    let other_name = chart("cache")["name"].take();
    let lab = Lab::new(json!({ "hub": {"resources": ["sites/*.yaml"]},
        "flux": {
            "profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]},
            "kustomizations": [{"name": "reports", "path": "shared/reports"}],
        },
        "packages": {"staged": [{"name": "storage", "path": "staged/storage"}]},
        "charts": [chart("db")],
    }));
    lab.put_claim("profiles/edge-01/apps", "own")
        .put_claim("shared/shop", "shop")
        .put_claim("shared/reports", "reports")
        .put_claim("staged/storage", "storage");
    lab.fleet
        .put("fleet/shared/other/other.yaml", &workload("other"))
        .put("fleet/profiles/edge-01/infra-configs/team.yaml", &namespace("team"))
        .put("fleet/sites/a.yaml", &workload("site-a"))
        .put("fleet/sites/b.yaml", &workload("site-b"));
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["db", "own", "reports", "shop", "storage"]);

    let other_path =
        json!({"flux": {"profiles": {"apps": [{"name": "shop", "path": "shared/other"}]}}});
    let mut other_chart = chart("db");
    other_chart["chart"] = other_name;
    let other_chart = json!({"charts": [other_chart]});
    let reports = json!({"name": "reports", "path": "shared/reports", "targetNamespace": "team"});
    for changes in [
        other_path.clone(),
        other_chart.clone(),
        json!({"flux": {"kustomizations": [reports]}}),
        json!({"flux": {
            "sources": [{"name": "other", "url": lab.repository.url}],
            "kustomizations": [{"name": "reports", "path": "reports", "source": "other"}],
        }}),
        json!({"packages": {"staged": [{"name": "storage", "path": "shared/other"}]}}),
        json!({"hub": {"resources": ["sites/a.yaml"]}}),
    ] {
        assert_eq!(lab.refusal_of(changes.clone()).codes(), ["prune"], "{changes}");
    }
    assert_eq!(lab.deliver(), claims, "nothing but refusals");

    lab.fleet.set(other_path);
    overrule(&lab, &lab.refusal());
    let claims = without(&claims, &["shop"]);
    assert_eq!(lab.deliver(), claims, "another path");

    lab.move_path("sites/b.yaml", "sites/b.yml");
    overrule(&lab, &lab.refusal());
    assert_eq!(lab.deliver(), claims, "a file left the hub's listing");
    assert!(lab.hub().has("configmap", "default", "site-a"));
    assert!(!lab.hub().has("configmap", "default", "site-b"));

    lab.fleet.set(other_chart);
    overrule(&lab, &lab.refusal());
    let reinstalled = lab.deliver();
    assert_ne!(reinstalled["db"], claims["db"], "another chart");
    assert_eq!(without(&reinstalled, &["db"]), without(&claims, &["db"]));
}

#[test]
fn a_section_that_is_added_leaves_flux_as_the_config_says() {
    // The lab's Flux comes from the forge, which a config without `flux` can only say in a patch.
    let lab = Lab::new("flux: null");
    let patch = json!({"spec": {"url": flux_artifact()}}).to_string();
    let patches = json!([{"target": {"kind": "OCIRepository"}, "patch": patch}]);
    lab.fleet.set(json!({"outputPatches": patches}));
    let claims = lab.put_claim("profiles/edge-01/apps", "own").bring_up();
    assert_eq!(names(&claims), ["own"]);

    lab.put_claim("staged/storage", "storage");
    lab.fleet.set("packages: {staged: [{name: storage, path: staged/storage}]}");
    lab.refusal().assert_stderr_has("flux: {}").assert_stderr_has("flux: false");

    lab.fleet.set("flux: {}");
    let with_storage = lab.deliver();
    assert_eq!(without(&with_storage, &["storage"]), claims);
    assert!(lab.hub().has("kustomization", FLUX, "edge-01-sync"));

    // The cluster's Flux is left to itself, and need not be ready.
    lab.fleet.set("{flux: false, outputPatches: null}");
    lab.render();
    lab.push(Order::BottomUp);
    assert_eq!(lab.claims(), with_storage);
    assert!(!lab.hub().has("kustomization", FLUX, "edge-01-sync"));
    assert!(lab.cluster().has("deployment", FLUX, "kustomize-controller"));
}
