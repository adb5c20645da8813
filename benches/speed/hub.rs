//! A model of the hub's work: it counts reconciliations, and times one of each kind.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::bench::Bench;
use crate::measure::medians;
use crate::support::files::{self, Snapshot};
use crate::support::{flux_manifests, yaml};
use crate::table::time;

/// The steps' default interval.
const INTERVAL: f64 = 600.0;
/// The share of its time that a worker should spend on unchanged steps.
const LOAD: f64 = 0.5;

pub fn run(bench: &Bench) {
    files::write(
        &bench.folder.join("flux/gotk-components.yaml"),
        flux_manifests::for_version("v2.8.8"),
    );
    println!(
        "\n| Clusters | Delivery | Files in Git | One step | Steps that a commit starts | Their work | Work in each interval | Workers |\n|---|---|---|---|---|---|---|---|"
    );
    for clusters in [10, 100, 1000] {
        for delivery in ["folders", "inline"] {
            let config = bench
                .config(clusters)
                .replace("spec:\n", &format!("spec:\n  delivery: {delivery}\n"));
            bench.render("hub", config.clone());
            let before = steps(bench);
            files::write(
                &bench.folder.join("hub/fleet/bootstrap.yaml"),
                config + "    overrides: {fleet: {branch: next}}\n",
            );
            bench.command(&["render", "hub/fleet"]).output();
            let after = steps(bench);

            // A new revision starts every Kustomization of that source, and an edit only its own.
            let reads_git = |step: &Value| step["spec"]["sourceRef"]["kind"] == "GitRepository";
            let unchanged: BTreeSet<String> = before.iter().map(Value::to_string).collect();
            let started = after
                .iter()
                .filter(|step| reads_git(step) || !unchanged.contains(&step.to_string()))
                .count();
            let flux = yaml::find(&after, "Kustomization", "edge-00001-flux");
            let sync = yaml::find(&after, "Kustomization", "edge-00001-sync");
            let [flux, step] = [flux, sync].map(|step| {
                reconciliation(bench, step, if reads_git(step) { "hub" } else { "flux" })
            });
            let periodic = clusters as f64 * flux + (after.len() - clusters) as f64 * step;
            println!(
                "| {clusters} | `{delivery}` | {} | {} | {started} | {} | {} | {} |",
                Snapshot::of(&bench.folder.join("hub")).0.len(),
                time(step),
                time(started as f64 * step),
                time(periodic),
                (periodic / INTERVAL / LOAD).ceil()
            );
        }
    }
}

fn steps(bench: &Bench) -> Vec<Value> {
    let files = Snapshot::of(&bench.folder.join("hub/fleet/hub")).0.into_values();
    let objects = files.flat_map(|text| yaml::documents(str::from_utf8(&text).unwrap()));
    objects.filter(|object| object["kind"] == "Kustomization").collect()
}

/// The seconds that it takes to unpack the step's source, build the step and delete the files.
fn reconciliation(bench: &Bench, step: &Value, source: &str) -> f64 {
    files::write(&bench.folder.join("step.json"), step.to_string());
    bench.job(&["tar", "-czf", "artifact.tgz", "-C", source, "."]).output();
    let name = yaml::text(&step["metadata"]["name"]);
    let path = yaml::text(&step["spec"]["path"]);
    let script = format!(
        "mkdir work && tar -xzf artifact.tgz -C work &&
        flux build kustomization {name} --dry-run --kustomization-file=step.json --path=work/{path} && rm -r work"
    );
    // A controller is already running, so the program's start is not its work.
    let [whole, start] =
        medians(7, [&bench.job(&["bash", "-c", &script]), &bench.job(&["flux", "--version"])]);
    whole - start
}
