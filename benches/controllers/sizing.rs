//! What a fleet costs a running hub. One API server stands for all clusters, and runs no Flux.

use serde_json::{Value, json};

use crate::clock::seconds;
use crate::lab::api::{Api, GIT_REPOSITORIES, KUSTOMIZATIONS, name};
use crate::lab::{FLUX, Lab, Pace, ready_condition};
use crate::support::yaml::text;

const SIZES: [usize; 2] = [3, 30];

pub fn run() {
    println!(
        "\n| Clusters | Delivery | Steps | All new: last step ready | A commit: CPU | A commit: last step ready | An interval: CPU |"
    );
    println!("|---|---|---|---|---|---|---|");
    for clusters in SIZES {
        for delivery in ["folders", "inline"] {
            measure(clusters, delivery);
        }
    }
}

fn measure(count: usize, delivery: &str) {
    // With names of their own, the clusters' objects do not replace each other.
    let cluster = |number| json!({"name": format!("edge-{number}"), "keySecretName": format!("edge-{number}-age")});
    let mut clusters: Vec<Value> = (0..count).map(cluster).collect();
    let spec = json!({"delivery": delivery, "clusters": clusters, "flux": {"sync": {"name": "{cluster}"}}});
    let lab = Lab::start(spec, &[], Pace::Real);
    for number in 0..count {
        lab.hub().put_secret(
            FLUX,
            &format!("edge-{number}-kubeconfig"),
            &[("value", &lab.cluster().kubeconfig)],
        );
    }
    let [hub, cluster] = [lab.hub(), lab.cluster()].map(Api::of);
    let cpu = || lab.hub_controllers.iter().map(|controller| controller.cpu_seconds()).sum::<f64>();
    let all_steps = |holds: &dyn Fn(&Value) -> bool| {
        report_ready(&cluster);
        let steps = hub.list(&KUSTOMIZATIONS);
        steps.len() > count && steps.iter().all(|step| is_ready(step) && holds(step))
    };

    lab.render();
    let bring_up = seconds(|| lab.connect_hub(), |()| all_steps(&|_| true));

    // The commit changes each step of one cluster.
    clusters[0]["overrides"] = json!({"flux": {"interval": "11m"}});
    lab.fleet.set(json!({"clusters": clusters}));
    lab.render();
    let before = cpu();
    let has_commit = |step: &Value, commit: &str| {
        step["spec"]["sourceRef"]["kind"] != "GitRepository"
            || text(&step["status"]["lastAppliedRevision"]).ends_with(commit)
    };
    let delay =
        seconds(|| lab.push_with_webhook(), |commit| all_steps(&|step| has_commit(step, commit)));
    let of_commit = cpu() - before;

    // In an interval, each step runs once. Dependencies go first, as most are ready in a real one.
    let before = cpu();
    let steps = hub.list(&KUSTOMIZATIONS);
    for has_dependencies in [false, true] {
        let is_due = |step: &Value| step["spec"]["dependsOn"].is_array() == has_dependencies;
        let wake = || {
            for step in steps.iter().filter(|step| is_due(step)) {
                hub.patch(&KUSTOMIZATIONS, step, json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": "interval"}}}));
            }
        };
        seconds(wake, |()| {
            all_steps(&|step| {
                !is_due(step) || step["status"]["lastHandledReconcileAt"] == "interval"
            })
        });
    }
    let of_interval = cpu() - before;
    let steps = steps.iter().filter(|step| name(step) != FLUX).count();
    println!(
        "| {count} | `{delivery}` | {steps} | {bring_up:.0} s | {of_commit:.1} s | {delay:.0} s | {of_interval:.1} s |"
    );
}

fn is_ready(object: &Value) -> bool {
    ready_condition(object)["status"] == "True"
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
}

/// Does what the clusters' Flux would, as far as the hub's health checks can tell.
fn report_ready(cluster: &Api) {
    for resource in [GIT_REPOSITORIES, KUSTOMIZATIONS] {
        for object in cluster.list(&resource).iter().filter(|object| !is_ready(object)) {
            let ready = json!({"type": "Ready", "status": "True", "reason": "Succeeded", "message": "", "lastTransitionTime": "2000-01-01T00:00:00Z"});
            cluster.patch_status(&resource, object, json!({"observedGeneration": object["metadata"]["generation"], "conditions": [ready]}));
        }
    }
}
