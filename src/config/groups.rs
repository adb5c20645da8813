//! Which groups a cluster is in, and the checks on the groups themselves.

use std::collections::BTreeSet;

use super::decode::{field_names, fields_of};
use super::document::Document;
use super::group_index::{MATCH_LABELS, labels};
use super::merging::{self, Share, removals};
use super::reader::{Reader, overridable_fields};
use super::section_table::SectionTable;
use super::types::{ClusterSpec, Settings};
use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};
use crate::yaml::{Node, Text};

const ONLY_IN_ENTRY: [&str; 4] = ["name", "nameFrom", "groups", "overrides"];

/// The fields of a cluster that a group can set.
fn cluster_fields() -> impl Iterator<Item = &'static str> {
    field_names::<ClusterSpec>().iter().copied().filter(|field| !ONLY_IN_ENTRY.contains(field))
}

/// What `group` sets of a cluster's entry.
pub fn cluster_part(group: &Node) -> Node {
    Node::pairs(cluster_fields().filter_map(|key| Some((key, group.get(key)?.clone()))))
}

pub fn fields<S: SectionTable>() -> Vec<&'static str> {
    [MATCH_LABELS].into_iter().chain(cluster_fields()).chain(overridable_fields::<S>()).collect()
}

/// The matched groups by name, since kustomize does not keep their order, and then the `listed` ones.
pub fn of_cluster(
    document: &Document,
    listed: &[String],
    own_labels: &Node,
    discovered_labels: Option<&Node>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<String> {
    let groups = document.spec["groups"].entries();
    let names = || groups.iter().map(|(name, _)| &**name);
    let mut known: Vec<String> = Vec::new();
    for (field, name) in FieldPath::from("cluster.groups").entries(listed) {
        if document.group(name).is_none() {
            errors.push(
                Diagnostic::new(
                    Code::UNKNOWN_NAME,
                    "`groups` has no group with this name",
                    did_you_mean(name, names()),
                )
                .at(field),
            );
        } else if !known.contains(name) {
            known.push(name.clone());
        }
    }
    let of_groups = known.iter().rev().filter_map(|name| Some(&document.group(name)?["labels"]));
    let layers: Vec<&Node> =
        [own_labels].into_iter().chain(of_groups).chain(discovered_labels).collect();
    let label = |key: &str| layers.iter().find_map(|labels| labels[key].as_str());
    let keys = layers.iter().flat_map(|layer| labels(layer)).map(|(key, _)| key);
    let is_unknown = |key: &Text| {
        document.group_index.matches_on(key) && label(key).is_some_and(has_placeholder)
    };
    errors.extend(
        keys.filter(is_unknown)
            .map(|key| too_early().at(FieldPath::from("cluster.labels").key(key.to_string()))),
    );
    let matches = |group: &Node| {
        group[MATCH_LABELS].entries().iter().all(|(key, value)| label(key) == Some(value.text()))
    };
    let candidates = document
        .group_index
        .candidates(layers.iter().flat_map(|layer| labels(layer)))
        .map(|position| &groups[position]);
    let matched = candidates
        .filter(|(name, group)| matches(group) && known.iter().all(|other| other != name));
    let mut all =
        Vec::from_iter(matched.map(|(name, _)| name.to_string()).collect::<BTreeSet<_>>());
    all.append(&mut known);
    all
}

/// The mistakes that a group has whichever clusters are in it, since it may have none yet.
pub fn invalid_values<S: SectionTable>(
    group: &Node,
    field: &FieldPath,
    reader: &mut Reader<'_>,
) -> Vec<Diagnostic> {
    let layers = Share::of_layers([(group, true)]);
    let tree = merging::merge(&layers, "");
    let mut sections = fields_of::<S>(&tree);
    S::add_default(&mut sections);
    let errors = [
        reader.check_partial::<ClusterSpec>(&cluster_part(&tree)),
        reader.check_partial::<Settings>(&fields_of::<Settings>(&tree)),
        reader.check_partial::<S>(&sections),
    ];
    // Merging has dropped the removals, and so moved the entries after them.
    let place = |error: Diagnostic| {
        let (_, path) = merging::origin(&layers, &error.field, false);
        error.at(field.join(&path))
    };
    errors.into_iter().flatten().map(place).collect()
}

pub fn placeholders_in_selector(group: &Node, field: &FieldPath) -> Vec<Diagnostic> {
    let found = labels(&group[MATCH_LABELS]).filter(|(_, value)| has_placeholder(value));
    found.map(|(key, _)| too_early().at(field.key(MATCH_LABELS).key(key.to_string()))).collect()
}

fn has_placeholder(label: &str) -> bool {
    label.contains('{')
}

/// Groups set variables, so they have to be matched first.
fn too_early() -> Diagnostic {
    let cause = "groups are matched on this label before placeholders are expanded";
    Diagnostic::new(
        Code::INVALID_FIELD,
        cause,
        "write out its value, or list the group in the cluster's `groups`",
    )
}

/// A misspelt name in a removal would leave the entry in place without a word.
pub fn idle_removals(spec: &Node) -> Vec<Diagnostic> {
    let (mut found, mut names) = (Vec::new(), BTreeSet::new());
    removals(&spec["groups"], &"groups".into(), &mut found);
    if !found.is_empty() {
        collect_names(spec, &mut names);
    }
    let idle = found.into_iter().filter(|(_, name)| !names.contains(name));
    let warning = |(field, name)| {
        Diagnostic::new(
            Code::NO_MATCH,
            "no entry has this name, so nothing is removed",
            did_you_mean(name, names.iter().copied()),
        )
        .at(field)
    };
    idle.map(warning).collect()
}

fn collect_names<'n>(node: &'n Node, names: &mut BTreeSet<&'n str>) {
    let entries = node.items().iter().filter(|entry| entry["remove"].is_null());
    names.extend(entries.filter_map(|entry| merging::name_of(entry)));
    node.entries().iter().for_each(|(_, value)| collect_names(value, names));
}
