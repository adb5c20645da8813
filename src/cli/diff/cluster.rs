//! Everything that a change does to one cluster.

use std::collections::BTreeSet;

use super::change::{Changes, Risk};
use super::snapshot::ClusterState;
use super::{installs, objects, sync_changes};
use crate::plan::State;

/// `old` is the state of the same running cluster, which may have had another name.
pub fn between(old: Option<&ClusterState>, new: Option<&ClusterState>) -> Changes {
    let notable = |what: &str| (Risk::Notable, what.to_owned());
    let (old, new) = match (old.filter(|old| !old.plan.cluster.is_absent()), new) {
        (None, Some(new)) if !new.plan.cluster.is_absent() => {
            return vec![notable(if new.public_keys.is_empty() {
                "new"
            } else {
                "new, with a new key"
            })];
        }
        (None, _) => return Vec::new(),
        (Some(_), None) => {
            return vec![notable("no longer in the config; the generated files stay")];
        }
        (Some(_), Some(new)) if new.plan.cluster.is_absent() => {
            return vec![notable("retired; the hub drops its steps, and the workloads stay")];
        }
        (Some(old), Some(new)) => (old, new),
    };
    let (before, after) = (&old.plan.cluster, &new.plan.cluster);
    let keeps_keys = new.public_keys.starts_with(&old.public_keys);
    let notes = [
        (
            before.name != after.name,
            &*format!("takes over the cluster of {}, through its kubeconfig", before.name),
        ),
        (
            before.state != after.state,
            if after.state == State::Suspended { "suspended" } else { "resumed" },
        ),
        (before.layout.delivery != after.layout.delivery, "changes the delivery"),
        (before.hub.recipients != after.hub.recipients, "changes the hub's keys"),
        (!keeps_keys && new.public_keys.is_empty(), "stops using the cluster's key"),
        (
            !keeps_keys && !new.public_keys.is_empty(),
            "replaces the cluster's key, so what is sealed to the old one must be sealed again",
        ),
        (keeps_keys && new.public_keys != old.public_keys, "adds a new key"),
        (
            !after.layout.delivery.has_hub && old.steps != new.steps,
            "needs `bootstrap-cluster apply` after the merge",
        ),
    ];
    let mut changes: Changes =
        notes.into_iter().filter(|(holds, _)| *holds).map(|(_, what)| notable(what)).collect();
    changes.extend(sync_changes::between(old, new));
    let of_installs = installs::between(&old.plan, &new.plan);
    let has_new_install = !of_installs.is_empty();
    changes.extend(of_installs);
    for name in BTreeSet::from_iter(before.variables.0.keys().chain(after.variables.0.keys())) {
        let [from, to] =
            [before, after].map(|cluster| cluster.variables.get(name).unwrap_or("unset"));
        changes.extend(
            (from != to).then(|| (Risk::Routine, format!("the variable {name}: {from} to {to}"))),
        );
    }
    let [of_sources, of_objects] = objects::between(old, new, has_new_install);
    changes.extend(of_sources);
    // Each of these changes most objects, and has a line of its own.
    if before.name == after.name
        && before.state == after.state
        && before.layout.delivery == after.layout.delivery
    {
        changes.extend(of_objects);
    }
    changes
}
