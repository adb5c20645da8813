//! What `apply` does as a hub would: in parallel, again after a failure, and with a chart's CRDs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::apply::{apply, command};
use crate::support::fleet::Fleet;
use crate::support::objects::{config_map, namespace, object, to_yaml};
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PUBLIC};

fn crd(kind: &str, description: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let mut crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "",
        &format!("{plural}.example.com"),
    );
    let schema = json!({"openAPIV3Schema": {"type": "object", "description": description}});
    crd["spec"] = json!({
        "group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    });
    crd
}

fn staged(names: &[&str]) -> Fleet {
    let entries = names
        .iter()
        .map(|name| json!({"name": name, "path": name, "retryInterval": "1s", "timeout": "1m"}));
    Fleet::new(json!({"delivery": "direct", "packages": {"staged": Vec::from_iter(entries)}}))
}

#[test]
fn a_step_that_fails_is_tried_again_while_the_others_run() {
    let fleet = staged(&["pools", "settings"]);
    fleet.put("fleet/pools/a.yaml", &object("example.com/v1", "Pool", "default", "a"));
    fleet.put("fleet/settings/a.yaml", &config_map("default", "settings")).render();
    let servers = Servers::start();
    let mut child = apply(&fleet, &servers).into_command().stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let before: Vec<String> =
        lines.by_ref().take_while(|line| !line.contains("pools: trying again")).collect();
    assert!(before.iter().any(|line| line.starts_with("[2/2] settings")), "{before:?}");

    servers.cluster.apply_objects(&[crd("Pool", "late")]);
    assert_eq!(lines.last().unwrap(), "edge-01 is ready.");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_job_that_has_removed_itself_is_done() {
    let fleet = staged(&["hook"]);
    let mut job = object("batch/v1", "Job", "default", "hook");
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
    job["spec"] = json!({"ttlSecondsAfterFinished": 0, "template": {"spec": pod}});
    fleet.put("fleet/hook/job.yaml", &job).render();
    let servers = Servers::start();
    apply(&fleet, &servers).arg("--no-wait").succeeds();
    command("status", &fleet, &servers).fails().assert_says("it has not completed");
    servers.cluster.kubectl(&["delete", "--namespace=default", "job/hook"]).succeeds();
    command("status", &fleet, &servers).succeeds();
}

#[test]
fn a_chart_adopts_what_exists_and_upgrades_the_crds_that_its_values_turn_on() {
    let publish = |version: &str| {
        let dependency = "dependencies: [{name: extra, version: 1.0.0, condition: extra.enabled}]";
        let files = [
            ("crds/site.yaml", &*to_yaml(&crd("Site", version))),
            (
                "Chart.yaml",
                &format!("{{apiVersion: v2, name: sites, version: {version}, {dependency}}}"),
            ),
            ("values.yaml", "extra: {enabled: false}"),
            ("charts/extra/Chart.yaml", "{apiVersion: v2, name: extra, version: 1.0.0}"),
            ("charts/extra/crds/other.yaml", &to_yaml(&crd("Other", version))),
        ];
        let repo = FORGE.push_chart_with("https", PUBLIC, "sites", version, &files);
        json!({"charts": [{"name": "sites", "repo": repo, "version": version, "namespace": "web"}]})
    };
    let fleet = staged(&[]);
    let servers = Servers::start();
    let mut existing = config_map("web", "sites");
    existing["data"] = json!({"version": "by hand"});
    servers.cluster.apply_objects(&[namespace("web"), existing]);
    // None of these may lead helm astray.
    fleet.write("sites/README.md", "Our notes.\n");
    let run = || {
        apply(&fleet, &servers)
            .arg("--timeout=30s")
            .env("HELM_KUBETOKEN", "wrong")
            .env("HELM_KUBECONTEXT", "other")
    };

    for version in ["1.0.0", "2.0.0"] {
        fleet.set(publish(version)).render();
        run().succeeds();
        assert_eq!(servers.cluster.get("configmap", "web", "sites")["data"]["version"], version);
        let site = servers.cluster.get("crd", "", "sites.example.com");
        assert_eq!(
            site["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"],
            version
        );
        assert!(!servers.cluster.has("crd", "", "others.example.com"));
    }
}
