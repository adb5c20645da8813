//! The items of one run, with the lookups that keep a run linear in the size of the fleet.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::finding::{Finding, nearest};
use super::item::Item;
use super::{annotation, path};
use crate::yaml::{self, ListStyle, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    /// kpt, Porch or our own `render`: items are files, and earlier output is among them.
    Files,
    /// One stream without paths, and no memory of the last run.
    Kustomize,
}

/// How an item is written.
#[derive(Clone, Copy)]
pub enum Format {
    Entry(ListStyle),
    Document,
}

/// An item and its position in the package.
pub type Found<'p> = (usize, &'p Item<'p>);

pub struct Package<'a> {
    pub items: Vec<Item<'a>>,
    pub host: Host,
    pub format: Format,
    /// Files that exist but gave no items, where the host knows of them.
    pub unread_files: HashSet<String>,
    /// What our `kustomization.yaml` lists.
    pub listed_files: HashSet<String>,
    subpackages: HashSet<String>,
    by_path: Vec<usize>,
    by_cluster: IndexMap<String, Vec<usize>>,
    foreign_by_name: HashMap<String, Vec<usize>>,
    by_nephio_cluster: HashMap<String, Vec<usize>>,
}

impl<'a> Package<'a> {
    pub fn new(mut items: Vec<Item<'a>>, host: Host, format: Format) -> Self {
        rebase_on_root_package(&mut items);
        let kptfiles = items.iter().filter(|item| path::file_name(&item.path) == "Kptfile");
        let folders = kptfiles.map(|item| path::folder(&item.path).to_owned());
        let mut by_path: Vec<usize> = (0..items.len()).collect();
        by_path.sort_by_key(|&position| (&items[position].path, items[position].index));
        let listing = items
            .iter()
            .find(|item| item.is_listing && !item.path.contains('/'))
            .map(Item::object)
            .unwrap_or_default();
        let mut package = Package {
            listed_files: listing["resources"]
                .items()
                .iter()
                .map(|file| file.text().to_owned())
                .collect(),
            subpackages: folders.filter(|folder| !folder.is_empty()).collect(),
            items,
            host,
            format,
            unread_files: HashSet::new(),
            by_path,
            by_cluster: IndexMap::new(),
            foreign_by_name: HashMap::new(),
            by_nephio_cluster: HashMap::new(),
        };
        // What the pipeline of a folder below generated is not this run's to replace.
        let listings = package.items.iter().filter(|item| item.is_listing);
        let mut nested: HashSet<&str> = listings.map(|item| path::folder(&item.path)).collect();
        nested.remove("");
        let is_nested = |item: &Item<'_>| {
            !nested.is_empty() && path::ancestors(&item.path).any(|folder| nested.contains(folder))
        };
        for (position, item) in package.items.iter().enumerate() {
            let list = match item.owner.as_ref().filter(|_| !is_nested(item)) {
                Some(owner) => package.by_cluster.entry(owner.cluster.clone()).or_default(),
                None => package.foreign_by_name.entry(item.identity.name.clone()).or_default(),
            };
            list.push(position);
            if let Some(cluster) = &item.nephio_cluster {
                package.by_nephio_cluster.entry(cluster.clone()).or_default().push(position);
            }
        }
        package
    }

    /// The subpackages that hold the item, innermost first.
    pub fn subpackages_of<'p>(&'p self, item: &'p Item<'_>) -> impl Iterator<Item = &'p str> {
        path::ancestors(&item.path).filter(|folder| self.subpackages.contains(*folder))
    }

    /// Whether the item lies in this package itself, and not in a subpackage.
    pub fn is_own(&self, item: &Item<'_>) -> bool {
        self.subpackages.is_empty() || self.subpackages_of(item).next().is_none()
    }

    /// The items that say, as Nephio's do, that they are for `cluster`.
    pub fn staged_for<'p>(
        &'p self,
        cluster: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.by_nephio_cluster.get(cluster))
    }

    fn found<'p>(&'p self, list: Option<&'p Vec<usize>>) -> impl Iterator<Item = Found<'p>> {
        list.into_iter().flatten().map(|&position| (position, &self.items[position]))
    }

    /// The clusters that have generated items here.
    pub fn clusters(&self) -> impl Iterator<Item = &str> {
        self.by_cluster.keys().map(String::as_str)
    }

    pub fn generated_for<'p>(
        &'p self,
        cluster: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.by_cluster.get(cluster))
    }

    /// The items of this name that no run on this package generated.
    pub fn foreign_named<'p>(
        &'p self,
        name: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.foreign_by_name.get(name))
    }

    /// The user's Secret or ConfigMap that `field` names. One in a subpackage comes second.
    pub fn the_one<'p>(
        &'p self,
        kind: &str,
        name: &str,
        field: &str,
    ) -> Result<Found<'p>, Finding> {
        let is_candidate = |item: &Item<'_>| item.owner.is_none() && item.identity.is("", kind);
        let mut found: Vec<Found<'p>> =
            self.foreign_named(name).filter(|(_, item)| is_candidate(item)).collect();
        if found.iter().any(|(_, item)| self.is_own(item)) {
            found.retain(|(_, item)| self.is_own(item));
        }
        match found[..] {
            [one] => Ok(one),
            [(_, first), (_, second), ..] => {
                let cause = format!(
                    "both {} and {} hold a {kind} of this name",
                    first.place(),
                    second.place()
                );
                Err(Finding::error(field, cause, "rename one of them"))
            }
            // What was typed is not repeated: it may be the secret itself.
            [] => {
                let others = self.foreign_by_name.values().flatten().map(|&at| &self.items[at]);
                let names = others
                    .filter(|item| is_candidate(item))
                    .map(|item| item.identity.name.as_str());
                let remedy = match nearest(name, names) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None if self.host == Host::Kustomize && kind == "Secret" => {
                        "put the sealed Secret under `spec.sealed`, as a generator sees no other items".to_owned()
                    }
                    None if self.host == Host::Kustomize => "run as a transformer, as a generator sees no other items".to_owned(),
                    None => "add it to the package, not inside a List nor in a file that .krmignore lists".to_owned(),
                };
                Err(Finding::error(
                    field,
                    format!("no {kind} among the items has this name"),
                    remedy,
                ))
            }
        }
    }

    fn starting_at<'p>(&'p self, prefix: &str) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        let first = self.by_path.partition_point(|&at| self.items[at].path.as_str() < prefix);
        self.by_path[first..].iter().map(|&position| (position, &self.items[position]))
    }

    pub fn in_file<'p>(&'p self, file: &str) -> impl Iterator<Item = Found<'p>> {
        self.starting_at(file).take_while(move |(_, item)| item.path == file)
    }

    pub fn below<'p>(&'p self, folder: &str) -> impl Iterator<Item = &'p Item<'p>> + use<'p, 'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let items = self.starting_at(&prefix).map(|(_, item)| item);
        items.take_while(move |item| item.path.starts_with(&prefix))
    }

    /// The text of `object` as the `index`th document of `file`.
    pub fn emit_at(&self, mut object: Node, file: &str, index: usize) -> String {
        if self.host == Host::Files && matches!(self.format, Format::Entry(_)) {
            let annotations = annotation::all_mut(&mut object);
            annotations.set(annotation::LEGACY_INDEX, index.to_string());
            annotations.set(annotation::LEGACY_PATH, file);
            annotations.set(annotation::INDEX, index.to_string());
            annotations.set(annotation::PATH, file);
        }
        self.emit(&object, file)
    }

    /// The text of an object that already says where it belongs.
    pub fn emit(&self, object: &Node, file: &str) -> String {
        match self.format {
            Format::Entry(ListStyle::Block(indent)) => {
                let mut text = String::with_capacity(1024);
                yaml::write_entry(&mut text, object, indent);
                text
            }
            Format::Entry(ListStyle::Flow) => yaml::to_json(object),
            Format::Document if file.ends_with(".json") => yaml::to_json(object) + "\n",
            Format::Document => yaml::to_yaml(object),
        }
    }
}

/// Under `kpt fn render` a subpackage's paths start from the subpackage. Make all start alike.
fn rebase_on_root_package(items: &mut [Item<'_>]) {
    let folders = items.iter().map(|item| item.package_path.as_str());
    let Some(root) = folders.filter(|folder| !folder.is_empty()).min_by_key(|folder| folder.len())
    else {
        return;
    };
    let root = root.to_owned();
    for header in items.iter_mut().map(|item| &mut item.0.value) {
        let package = std::mem::take(&mut header.package_path);
        if let Some(subpackage) = path::below(&package, &root) {
            header.path = path::join(subpackage, &header.path);
        }
    }
}
