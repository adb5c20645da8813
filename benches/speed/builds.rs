//! The commands that have Flux build, on 1,000 clusters in 10 groups that share 5 overlays.

use crate::bench::Bench;
use crate::inputs;
use crate::measure::medians;
use crate::table::{row, time};

const OVERLAYS: usize = 5;
const KUSTOMIZATION: &str = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, \
    metadata: {name: one, namespace: flux-system}, spec: {postBuild: {substitute: {cluster: a, site: b}}}}";

pub fn run(bench: &Bench) {
    bench.write("old", files(&bench.recipient));
    bench.command(&["render", "old/fleet"]).output();
    let edit = "rm -rf new && cp -r old new && sed -i 's/site-1}/moved}/' new/fleet/bootstrap.yaml";
    bench.job(&["bash", "-c", edit]).output();
    bench.command(&["render", "new/fleet"]).output();

    let check = bench.command(&["check", "old/fleet"]);
    assert_eq!(check.output(), "No mistakes in 1000 clusters, after 5 builds with Flux.\n");
    let diff = bench.command(&["diff", "old/fleet", "new/fleet"]);
    assert_eq!(diff.output(), "edge-00001: the variable site: site-1 to moved\n");
    let render = bench.command(&["render", "--check", "old/fleet"]);
    let flags = ["--dry-run", "--kustomization-file=old/one.yaml", "--path=old/fleet/overlays/0"];
    let build = bench.job(&[&["flux", "build", "kustomization", "one"][..], &flags].concat());

    let [check, build, diff, render] = medians(7, [&check, &build, &diff, &render]);
    row("`check` of 1,000 clusters", "one `flux build`", [check, build], time, Some(200.0));
    row("`diff` of one cluster's edit", "`render --check`", [diff, render], time, Some(3.0));
}

/// A base of ten applications, of which two use variables, and the overlays and the config.
fn files(recipient: &str) -> Vec<(String, String)> {
    let mut config = inputs::config(0, recipient);
    for number in 1..=1000 {
        config += &format!(
            "  - {{name: edge-{number:05}, groups: [g{}], vars: {{site: site-{number}}}}}\n",
            number % 10
        );
    }
    config += "  flux: {substitute: true}\n  groups:\n";
    for group in 0..10 {
        let profile = format!("{{name: shop, path: overlays/{}}}", group % OVERLAYS);
        config += &format!("    g{group}: {{flux: {{profiles: {{apps: [{profile}]}}}}}}\n");
    }
    let mut files = vec![
        ("fleet/bootstrap.yaml".to_owned(), config),
        ("one.yaml".to_owned(), KUSTOMIZATION.to_owned()),
    ];
    for number in 0..10 {
        let host = if number < 2 { "${cluster}.${site}.example.com" } else { "example.com" };
        files.push((format!("fleet/base/{number}.yaml"), application(number, host)));
    }
    let resources = Vec::from_iter((0..10).map(|number| format!("{number}.yaml"))).join(", ");
    files.push(("fleet/base/kustomization.yaml".to_owned(), format!("resources: [{resources}]\n")));
    for number in 0..OVERLAYS {
        let text = format!(
            "resources: [../../base]\nnamespace: shop\nreplicas: [{{name: app-0, count: {number}}}]\n"
        );
        files.push((format!("fleet/overlays/{number}/kustomization.yaml"), text));
    }
    files
}

fn application(number: usize, host: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{number}}}
spec:
  selector: {{matchLabels: {{app: app-{number}}}}}
  template:
    metadata: {{labels: {{app: app-{number}}}}}
    spec:
      containers: [{{name: app, image: example.com/app, env: [{{name: HOST, value: '{host}'}}]}}]
---
apiVersion: v1
kind: Service
metadata: {{name: app-{number}}}
spec: {{selector: {{app: app-{number}}}, ports: [{{port: 80}}]}}
"
    )
}
