//! How long users wait, with a hub that has Flux's default flags.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::clock::seconds;
use crate::lab::api::{Api, CLAIMS, name};
use crate::lab::{CONTROLLERS, FLUX, Lab, Pace, chart, claim};
use crate::support::fleet::sealed_auth;
use crate::support::servers::forge::{FORGE, PUBLIC, USER};

const APPS: &str = "profiles/edge-01/apps";

/// Returns whether every goal is met.
pub fn run() -> bool {
    println!("| Wait | Measured | Goal |\n|---|---|---|");
    let mut is_met = true;
    let mut row = |what: &str, seconds: f64, goal: f64| {
        is_met &= seconds <= goal;
        println!("| {what} | {seconds:.0} s | {goal} s |");
    };
    for delivery in ["inline", "direct", "folders"] {
        let (lab, seconds) = new_cluster(delivery);
        row(&format!("a new cluster until its apps are applied, with `{delivery}`"), seconds, 45.0);
        if delivery == "folders" {
            lab.wait_until_synced();
            row("a commit until it is applied in `apps`, worst of three", commit(&lab), 15.0);
            row("a fix after a commit that is unhealthy", fix(&lab), 20.0);
            row(
                "a chart's upgrade, while five clusters are missing and five are down",
                chart_upgrade(&lab),
                90.0,
            );
        }
    }
    is_met
}

fn until_claim<T>(lab: &Lab, claim: &str, act: impl FnOnce() -> T) -> f64 {
    let api = Api::of(lab.cluster());
    seconds(act, |_| api.list(&CLAIMS).iter().any(|each| name(each) == claim))
}

fn new_cluster(delivery: &str) -> (Lab, f64) {
    let lab = Lab::start(json!({"delivery": delivery}), &CONTROLLERS, Pace::Real);
    lab.put_claim(if delivery == "inline" { "clusters/edge-01" } else { APPS }, "first");
    if delivery == "direct" {
        lab.fleet
            .set(sealed_auth())
            .put_secret("git", json!({"username": USER, "password": FORGE.password}));
    }
    lab.render();
    let seconds = until_claim(&lab, "first", || {
        if delivery == "direct" {
            lab.repository.push(&lab.fleet);
            lab.command_on(lab.cluster(), "apply").succeeds();
        } else {
            lab.connect_hub();
        }
    });
    (lab, seconds)
}

fn commit(lab: &Lab) -> f64 {
    let mut worst: f64 = 0.0;
    for name in ["a", "b", "c"] {
        lab.put_claim(APPS, name);
        worst = worst.max(until_claim(lab, name, || lab.push_with_webhook()));
        lab.wait_until_synced();
    }
    worst
}

fn fix(lab: &Lab) -> f64 {
    let file = "fleet/profiles/edge-01/infra-controllers/data.yaml";
    let mut unbound = claim("unbound");
    unbound["spec"]["storageClassName"] = "missing".into();
    lab.fleet.put(file, &unbound);
    until_claim(lab, "unbound", || lab.push_with_webhook());
    lab.fleet.put(file, &claim("fixed"));
    until_claim(lab, "fixed", || lab.push_with_webhook())
}

fn chart_upgrade(lab: &Lab) -> f64 {
    let mut entry = chart("cni");
    entry["before"] = json!(["flux"]);
    lab.fleet.set(json!({"charts": [entry]}));
    lab.deliver();

    let mut clusters: Vec<Value> = vec!["edge-01".into()];
    // Nothing listens on port 1.
    let (start, rest) = lab.cluster().kubeconfig.split_once("127.0.0.1:").unwrap();
    let down =
        format!("{start}127.0.0.1:1{}", rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    for number in 0..5 {
        clusters.extend([format!("missing-{number}"), format!("down-{number}")].map(Value::from));
        lab.hub().put_secret(FLUX, &format!("down-{number}-kubeconfig"), &[("value", &down)]);
    }
    lab.fleet.set(json!({"clusters": clusters}));
    lab.render();
    lab.push_with_webhook();
    thread::sleep(Duration::from_secs(20));

    FORGE.push_chart("https", PUBLIC, "cni", "1.1.0");
    let wake = [
        "annotate",
        "--namespace",
        FLUX,
        "helmrepositories",
        "--all",
        "reconcile.fluxcd.io/requestedAt=now",
    ];
    lab.hub().kubectl(&wake).succeeds();
    entry["version"] = "1.1.0".into();
    lab.fleet.set(json!({"charts": [entry]}));
    lab.render();
    seconds(
        || lab.push_with_webhook(),
        |_| lab.cluster().get("configmap", "cni", "cni")["data"]["version"] == "1.1.0",
    )
}
