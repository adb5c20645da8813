//! The changes to generated objects that no other line explains.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::change::{Changes, Risk};
use super::fields;
use super::snapshot::ClusterState;
use crate::api::flux::KustomizationSpec;
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::helm::{HelmReleaseSpec, HelmRepositorySpec};
use crate::api::meta::Spec;
use crate::api::source::ignore_rules;
use crate::diagnostic::abbreviate;
use crate::krm::Identity;
use crate::plan::Target;
use crate::yaml::Node;

fn by_identity(state: &ClusterState) -> HashMap<(Target, &Identity), &Node> {
    state.objects.iter().map(|(target, identity, object)| ((*target, identity), object)).collect()
}

/// Returns what changed sources do to workloads, and then all other changes.
///
/// `has_new_install` says that Flux or a chart has changed, which has a line of its own.
pub fn between(old: &ClusterState, new: &ClusterState, has_new_install: bool) -> [Changes; 2] {
    let (layout, before, after) = (&new.plan.cluster.layout, by_identity(old), by_identity(new));
    let name = |target: Target, identity: &Identity| {
        format!("{identity}{}", if target == Target::Hub { " on the hub" } else { "" })
    };
    let is_chart = |identity: &Identity| {
        HelmReleaseSpec::describes(identity) || HelmRepositorySpec::describes(identity)
    };
    let is_flux = |identity: &Identity| {
        identity.name == layout.self_managed_flux()
            || identity.name.starts_with(&layout.step_kustomization(layout.flux_step()))
            || FluxInstanceSpec::describes(identity)
    };
    let is_listed = |identity: &Identity| {
        !is_chart(identity)
            && !KustomizationSpec::describes(identity)
            && identity.name != layout.variables()
    };

    let removed = old.objects.iter().filter(|(target, identity, _)| {
        !after.contains_key(&(*target, identity)) && is_listed(identity)
    });
    let mut changes: Changes = removed
        .map(|(target, identity, _)| {
            (Risk::Notable, format!("no longer delivers {}", name(*target, identity)))
        })
        .collect();
    let mut of_sources = Changes::new();
    let mut by_fields: IndexMap<String, Vec<String>> = IndexMap::new();
    for (target, identity, object) in
        new.objects.iter().filter(|(_, identity, _)| identity.name != layout.variables())
    {
        match before.get(&(*target, identity)) {
            None => changes.extend(
                is_listed(identity)
                    .then(|| (Risk::Routine, format!("adds {}", name(*target, identity)))),
            ),
            Some(earlier)
                if *earlier == object
                    || (has_new_install && (is_flux(identity) || is_chart(identity))) => {}
            Some(earlier)
                if old.public_keys != new.public_keys
                    && differ_only_in_key_check(earlier, object) => {}
            Some(earlier) => {
                of_sources.extend(of_source(identity, &earlier["spec"], &object["spec"]));
                fields::changed(earlier, object).into_iter().for_each(|fields| {
                    by_fields.entry(fields).or_default().push(name(*target, identity))
                });
            }
        }
    }
    changes.extend(by_fields.iter().map(|(fields, names)| {
        (Risk::Routine, format!("changes {fields} of {}", abbreviate(names, 3).join(", ")))
    }));
    [of_sources, changes]
}

/// A step's health expressions name the cluster's keys.
fn differ_only_in_key_check(old: &Node, new: &Node) -> bool {
    let mut updated = old.clone();
    updated.entry("spec").set("healthCheckExprs", new["spec"]["healthCheckExprs"].clone());
    updated == *new
}

/// Neither the other revision nor the files of another repository can be seen.
fn of_source(source: &Identity, old: &Node, new: &Node) -> Changes {
    let address = |spec: &Node| {
        let reference = spec["ref"].entries().iter().map(|(_, value)| value.text());
        Vec::from_iter([spec["url"].text()].into_iter().chain(reference)).join(" ")
    };
    let mut changes = Changes::new();
    if address(old) != address(new) {
        changes.push((
            Risk::Notable,
            format!(
                "points {source} at {} instead of {}; Flux prunes whatever is not there",
                address(new),
                address(old)
            ),
        ));
    }
    let is_known = |line: &&str| {
        old["ignore"].text().lines().any(|known| known == *line)
            || ignore_rules([].into_iter()).lines().any(|known| known == *line)
    };
    let added: Vec<&str> = new["ignore"].text().lines().filter(|line| !is_known(line)).collect();
    match added[..] {
        [] => changes.extend(
            (old["ignore"] != new["ignore"])
                .then(|| (Risk::Routine, format!("makes {source} ignore fewer files"))),
        ),
        _ => changes.push((
            Risk::Deletes,
            format!(
                "makes {source} ignore {}, which deletes any workloads in such files",
                added.join(", ")
            ),
        )),
    }
    changes
}
