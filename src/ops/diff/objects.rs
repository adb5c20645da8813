//! The changes to generated objects that no other line explains.

use indexmap::IndexMap;

use super::change::{Change, Changes};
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
            changes.others.push(Change::notable(format!("no longer delivers {}", name_of(key))));
        }
    }

    let mut by_fields: IndexMap<String, Vec<String>> = IndexMap::new();
    for (key @ (_, identity), object) in &new.objects {
        if identity.name == variables {
            continue;
        }
        let Some(earlier) = old.objects.get(key) else {
            if !has_own_line(identity) {
                changes.others.push(Change::routine(format!("adds {}", name_of(key))));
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
        changes.others.push(Change::routine(format!(
            "changes {fields} of {}",
            abbreviate(&names, 3).join(", ")
        )));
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
pub fn of_source(source: &Identity, old: &Node, new: &Node) -> Changes {
    let old = SourceView::of(old);
    let new = SourceView::of(new);
    let address = |view: &SourceView<'_>| {
        format!("{} {}", view.url.unwrap_or_default(), view.revision).trim().to_owned()
    };
    let mut changes = Changes::new();
    if address(&old) != address(&new) {
        changes.push(Change::notable(format!(
            "points {source} at {} instead of {}; Flux prunes whatever is not there",
            address(&new),
            address(&old)
        )));
    }

    let checks_out = |folder: &&str| new.sparse_checkout.contains(folder);
    let is_narrower = old.sparse_checkout.is_empty() || !old.sparse_checkout.iter().all(checks_out);
    if is_narrower && !new.sparse_checkout.is_empty() {
        changes.push(Change::deletes(format!(
            "makes {source} check out only {}, which deletes any workloads in other folders",
            new.sparse_checkout.join(", ")
        )));
    }

    let defaults = ignore_rules([].into_iter());
    let is_known =
        |line: &&str| old.ignore.lines().chain(defaults.lines()).any(|known| known == *line);
    let added: Vec<&str> = new.ignore.lines().filter(|line| !is_known(line)).collect();
    if !added.is_empty() {
        changes.push(Change::deletes(format!(
            "makes {source} ignore {}, which deletes any workloads in such files",
            added.join(", ")
        )));
    } else if old.ignore != new.ignore {
        changes.push(Change::routine(format!("makes {source} ignore fewer files")));
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::diff::change::Risk;
    use crate::yaml::parse;

    fn risks(old: &str, new: &str) -> Vec<Risk> {
        let [old, new] = [old, new].map(|spec| parse(&format!("spec: {spec}")).unwrap());
        let changes = of_source(&Identity::new("", "GitRepository", "", "fleet"), &old, &new);
        changes.iter().map(|change| change.risk).collect()
    }

    #[test]
    fn a_new_url_or_revision_is_notable() {
        let old = "{url: a, ref: {branch: main}}";
        assert_eq!(risks(old, "{url: b, ref: {branch: main}}"), [Risk::Notable]);
        assert_eq!(risks(old, "{url: a, ref: {tag: v1}}"), [Risk::Notable]);
        assert_eq!(risks(old, "{url: a, ref: {branch: main}, interval: 1h}"), []);
    }

    #[test]
    fn only_a_new_ignore_rule_deletes() {
        assert_eq!(risks("{}", "{ignore: a.yaml}"), [Risk::Deletes]);
        assert_eq!(risks("{ignore: a.yaml}", "{ignore: b.yaml}"), [Risk::Deletes]);
        assert_eq!(risks("{ignore: a.yaml}", "{}"), [Risk::Routine]);
    }
}
