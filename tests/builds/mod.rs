//! What `check`, `diff` and `apply` learn from Flux's own build.

mod patches;

mod with_tools {
    mod check;
    mod diff;
    mod kinds;
    mod random_trees;
    mod rules;
    mod substitution;
}

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::Fleet;
use crate::support::objects::{merge, object};

const APPS: &str = "fleet/profiles/edge-01/apps";

/// A Flux Kustomization for a folder of the fleet repository, with `changes` to its spec.
fn kustomization(name: &str, path: &str, changes: Value) -> Value {
    let mut object = object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", name);
    object["spec"] = json!({"interval": "1h", "prune": true, "path": path, "sourceRef": {"kind": "GitRepository", "name": "fleet"}});
    merge(&mut object["spec"], changes);
    object
}

fn release(namespace: &str, name: &str, changes: Value) -> Value {
    let mut object = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", namespace, name);
    object["spec"] = json!({"interval": "1h", "chart": {"spec": {"chart": name, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}});
    merge(&mut object["spec"], changes);
    object
}

/// The reference: `flux build` of a folder, and nothing else. `spec` is the Kustomization's.
fn plain_build(fleet: &Fleet, folder: &str, spec: Value) -> Cmd {
    fleet.put("reference.yaml", &kustomization("reference", ".", spec));
    let flags =
        ["--dry-run", "--strict-substitute", "--kustomization-file=reference.yaml", "--path"];
    fleet.tool("flux").args(["build", "kustomization", "reference"]).args(flags).arg(folder)
}
