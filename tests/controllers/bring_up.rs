//! A cluster comes up under each delivery, recovers from a bad start, and gets a new Flux.

use serde_json::json;

use crate::lab::{FLUX, Lab, chart, names, ready_condition};
use crate::support::fleet::sealed_auth;
use crate::support::objects::{config_map, namespace};
use crate::support::servers::forge::{FORGE, PUBLIC, USER};
use crate::support::yaml::{elements, text};

fn with_sealed_login(changes: &str, password: &str) -> Lab {
    let lab = Lab::new(changes);
    lab.fleet.set(sealed_auth()).put_secret("git", json!({"username": USER, "password": password}));
    lab
}

#[test]
fn inline_steps_bring_a_cluster_up() {
    let lab = Lab::new("delivery: inline");
    lab.put_claim("clusters/edge-01", "data");
    assert_eq!(names(&lab.bring_up()), ["data"]);
}

#[test]
fn apply_brings_a_cluster_up() {
    let lab = with_sealed_login("delivery: direct", &FORGE.password);
    lab.put_claim("profiles/edge-01/apps", "data").render();
    lab.repository.push(&lab.fleet);
    lab.command_on(lab.cluster(), "apply").succeeds();
    lab.wait_until_synced();
    assert_eq!(names(&lab.claims()), ["data"]);
    lab.command_on(lab.cluster(), "status").succeeds();
}

#[test]
fn a_wrong_password_is_corrected_in_the_config() {
    let lab = with_sealed_login("{}", "not-the-password");
    lab.put_claim("profiles/edge-01/apps", "data").render();
    lab.connect_hub();
    lab.wait_until("the cluster fails to fetch", || {
        lab.cluster().has("crd", "", "gitrepositories.source.toolkit.fluxcd.io")
            && lab
                .cluster()
                .find("gitrepository", FLUX, "fleet")
                .is_some_and(|source| ready_condition(&source)["status"] == "False")
    });
    lab.command_on(lab.hub(), "status").fails().assert_says("waits for sync");

    lab.fleet.put_secret("git", json!({"username": USER, "password": FORGE.password}));
    lab.render();
    lab.push_with_webhook();
    lab.wait_until_synced();
    assert_eq!(names(&lab.claims()), ["data"]);
}

#[test]
fn outside_a_clone_status_lets_the_hub_finish_with_a_commit() {
    let lab = Lab::new("{}");
    lab.bring_up();
    lab.fleet.write("README.md", "The fleet.\n");
    let commit = lab.push_with_webhook();
    lab.fleet.remove(".git");
    lab.wait_until("the hub has fetched", || {
        let source = lab.hub().get("gitrepository", FLUX, FLUX);
        text(&source["status"]["artifact"]["revision"]).ends_with(&commit)
    });
    lab.command_on(lab.hub(), "status").succeeds().assert_says(&commit[..7]);
}

#[test]
fn only_a_new_version_has_the_hub_apply_flux_again() {
    let lab = Lab::new("{}");
    lab.put_claim("profiles/edge-01/apps", "data");
    let claims = lab.bring_up();
    let passes = || {
        let step = lab.hub().get("kustomization", FLUX, "edge-01-flux");
        elements(&step["status"]["history"])
            .iter()
            .filter_map(|each| each["totalReconciliations"].as_u64())
            .sum::<u64>()
    };
    let before = passes();
    lab.fleet.write("README.md", "The fleet.\n");
    lab.push_with_webhook();
    lab.command_on(lab.hub(), "status").succeeds();
    lab.wait_until_synced();
    assert_eq!(passes(), before);

    FORGE.push_flux(PUBLIC, "v2.8.9");
    lab.fleet.set("flux: {version: v2.8.9}");
    assert_eq!(lab.deliver(), claims);
    lab.wait_until("the cluster has the new Flux", || {
        let controller = lab.cluster().get("deployment", FLUX, "kustomize-controller");
        controller["metadata"]["labels"]["app.kubernetes.io/version"] == "v2.8.9"
    });
}

#[test]
fn a_cluster_that_is_rebuilt_while_its_chart_fails_gets_the_chart() {
    let mut entry = chart("db");
    entry["before"] = json!(["flux"]);
    let lab = Lab::new(json!({"charts": [entry]}));
    let mut obstacle = config_map("db", "db");
    obstacle["immutable"] = true.into();
    lab.cluster().apply_objects(&[namespace("db"), obstacle]);
    lab.render();
    lab.connect_hub();
    let release = || lab.hub().find("helmrelease", FLUX, "edge-01-db").unwrap_or_default();
    lab.wait_until("the install fails", || {
        ready_condition(&release())["reason"] == "InstallFailed"
    });

    // A new cluster has neither the obstacle nor Helm's record of the release.
    lab.cluster().kubectl(&["delete", "--namespace=db", "secrets,configmaps", "--all"]).succeeds();
    let wake = [
        "annotate",
        "--namespace",
        FLUX,
        "helmrelease/edge-01-db",
        "reconcile.fluxcd.io/requestedAt=now",
    ];
    lab.hub().kubectl(&wake).succeeds();
    lab.wait_until_synced();
    assert_eq!(lab.cluster().get("configmap", "db", "db")["data"]["version"], "1.0.0");
}
