//! Everything that a change does to one cluster.

use std::collections::BTreeSet;
use std::path::Path;

use super::builds::Built;
use super::change::{Change, Changes};
use super::snapshot::ClusterState;
use super::{installs, objects, sync_changes};

/// For a cluster that runs in only one of the versions, or in neither.
pub fn of_arrival_or_departure(
    old: Option<&ClusterState>,
    new: Option<&ClusterState>,
    new_folder: &Path,
) -> Changes {
    let is_gone = |file: &String| !new_folder.join(file).exists();
    let what = match (old.filter(|old| old.is_running()), new) {
        (None, Some(new)) if new.is_running() && new.public_keys.is_empty() => "new",
        (None, Some(new)) if new.is_running() => "new, with a new key",
        (None, _) => return Changes::new(),
        (Some(old), None) if old.key_file.as_ref().is_some_and(is_gone) => {
            return vec![Change::deletes("no longer in the config, and its key is deleted")];
        }
        (Some(_), None) => "no longer in the config; its workloads stay",
        (Some(_), Some(_)) => "retired; the hub drops its steps, and the workloads stay",
    };
    vec![Change::notable(what)]
}

/// `old` is the state of the same running cluster, which may have had another name.
pub fn between([old, new]: [&ClusterState; 2], built: &[Built<'_>; 2]) -> Changes {
    let before = &old.plan.cluster;
    let after = &new.plan.cluster;
    let mut changes: Changes = of_cluster(old, new).into_iter().map(Change::notable).collect();
    changes.extend(sync_changes::between(built, Some([old, new])));
    let (of_installs, explained) = installs::between(&old.plan, &new.plan);
    changes.extend(of_installs);
    for name in BTreeSet::from_iter(before.variables.0.keys().chain(after.variables.0.keys())) {
        let [from, to] =
            [before, after].map(|cluster| cluster.variables.get(name).unwrap_or("unset"));
        if from != to {
            changes.push(Change::routine(format!("the variable {name}: {from} to {to}")));
        }
    }

    let of_objects = objects::between(old, new, &explained);
    changes.extend(of_objects.of_sources);
    // Each of these changes most objects, and has a line of its own.
    if before.name == after.name
        && before.state == after.state
        && before.layout.delivery == after.layout.delivery
    {
        changes.extend(of_objects.others);
    }
    changes
}

/// The changes to its name, state, delivery and keys.
fn of_cluster(old: &ClusterState, new: &ClusterState) -> Vec<String> {
    let before = &old.plan.cluster;
    let after = &new.plan.cluster;
    let mut lines = Vec::new();
    if before.name != after.name {
        lines.push(format!("takes over the cluster of {}, through its kubeconfig", before.name));
    }
    if before.state != after.state {
        lines.push(if after.is_suspended() { "suspended" } else { "resumed" }.to_owned());
    }
    if before.layout.delivery != after.layout.delivery {
        lines.push("changes the delivery".to_owned());
    }
    for key in after.hub.recipients.iter().filter(|key| !before.hub.recipients.contains(key)) {
        lines.push(format!("adds the hub key {key}, which can read every secret"));
    }
    for key in before.hub.recipients.iter().filter(|key| !after.hub.recipients.contains(key)) {
        lines.push(format!("removes the hub key {key}"));
    }
    if before.provided_key != after.provided_key {
        lines.extend(after.provided_key.iter().map(|key| format!("adds the cluster key {key}")));
        lines
            .extend(before.provided_key.iter().map(|key| format!("removes the cluster key {key}")));
    }
    if new.public_keys != old.public_keys {
        let what = if new.public_keys.starts_with(&old.public_keys) {
            "adds a new key"
        } else if new.public_keys.is_empty() {
            "stops using the cluster's key"
        } else {
            "replaces the cluster's key, so what is sealed to the old one must be sealed again"
        };
        lines.push(what.to_owned());
    }
    if !after.layout.delivery.has_hub && old.steps != new.steps {
        lines.push("needs `bootstrap-cluster apply` after the merge".to_owned());
    }
    lines
}
