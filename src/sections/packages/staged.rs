//! Which folders are staged for a cluster.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::config::Cluster;
use crate::config::types::{Staged, StagedPackage};
use crate::krm::{Finding, Host, Identity, Item, Package, path};
use crate::model::{Plan, k8s};
use crate::yaml::Node;

const FIELD: &str = "packages.staged";

pub struct Folder<'p> {
    pub name: String,
    pub field: String,
    pub path: String,
    pub source: Option<Node>,
    pub after: Vec<String>,
    pub before: Vec<String>,
    /// What reaches the cluster, as far as it lies in this package.
    pub items: Vec<&'p Item<'p>>,
}

/// What must be on a cluster before an object can be applied.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Prerequisite {
    Namespace(String),
    Kind { group: String, kind: String },
}

impl Folder<'_> {
    pub fn provides(&self) -> HashSet<Prerequisite> {
        let provided_by = |item: &&Item<'_>| {
            if let Some([group, kind]) = item.defines.as_deref().cloned() {
                return Some(Prerequisite::Kind { group, kind });
            }
            item.identity
                .is("", "Namespace")
                .then(|| Prerequisite::Namespace(item.identity.name.clone()))
        };
        self.items.iter().filter_map(provided_by).collect()
    }

    pub fn uses(&self) -> impl Iterator<Item = Prerequisite> {
        self.items.iter().flat_map(|item| {
            let Identity { group, kind, namespace, .. } = item.identity.clone();
            [Prerequisite::Namespace(namespace), Prerequisite::Kind { group, kind }]
        })
    }
}

pub fn folders<'p>(
    staged: &Staged,
    cluster: &Cluster,
    package: &'p Package<'p>,
    plan: &mut Plan,
) -> Vec<Folder<'p>> {
    let mut folders = match staged {
        Staged::List(entries) => {
            entries.iter().enumerate().map(|(at, entry)| listed(entry, at, cluster)).collect()
        }
        Staged::Text(_) => annotated(cluster, package, plan),
    };
    for folder in folders.iter_mut().filter(|folder| folder.source.is_none()) {
        let is_applied = |item: &&Item<'_>| !item.is_local_config && is_manifest(item);
        folder.items = package.below(&folder.path).filter(is_applied).collect();
        plan.findings.extend(check(folder, cluster, package));
    }
    folders
}

/// Flux reads only YAML files, so never a Kptfile.
fn is_manifest(item: &Item<'_>) -> bool {
    (item.path.ends_with(".yaml") || item.path.ends_with(".yml"))
        && !path::is_kustomization(&item.path)
}

fn listed<'p>(entry: &StagedPackage, position: usize, cluster: &Cluster) -> Folder<'p> {
    Folder {
        name: entry.name.to_string(),
        field: format!("{FIELD}[{position}]"),
        path: cluster.expand(&entry.path),
        source: entry.source.as_ref().map(Node::from),
        after: entry.depends_on.iter().map(ToString::to_string).collect(),
        before: entry.before.iter().map(ToString::to_string).collect(),
        items: Vec::new(),
    }
}

fn annotated<'p>(cluster: &Cluster, package: &'p Package<'p>, plan: &mut Plan) -> Vec<Folder<'p>> {
    if package.host == Host::Kustomize {
        plan.error(
            FIELD,
            "kustomize does not say which folder an item is from",
            "list the packages",
        );
    }
    let staged = package
        .staged_for(&cluster.name)
        .filter_map(|(_, item)| package.subpackages_of(item).next());
    let paths: BTreeSet<&str> = staged.collect();
    if paths.is_empty() && package.host == Host::Files {
        let cause =
            format!("no subpackage has resources with `nephio.org/cluster-name: {}`", cluster.name);
        plan.findings.push(Finding::warning(
            FIELD,
            cause,
            "check that name, and that each folder has a Kptfile",
        ));
    }
    // A package brings the packages inside it along.
    let outermost =
        paths.iter().filter(|inner| !path::ancestors(inner).any(|outer| paths.contains(outer)));
    let outermost: Vec<&str> = outermost.copied().collect();
    let short_name = |folder: &str| k8s::slug(path::file_name(folder));
    let folder_at = |folder: &&str| {
        let is_unique =
            outermost.iter().filter(|other| short_name(other) == short_name(folder)).count() == 1;
        Folder {
            name: k8s::derived_name(if is_unique { short_name(folder) } else { k8s::slug(folder) }),
            field: FIELD.to_owned(),
            path: (*folder).to_owned(),
            source: None,
            after: Vec::new(),
            before: Vec::new(),
            items: Vec::new(),
        }
    };
    outermost.iter().map(folder_at).collect()
}

fn check(folder: &Folder<'_>, cluster: &Cluster, package: &Package<'_>) -> Option<Finding> {
    let (field, place) = (&folder.field, &folder.path);
    let all = || package.below(place);
    if folder.name.is_empty() || place.contains("${") {
        return Some(Finding::error(
            field,
            format!("the folder `{place}` gives no usable step"),
            "rename it",
        ));
    }
    let named: BTreeSet<&str> = all().filter_map(|item| item.nephio_cluster.as_deref()).collect();
    if named.len() > 1 {
        let names: Vec<&str> = named.into_iter().collect();
        let cause =
            format!("the package `{place}` names more than one cluster: {}", names.join(", "));
        return Some(Finding::error(
            field,
            cause,
            "give all its resources the same `nephio.org/cluster-name`",
        ));
    }
    if let Some(other) = named.first().filter(|name| ***name != cluster.name) {
        let cause = format!("the package `{place}` says that it is for the cluster `{other}`");
        return Some(Finding::warning(field, cause, "check its `nephio.org/cluster-name`"));
    }
    // kustomize looks for duplicates before it drops what is local config.
    let mut files = HashMap::new();
    let is_built_whole = !all().any(|item| path::is_kustomization(&item.path));
    all().filter(|item| is_built_whole && is_manifest(item)).find_map(|item| {
        let first = files.insert(&item.identity, &item.path)?;
        let cause = format!(
            "{} stands in both {first} and {}, so Flux cannot build the folder",
            item.identity, item.path
        );
        Some(Finding::error(
            field,
            cause,
            "remove one, stage the folders one by one, or add a kustomization.yaml",
        ))
    })
}
