//! A chart's release outlives its entry.

use serde_json::json;

use crate::lab::{FLUX, Lab, chart, names};
use crate::support::objects::password;
use crate::support::objects::{merge, workload};
use crate::support::servers::forge::{FORGE, PUBLIC};
use crate::support::yaml::{self, text};

fn remove_and_list_again(lab: &Lab) {
    let mut entry = chart("db");
    lab.fleet.set(json!({"charts": [entry]}));
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["db"]);
    let release = || lab.hub().get("helmrelease", FLUX, "edge-01-db");
    let version = || lab.cluster().get("configmap", "db", "db")["data"]["version"].take();
    let first = release();

    lab.fleet.set("charts: null");
    assert_eq!(lab.deliver(), claims, "removed");
    assert_eq!(release()["metadata"]["uid"], first["metadata"]["uid"]);
    assert_eq!(release()["spec"]["suspend"], true);
    lab.command("render").arg("--check").succeeds();

    // Flux uninstalls a release whose chart changes, and the HelmRelease is still there.
    let mut other_chart = entry.clone();
    other_chart["chart"] = "other".into();
    assert_eq!(lab.refusal_of(json!({"charts": [other_chart]})).codes(), ["prune"]);

    FORGE.push_chart("https", PUBLIC, "db", "1.1.0");
    entry["version"] = "1.1.0".into();
    lab.fleet.set(json!({"charts": [entry]}));
    assert_eq!(lab.deliver(), claims, "listed again");
    assert_eq!(release()["metadata"]["uid"], first["metadata"]["uid"]);
    assert_ne!(release()["spec"]["suspend"], true);
    assert_eq!(version(), "1.1.0");

    merge(&mut entry, json!({"name": "data", "chart": "db", "releaseName": "db"}));
    lab.fleet.set(json!({"charts": [entry]}));
    assert_eq!(lab.deliver(), claims, "renamed");
    let releases = lab.hub().admin.list("helmreleases").unwrap();
    let active = releases.iter().filter(|release| release["spec"]["suspend"] != true);
    assert_eq!(active.count(), 1, "two HelmReleases would upgrade one release in turns");
}

#[test]
fn a_removed_chart_keeps_its_release_and_comes_back_under_folders() {
    remove_and_list_again(&Lab::new("{}"));
}

#[test]
fn a_removed_chart_keeps_its_release_and_comes_back_under_inline() {
    let lab = Lab::new("delivery: inline");
    lab.fleet.put("fleet/clusters/edge-01/own.yaml", &workload("own"));
    remove_and_list_again(&lab);
}

#[test]
fn values_from_secrets_and_typed_variables_reach_helm_unchanged() {
    let sealed = format!("{},a\\b ${{x}}", password());
    let copied = "007, {a: b}";
    let mut entry = chart("db");
    entry["values"]["ingress"] = "{vars.ingress}".into();
    entry["valuesFrom"] = json!([
        {"seal": "db", "key": "file"},
        {"seal": "db", "key": "password", "targetPath": "auth.password"},
        {"copy": "shared", "key": "pin", "targetPath": "auth.pin"},
    ]);
    let lab = Lab::new(json!({"vars": {"ingress": false}, "charts": [entry]}));
    lab.fleet.put_secret("db", json!({"password": sealed, "file": "auth: {user: shop}\n"}));
    lab.hub().put_secret(FLUX, "shared", &[("pin", copied)]);
    lab.bring_up();

    let values = lab.cluster().get("configmap", "db", "db")["data"]["values"].take();
    let auth = json!({"user": "shop", "password": sealed, "pin": copied});
    assert_eq!(
        yaml::document(text(&values)),
        json!({"claim": "db", "ingress": false, "auth": auth})
    );
}
