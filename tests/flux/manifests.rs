//! The fields of `flux`, as the flux program applies them to Flux's own manifests.

use serde_json::{Value, json};

use crate::support::flux_manifests;
use crate::support::objects::to_yaml;
use crate::support::repo::Repo;
use crate::support::stream::generate;
use crate::support::yaml::{self, elements, text};

/// The Deployments that the step `flux` applies.
fn controllers(changes: Value) -> Vec<Value> {
    let response = generate(changes);
    let repo = Repo::empty();
    repo.write("artifact/flux.yaml", flux_manifests::for_version("v2.8.8"));
    repo.write("step.yaml", to_yaml(yaml::find(&response.items, "Kustomization", "edge-01-flux")));
    let build = repo.tool("flux").args(["build", "kustomization", "edge-01-flux", "--dry-run"]);
    let built = build.args(["--kustomization-file", "step.yaml", "--path", "artifact"]).succeeds();
    let mut objects = yaml::documents(&built.stdout);
    objects.retain(|object| object["kind"] == "Deployment");
    assert_eq!(objects.len(), 6);
    objects
}

fn pod(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]
}

#[test]
fn the_version_and_the_artifact_say_where_the_manifests_come_from() {
    let mirror = "oci://registry.example.com/fluxcd/flux-manifests";
    let response = generate(json!({"flux": {"version": "v2.7.5", "artifact": mirror}}));
    let source = response.spec("OCIRepository", "edge-01-flux");
    assert_eq!(source["url"], mirror);
    assert_eq!(source["ref"], json!({"tag": "v2.7.5"}));
}

#[test]
fn the_interval_applies_to_every_kustomization() {
    let response = generate(json!({"flux": {"interval": "1h30m"}}));
    let intervals = response.items.iter().filter(|item| item["spec"]["sourceRef"].is_object());
    let intervals: Vec<&str> = intervals.map(|item| text(&item["spec"]["interval"])).collect();
    assert_eq!(intervals, ["1h30m"; 9]);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_registry_and_both_kinds_of_patch_reach_the_controllers() {
        let merge_patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: helm-controller\n  namespace: flux-system\nspec:\n  replicas: 0\n";
        let operations =
            "- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --concurrent=8\n";
        let controllers = controllers(json!({"flux": {
            "registry": "registry.example.com:5000/fluxcd",
            "patches": [{"patch": merge_patch}, {"patch": operations, "target": {"kind": "Deployment"}}],
        }}));
        for controller in &controllers {
            let container = &pod(controller)["containers"][0];
            let name = text(&controller["metadata"]["name"]);
            let mirrored = format!("registry.example.com:5000/fluxcd/{name}:v");
            assert!(text(&container["image"]).starts_with(&mirrored), "{}", container["image"]);
            assert_eq!(elements(&container["args"]).last().unwrap(), "--concurrent=8");
            assert_eq!(controller["spec"]["replicas"], i32::from(name != "helm-controller"));
        }
    }

    #[test]
    fn openshift_gets_controllers_without_a_group_or_a_seccomp_profile() {
        for controller in controllers(json!({"cluster": {"platform": "openshift"}})) {
            let pod = pod(&controller).to_string();
            assert!(!pod.contains("fsGroup") && !pod.contains("seccompProfile"), "{pod}");
            assert!(pod.contains("runAsNonRoot"), "{pod}");
        }
    }
}
