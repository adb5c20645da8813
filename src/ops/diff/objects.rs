//! The changes to generated objects that no other line explains.

use indexmap::IndexMap;

use super::change::{Changes, Risk};
use super::fields;
use super::installs::Explained;
use super::snapshot::ClusterState;
use crate::api::flux::{KustomizationSpec, is_flux_group};
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::helm::{HelmReleaseSpec, HelmRepositorySpec};
use crate::api::meta::Spec;
use crate::api::source::ignore_rules;
use crate::api::views::SourceView;
use crate::diagnostic::abbreviate;
use crate::krm::Identity;
use crate::plan::Target;
use crate::yaml::Node;

/// A source or a sync has a line of its own for a change to these.
const SYNC_FIELDS: [&str; 5] =
    ["spec.dependsOn", "spec.path", "spec.ref", "spec.url", "spec.ignore"];

pub struct ObjectChanges {
    /// What changed sources do to workloads.
    pub of_sources: Changes,
    pub others: Changes,
}

pub fn between(old: &ClusterState, new: &ClusterState, explained: &Explained) -> ObjectChanges {
    let variables = new.plan.cluster.layout.variables();
    let mut changes = ObjectChanges { of_sources: Changes::new(), others: Changes::new() };
    for key @ (_, identity) in old.objects.keys() {
        if !new.objects.contains_key(key) && !has_own_line(identity) && identity.name != variables {
            changes.others.push((Risk::Notable, format!("no longer delivers {}", name_of(key))));
        }
    }

    let mut by_fields: IndexMap<String, Vec<String>> = IndexMap::new();
    for (key @ (_, identity), object) in &new.objects {
        if identity.name == variables {
            continue;
        }
        let Some(earlier) = old.objects.get(key) else {
            if !has_own_line(identity) {
                changes.others.push((Risk::Routine, format!("adds {}", name_of(key))));
            }
            continue;
        };
        if earlier == object {
            continue;
        }
        // An object of the user's, such as a Secret, may have the name of an install's.
        let may_install = is_flux_group(&identity.group) || FluxInstanceSpec::describes(identity);
        let mut known = match explained.get(identity.name.as_str()) {
            Some(fields) if may_install => fields.clone(),
            _ => Vec::new(),
        };
        if known.is_empty() {
            changes.of_sources.extend(of_source(identity, earlier, object));
        }
        known.extend(SYNC_FIELDS);
        if old.public_keys != new.public_keys {
            // A step's health expressions name the cluster's keys.
            known.push("spec.healthCheckExprs");
        }
        if let Some(fields) = fields::changed(earlier, object, &known) {
            by_fields.entry(fields).or_default().push(name_of(key));
        }
    }
    for (fields, names) in by_fields {
        changes.others.push((
            Risk::Routine,
            format!("changes {fields} of {}", abbreviate(&names, 3).join(", ")),
        ));
    }
    changes
}

fn name_of((target, identity): &(Target, Identity)) -> String {
    match target {
        Target::Hub => format!("{identity} on the hub"),
        Target::Cluster => identity.to_string(),
    }
}

/// Whether a line about a chart or a sync says that the object comes or goes.
fn has_own_line(identity: &Identity) -> bool {
    HelmReleaseSpec::describes(identity)
        || HelmRepositorySpec::describes(identity)
        || KustomizationSpec::describes(identity)
}

/// Neither the other revision nor the files of another repository can be seen.
fn of_source(source: &Identity, old: &Node, new: &Node) -> Changes {
    let old = SourceView::of(old);
    let new = SourceView::of(new);
    let address = |view: &SourceView<'_>| {
        format!("{} {}", view.url.unwrap_or_default(), view.revision).trim().to_owned()
    };
    let mut changes = Changes::new();
    if address(&old) != address(&new) {
        changes.push((
            Risk::Notable,
            format!(
                "points {source} at {} instead of {}; Flux prunes whatever is not there",
                address(&new),
                address(&old)
            ),
        ));
    }

    let defaults = ignore_rules([].into_iter());
    let is_known =
        |line: &&str| old.ignore.lines().chain(defaults.lines()).any(|known| known == *line);
    let added: Vec<&str> = new.ignore.lines().filter(|line| !is_known(line)).collect();
    if !added.is_empty() {
        changes.push((
            Risk::Deletes,
            format!(
                "makes {source} ignore {}, which deletes any workloads in such files",
                added.join(", ")
            ),
        ));
    } else if old.ignore != new.ignore {
        changes.push((Risk::Routine, format!("makes {source} ignore fewer files")));
    }
    changes
}
