//! The places in a config that set one cluster's fields.

use std::sync::Arc;

use super::document::Document;
use super::groups;
use super::merging::{self, Share};
use crate::diagnostic::{Diagnostic, FieldPath, Locate, Segment};
use crate::yaml::Node;

pub const VARS_FROM: &str = "varsFrom";

/// How the config names a cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Single,
    Listed(usize),
    Discovered,
}

impl Entry {
    fn field(self) -> FieldPath {
        match self {
            Entry::Single => "cluster".into(),
            Entry::Listed(index) => FieldPath::from("clusters").index(index),
            Entry::Discovered => "discover".into(),
        }
    }
}

pub struct Location {
    pub document: Arc<Document>,
    pub entry: Entry,
    /// The cluster's own entry.
    pub tree: Node,
    /// In the order in which they apply.
    pub groups: Vec<String>,
}

impl Location {
    pub fn group_trees(&self) -> impl Iterator<Item = &Node> {
        self.groups.iter().filter_map(|name| self.document.groups.get(name))
    }

    /// The spec, each group, and `last`.
    fn layers<'l>(&'l self, last: (&'l Node, bool)) -> Vec<Share<'l>> {
        let groups = self.group_trees().map(|group| (group, true));
        Share::of_layers([(&self.document.spec, false)].into_iter().chain(groups).chain([last]))
    }

    /// The cluster's entry on top of what its groups set of it, without the variables.
    pub fn cluster_tree(&self) -> Node {
        let mut layers: Vec<Node> = self.group_trees().map(groups::cluster_part).collect();
        layers.push(match self.tree.as_str() {
            Some(_) => Node::pairs([("name", self.tree.clone())]),
            None => self.tree.clone(),
        });
        let last = layers.len() - 1;
        let overrides = layers[last].remove("overrides");
        let mut tree =
            merging::merge(&Share::of_layers(layers.iter().map(|layer| (layer, true))), "");
        tree.remove("vars");
        tree.remove(VARS_FROM);
        if let Some(overrides) = overrides {
            tree.set("overrides", overrides);
        }
        tree
    }

    /// Each map that may set variables, with its field in the spec. A later one wins.
    pub fn variable_layers(&self) -> Vec<(&Node, FieldPath)> {
        let mut layers = vec![(&self.document.spec, FieldPath::default())];
        let fields = self.groups.iter().map(|name| FieldPath::from("groups").key(name.clone()));
        layers.extend(self.group_trees().zip(fields));
        layers.push((&self.tree, self.entry.field()));
        layers
    }

    fn place_of(&self, field: &FieldPath) -> FieldPath {
        let own = self.entry.field();
        let (own, (layer, rest)) = match field.first().and_then(Segment::as_key) {
            Some("cluster") => {
                let groups = self.group_trees().map(|group| (group, true));
                let layers = Share::of_layers(groups.chain([(&self.tree, true)]));
                let (layer, rest) = merging::origin(&layers, &field[1..], true);
                (own, (layer + 1, rest))
            }
            Some("vars") => (own, merging::origin(&self.layers((&self.tree, true)), field, false)),
            Some(_) => {
                let layers = self.layers((&self.tree["overrides"], false));
                (own.key("overrides"), merging::origin(&layers, field, false))
            }
            None => return field.clone(),
        };
        match layer.checked_sub(1).map(|group| self.groups.get(group)) {
            None => rest,
            Some(Some(group)) => FieldPath::from("groups").key(group.clone()).join(&rest),
            Some(None) if self.entry == Entry::Discovered => own,
            Some(None) => own.join(&rest),
        }
    }
}

/// For a field that is named as if the config had one `cluster`, no groups and no overrides.
impl Locate for Location {
    fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let [Segment::Key(parent), rest @ ..] = &diagnostic.field[..] {
            let key = rest.first().and_then(Segment::as_key).unwrap_or_default();
            let is_named_entry = key == "name" && self.tree.as_str().is_some();
            diagnostic.is_field_unset =
                parent == "cluster" && self.tree[key].is_null() && !is_named_entry;
        }
        let field = self.place_of(&diagnostic.field);
        self.document.locate(diagnostic.at(field))
    }
}
