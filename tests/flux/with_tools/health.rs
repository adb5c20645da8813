//! The health expressions, evaluated by the CEL engine that Flux shares with the API server.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::servers::{ApiServer, Servers};
use crate::support::yaml::{elements, text};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: samples.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Sample, plural: samples}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}";

/// Installs a policy that rejects each sample with the verdict of the expressions for its kind.
fn install_policy(server: &ApiServer, expressions: &[Value]) {
    let verdict = |entry: &Value| {
        let [failed, current] = ["failed", "current"].map(|name| {
            let on_object =
                text(&entry[name]).replace("metadata.generation", "object.metadata.generation");
            on_object.replace("(status.", "(object.status.").replace(" status.", " object.status.")
        });
        let [failed, current] = [failed, current]
            .map(|text| if text.starts_with("status.") { format!("object.{text}") } else { text });
        json!({
            "expression": format!("object.spec.of != {}", entry["kind"]),
            "messageExpression": format!("({failed}) ? 'verdict: failed' : ({current}) ? 'verdict: current' : 'verdict: waiting'"),
        })
    };
    let rule = json!({"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["samples"]});
    let policy = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": expressions.iter().map(verdict).collect::<Value>()});
    let binding = json!({"policyName": "health", "validationActions": ["Deny"]});
    server.apply(CRD);
    server.apply_objects(&[("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)].map(|(kind, spec)| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "health"}, "spec": spec})
    }));
}

fn rejection(server: &ApiServer, kind: &str, status: &Value) -> String {
    let sample = json!({"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"}, "spec": {"of": kind}, "status": status});
    // A new policy takes a moment to come into force.
    let try_once = |_| {
        let output = server
            .kubectl(&["create", "--dry-run=server", "--filename=-"])
            .stdin(sample.to_string())
            .run();
        output.stderr.contains("ValidatingAdmissionPolicy").then_some(output.stderr).or_else(|| {
            thread::sleep(Duration::from_millis(200));
            None
        })
    };
    (0..150).find_map(try_once).expect("the policy never came into force")
}

#[test]
fn each_expression_tells_ready_failed_and_waiting_apart() {
    let flux = Fleet::new(
        "{flux: {}, argocd: {application: {repoURL: 'https://example.com/a', path: a}}}",
    )
    .rendered();
    let aks = Fleet::new("aks: {kustomizations: [{name: a, path: a}]}").rendered();
    let steps =
        [flux.step("sync"), flux.step("argocd"), flux.step("application"), aks.step("aks-config")];
    let expressions: Vec<Value> =
        steps.iter().flat_map(|step| elements(&step["healthCheckExprs"]).to_vec()).collect();
    let servers = Servers::start();
    install_policy(&servers.hub, &expressions);

    let ready = |status: &str| json!({"conditions": [{"type": "Ready", "status": status}]});
    let azure = |status: &str, severity: Option<&str>, generation: u32| {
        let mut condition =
            json!({"type": "Ready", "status": status, "observedGeneration": generation});
        if let Some(severity) = severity {
            condition["severity"] = severity.into();
        }
        json!({"conditions": [condition]})
    };
    let argo =
        |health: &str, sync: &str| json!({"health": {"status": health}, "sync": {"status": sync}});
    let mut samples = vec![
        ("FluxConfiguration", azure("True", None, 1), "current"),
        ("FluxConfiguration", azure("True", None, 0), "waiting"),
        ("FluxConfiguration", azure("False", Some("Info"), 1), "waiting"),
        ("FluxConfiguration", azure("False", Some("Error"), 1), "failed"),
        ("Application", argo("Healthy", "Synced"), "current"),
        ("Application", argo("Healthy", "Unknown"), "waiting"),
        ("Application", argo("Degraded", "Synced"), "failed"),
        ("Application", json!({"conditions": [{"type": "ComparisonError"}]}), "failed"),
    ];
    for kind in ["GitRepository", "Kustomization", "HelmRelease"] {
        samples.extend(
            [("True", "current"), ("False", "failed"), ("Unknown", "waiting")]
                .map(|(status, verdict)| (kind, ready(status), verdict)),
        );
    }
    for (kind, status, verdict) in samples {
        let message = rejection(&servers.hub, kind, &status);
        assert!(message.contains(&format!("verdict: {verdict}")), "{kind} {status}: {message}");
    }
}
