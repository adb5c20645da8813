//! Which clusters a spec names: one, a list, or those that are discovered in the package.

use indexmap::IndexMap;

use super::discover::Discovered;
use super::location::Entry;
use super::rules;
use super::types::{ClusterList, Tree};
use crate::diagnostic::{Code, Diagnostic};
use crate::yaml::Node;

pub struct Selected {
    pub entry: Entry,
    /// The cluster's own fields, still to be decoded.
    pub tree: Node,
    pub discovered: Option<Discovered>,
}

impl Selected {
    /// The `name` field, which may be the whole entry.
    pub fn typed_name(&self) -> Option<&str> {
        self.tree.as_str().or(self.tree["name"].as_str())
    }
}

/// Listed clusters come first. One that is also discovered appears once.
pub fn select(
    list: ClusterList<Tree>,
    discovered: Option<Vec<Discovered>>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Selected> {
    if list.clusters.is_none() && discovered.is_none() {
        let tree = list.cluster.map_or(Node::Map(Vec::new()), |Tree(tree)| tree);
        return vec![Selected { entry: Entry::Single, tree, discovered: None }];
    }
    if list.cluster.is_some() {
        let cause = "cannot be used together with `clusters` or `discover`";
        errors.push(
            Diagnostic::new(Code::INVALID_FIELD, cause, "move it into `clusters`").at("cluster"),
        );
    }
    let mut discovered = by_name(discovered.unwrap_or_default(), errors);
    let mut selected = Vec::new();
    for (index, Tree(tree)) in list.clusters.into_iter().flatten().enumerate() {
        let mut listed = Selected { entry: Entry::Listed(index), tree, discovered: None };
        listed.discovered = listed.typed_name().and_then(|name| discovered.swap_remove(name));
        selected.push(listed);
    }
    discovered.sort_keys();
    selected.extend(discovered.into_iter().map(|(name, found)| Selected {
        entry: Entry::Discovered,
        tree: Node::pairs([("name", name)]),
        discovered: Some(found),
    }));
    selected
}

fn by_name(all: Vec<Discovered>, errors: &mut Vec<Diagnostic>) -> IndexMap<String, Discovered> {
    let mut by_name: IndexMap<String, Discovered> = IndexMap::new();
    for found in all {
        let cause = match by_name.get(&found.name) {
            // Nephio declares one cluster as both a WorkloadCluster and a Cluster.
            Some(known) if known.kubeconfig == found.kubeconfig => continue,
            Some(known) => {
                format!("{} declares another cluster named `{}`", known.file, found.name)
            }
            None if rules::cluster_name(&found.kubeconfig.namespace).is_err() => {
                "this cluster has an invalid namespace".to_owned()
            }
            None => {
                by_name.insert(found.name.clone(), found);
                continue;
            }
        };
        let error = Diagnostic::new(
            Code::DUPLICATE_NAME,
            cause,
            "rename it, or narrow `paths`, `kinds` or `matchLabels`",
        );
        errors.push(error.at("discover").in_file(&found.file));
    }
    by_name
}
