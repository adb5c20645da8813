//! Many clusters in one config.

#[path = "../support/mod.rs"]
mod support;

mod discover;
mod listed;
mod scale;

use serde_json::Value;
use support::keys::AgeKey;
use support::repo::Repo;

const CONFIG: &str = "fleet/bootstrap.yaml";

/// A config with the README's hub and fleet; `spec` adds lines to it.
fn config(hub: &AgeKey, spec: &str) -> String {
    format!(
        "apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: fleet
  annotations:
    config.kubernetes.io/local-config: \"true\"
spec:
  hub: {{recipients: [{}]}}
  fleet: {{url: 'https://git.example.com/acme/fleet.git', path: fleet, auth: {{copy: fleet-git}}}}
{spec}",
        hub.recipient
    )
}

fn package(hub: &AgeKey, spec: &str) -> Repo {
    let repo = Repo::empty();
    repo.write(CONFIG, config(hub, spec)).write_kptfile("fleet", Some("bootstrap.yaml"));
    repo
}

/// The hub Kustomization of one of a cluster's steps.
fn step(repo: &Repo, cluster: &str, step: &str) -> Value {
    let objects = repo.documents(&format!("fleet/hub/{cluster}.yaml"));
    support::yaml::find(&objects, "Kustomization", &format!("{cluster}-{step}")).clone()
}
