//! Writes the statuses that controllers would.

use serde_json::{Value, json};

use super::Report;
use super::kustomization::Key;
use crate::support::servers::ApiServer;
use crate::support::yaml::text;

const SOURCES: &str =
    "gitrepositories.source.toolkit.fluxcd.io,ocirepositories.source.toolkit.fluxcd.io";

fn write(server: &ApiServer, objects: impl Iterator<Item = (Value, Value)>) {
    let with_status = |(object, status): (Value, Value)| {
        let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
        json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata, "status": status})
    };
    server.admin.apply_status(&Vec::from_iter(objects.map(with_status))).unwrap();
}

/// `failure` is the message of an object that is not ready.
fn with_condition(object: Value, failure: Option<&str>) -> (Value, Value) {
    let generation = &object["metadata"]["generation"];
    let condition = json!({
        "type": "Ready", "status": if failure.is_some() { "False" } else { "True" }, "reason": "Test",
        "message": failure.unwrap_or_default(), "observedGeneration": generation, "lastTransitionTime": "2026-01-01T00:00:00Z",
    });
    let mut status = json!({"observedGeneration": generation, "conditions": [condition]});
    if let Some(request) = object["metadata"]["annotations"].get("reconcile.fluxcd.io/requestedAt")
    {
        status["lastHandledReconcileAt"] = request.clone();
    }
    (object, status)
}

impl ApiServer {
    pub fn set_ready(&self, object: Value, failure: Option<&str>) {
        write(self, [with_condition(object, failure)].into_iter());
    }

    /// Gives each Kustomization its outcome. Sources count as ready.
    pub fn show_report(&self, report: &Report) {
        let objects = self
            .admin
            .list(&format!("kustomizations.kustomize.toolkit.fluxcd.io,{SOURCES}"))
            .unwrap();
        let status = |object: Value| {
            let key = Key::new(self.name, &object["metadata"], "").to_string();
            let failure =
                report.failures.get(&key).filter(|_| text(&object["kind"]) == "Kustomization");
            with_condition(object, failure.map(String::as_str))
        };
        write(self, objects.into_iter().map(status));
    }

    /// As if every Deployment's pods were running.
    pub fn start_pods(&self) {
        let status = |object: Value| {
            let replicas = &object["spec"]["replicas"];
            let generation = &object["metadata"]["generation"];
            let status = json!({"observedGeneration": generation, "replicas": replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas});
            (object, status)
        };
        write(self, self.admin.list("deployments").unwrap().into_iter().map(status));
    }
}
