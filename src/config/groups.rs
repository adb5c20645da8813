//! Which groups a cluster is in, and the checks on the groups themselves.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::decode::{field_names, fields_of};
use super::document::Document;
use super::merging::{self, Share, removals};
use super::reader::{Reader, overridable_fields};
use super::section_table::SectionTable;
use super::types::{ClusterSpec, PatchSettings, Settings};
use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};
use crate::yaml::Node;

pub const MATCH_LABELS: &str = "matchLabels";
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

/// The `matchLabels` of each group that has them, by the group's name.
pub struct Selectors<'d>(BTreeMap<&'d str, Vec<(&'d str, &'d str)>>);

impl<'d> Selectors<'d> {
    pub fn of(document: &'d Document) -> Self {
        let mut selectors = BTreeMap::new();
        for (name, group) in
            document.groups.iter().filter(|(_, group)| group[MATCH_LABELS].is_map())
        {
            let entries = group[MATCH_LABELS].entries().iter();
            selectors.insert(
                name.as_str(),
                entries.map(|(key, value)| (key.as_str(), value.text())).collect(),
            );
        }
        Selectors(selectors)
    }

    fn uses(&self, key: &str) -> bool {
        self.0.values().flatten().any(|(used, _)| *used == key)
    }
}

fn labels(map: &Node) -> impl Iterator<Item = (&str, &str)> {
    map.entries().iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// The matched groups by name, since kustomize does not keep their order, and then the `listed` ones.
pub fn of_cluster(
    document: &Document,
    selectors: &Selectors<'_>,
    listed: &[String],
    own_labels: &Node,
    discovered_labels: Option<&Node>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<String> {
    let mut known: IndexSet<&str> = IndexSet::new();
    for (field, name) in FieldPath::from("cluster.groups").entries(listed) {
        if document.groups.contains_key(name) {
            known.insert(name);
        } else {
            let remedy = did_you_mean(name, document.groups.keys().map(String::as_str));
            errors.push(
                Diagnostic::new(Code::UNKNOWN_NAME, "`groups` has no group with this name", remedy)
                    .at(field),
            );
        }
    }

    let of_groups = known.iter().map(|name| &document.groups[*name]["labels"]);
    let layers = discovered_labels.into_iter().chain(of_groups).chain([own_labels]);
    let own: BTreeMap<&str, &str> = layers.flat_map(labels).collect();
    for (key, value) in &own {
        if has_placeholder(value) && selectors.uses(key) {
            errors.push(too_early().at(FieldPath::from("cluster.labels").key(key.to_string())));
        }
    }

    let own = Vec::from_iter(own);
    let mut all = Vec::new();
    for (name, selector) in &selectors.0 {
        if selector.iter().all(|label| own.contains(label)) && !known.contains(name) {
            all.push(name.to_string());
        }
    }
    all.extend(known.into_iter().map(str::to_owned));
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
        reader.check_partial::<PatchSettings>(&fields_of::<PatchSettings>(&tree)),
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
    let mut found = Vec::new();
    let mut names = BTreeSet::new();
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
    for (_, value) in node.entries() {
        collect_names(value, names);
    }
}
