//! Finds items by path, owner and name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use super::disk::{Disk, NoDisk};
use super::invocation::Invocation;
use super::marks::Item;
use super::read_cache::ReadCache;
use super::tables::{Categories, Places};
use crate::api::kustomization_file::KustomizationFile;
use crate::krm::{Format, Host, ObjectExt, annotation, path};
use crate::layout::{self, ItemId};
use crate::yaml::{Node, Text};

/// An item and its position in the package.
pub type Found<'p> = (usize, &'p Item<'p>);

/// It never changes during a run.
pub struct Package<'a> {
    pub items: Vec<Item<'a>>,
    pub host: Host,
    pub format: Format,
    /// Files that exist but gave no items, if the host knows of them.
    pub unread_files: BTreeSet<String>,
    pub disk: Box<dyn Disk + 'a>,
    /// Whether the host has held some items back.
    pub is_filtered: bool,
    pub invocation: Invocation,
    /// The package's folder among the host's paths.
    folder: String,
    /// What our `kustomization.yaml` lists.
    pub listed_files: HashSet<String>,
    pub(super) by_kubeconfig: OnceLock<HashMap<String, String>>,
    pub(super) read_cache: ReadCache,
    places: Places,
    pub(super) categories: Categories,
}

/// Where a package's items come from. The fields are those of [`Package`].
pub struct PackageSource<'a> {
    pub host: Host,
    pub format: Format,
    pub unread_files: BTreeSet<String>,
    pub disk: Box<dyn Disk + 'a>,
    pub is_filtered: bool,
    pub invocation: Invocation,
    pub folder: String,
}

/// Files, of which nothing is known but the items.
impl Default for PackageSource<'_> {
    fn default() -> Self {
        PackageSource {
            host: Host::FILES,
            format: Format::Document,
            unread_files: BTreeSet::new(),
            disk: Box::new(NoDisk),
            is_filtered: false,
            invocation: Invocation::default(),
            folder: String::new(),
        }
    }
}

/// What the paths below a folder start with.
fn prefix_of(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { [folder, "/"].concat() }
}

impl<'a> Package<'a> {
    pub fn new(items: Vec<Item<'a>>, source: PackageSource<'a>) -> Self {
        let places = Places::of(&items);
        let categories = Categories::of(&items);
        let listing = items.iter().find(|item| item.marks.is_listing && !item.path.contains('/'));
        let listing = listing.map(|item| KustomizationFile::of(&item.object())).unwrap_or_default();
        Package {
            listed_files: listing.resources.into_iter().collect(),
            items,
            host: source.host,
            format: source.format,
            unread_files: source.unread_files,
            disk: source.disk,
            is_filtered: source.is_filtered,
            invocation: source.invocation,
            folder: source.folder,
            by_kubeconfig: OnceLock::new(),
            read_cache: ReadCache::default(),
            places,
            categories,
        }
    }

    /// The subpackages that contain the item, innermost first.
    pub fn subpackages_of<'p>(&'p self, item: &'p Item<'_>) -> impl Iterator<Item = &'p str> {
        path::ancestors(&item.path).filter(|folder| self.places.subpackages.contains(*folder))
    }

    /// Whether the item is in this package itself, and not in a subpackage.
    pub fn is_own(&self, item: &Item<'_>) -> bool {
        self.places.subpackages.is_empty() || self.subpackages_of(item).next().is_none()
    }

    pub fn kptfile(&self) -> Option<Found<'_>> {
        self.in_file(path::KPTFILE).next()
    }

    pub fn injection_points(&self) -> impl Iterator<Item = &Item<'_>> {
        self.found(Some(&self.categories.injection_points)).map(|(_, item)| item)
    }

    /// The items that are marked for `cluster` in Nephio's way.
    pub fn staged_for<'p>(
        &'p self,
        cluster: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.categories.by_nephio_cluster.get(cluster))
    }

    pub(super) fn found<'p>(
        &'p self,
        list: Option<&'p Vec<usize>>,
    ) -> impl Iterator<Item = Found<'p>> {
        list.into_iter().flatten().map(|&position| (position, &self.items[position]))
    }

    /// The clusters that have generated items here.
    pub fn clusters(&self) -> impl Iterator<Item = &str> {
        self.categories.by_cluster.keys().map(Text::as_str)
    }

    pub fn generated_for<'p>(
        &'p self,
        cluster: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.categories.by_cluster.get(cluster))
    }

    /// The items with this name that no run on this package generated.
    pub fn foreign_named<'p>(
        &'p self,
        name: &str,
    ) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        self.found(self.categories.foreign_by_name.get(name))
    }

    pub fn shares_file(&self, item: &Item<'_>) -> bool {
        !item.path.is_empty() && self.in_file(&item.path).count() > 1
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.in_file(file).next().is_some() || self.unread_files.contains(file)
    }

    pub fn is_generated_file(&self, file: &str) -> bool {
        self.in_file(file).next().is_some_and(|(_, item)| item.is_generated())
    }

    pub fn generated_key_of(&self, cluster: &str) -> Option<&Item<'_>> {
        self.generated_for(cluster).map(|(_, item)| item).find(|item| item.is_generated_key())
    }

    pub fn is_listing_file(&self, file: &str) -> bool {
        self.in_file(file).any(|(_, item)| item.marks.is_listing)
    }

    pub fn unread_below<'p>(&'p self, folder: &str) -> impl Iterator<Item = &'p str> + use<'p, 'a> {
        let prefix = prefix_of(folder);
        let files = self.unread_files.range(prefix.clone()..).map(String::as_str);
        files.take_while(move |file| file.starts_with(&prefix))
    }

    /// Every file, with or without items, in order.
    pub fn files_below(&self, folder: &str) -> BTreeSet<&str> {
        self.files_starting_with(&prefix_of(folder))
    }

    pub fn files_starting_with(&self, prefix: &str) -> BTreeSet<&str> {
        let read = self.starting_at(prefix).map(|(_, item)| item.path.as_str());
        let unread = self.unread_files.range(prefix.to_owned()..).map(String::as_str);
        let has_prefix = |file: &&str| file.starts_with(prefix);
        read.take_while(has_prefix).chain(unread.take_while(has_prefix)).collect()
    }

    pub fn has_user_files_below(&self, folder: &str) -> bool {
        path::is_outside(folder)
            || self.places.users_folders.contains(folder)
            || self.unread_below(folder).next().is_some()
    }

    fn starting_at<'p>(&'p self, prefix: &str) -> impl Iterator<Item = Found<'p>> + use<'p, 'a> {
        let first =
            self.places.by_path.partition_point(|&at| self.items[at].path.as_str() < prefix);
        self.places.by_path[first..].iter().map(|&position| (position, &self.items[position]))
    }

    pub fn in_file<'p>(&'p self, file: &str) -> impl Iterator<Item = Found<'p>> {
        let positions =
            &self.places.by_path[self.places.by_file.get(file).cloned().unwrap_or_default()];
        positions.iter().map(|&position| (position, &self.items[position]))
    }

    pub fn below<'p>(&'p self, folder: &str) -> impl Iterator<Item = &'p Item<'p>> + use<'p, 'a> {
        let prefix = prefix_of(folder);
        let items = self.starting_at(&prefix).map(|(_, item)| item);
        items.take_while(move |item| item.path.starts_with(&prefix))
    }

    /// The text of `object` as the document number `index` of `file`. It adds the annotations that
    /// tell the host so.
    pub fn emit_at(&self, object: &mut Node, file: &str, index: usize) -> String {
        if self.host.has_files && matches!(self.format, Format::Entry(_)) {
            let file = &path::join(&self.folder, file);
            let annotations = annotation::all_mut(object);
            annotations.set(annotation::LEGACY_INDEX, index.to_string());
            annotations.set(annotation::LEGACY_PATH, file);
            annotations.set(annotation::INDEX, index.to_string());
            annotations.set(annotation::PATH, file);
        }
        if index > 0 || !self.host.has_files {
            return self.format.emit(object, file);
        }
        let id = ItemId::stored(object.annotation(layout::annotation::ID).unwrap_or_default());
        self.format.emit_below(id.header(), object, file)
    }
}

#[cfg(test)]
impl<'a> Package<'a> {
    /// A package from pairs of path and text.
    pub fn of_files(files: &[(&str, &'a str)]) -> Self {
        let mut items = Vec::new();
        for (file, text) in files {
            for (index, (text, node)) in crate::yaml::documents(text).unwrap().iter().enumerate() {
                items.push(Item::in_file(text, node, file, index));
            }
        }
        Package::new(items, PackageSource::default())
    }
}

#[cfg(test)]
mod tests {
    use super::Package;

    const KPTFILE: &str = "{apiVersion: kpt.dev/v1, kind: Kptfile}";
    const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: git}}";

    #[test]
    fn an_input_of_the_package_wins_over_one_of_a_subpackage() {
        let package = Package::of_files(&[
            ("a/Kptfile", KPTFILE),
            ("a/git.yaml", SECRET),
            ("z.yaml", SECRET),
        ]);
        assert_eq!(package.find_input("Secret", "git").unwrap().1.path, "z.yaml");
    }

    #[test]
    fn a_missing_input_gets_a_suggestion_and_is_not_repeated() {
        let package = Package::of_files(&[("git.yaml", SECRET)]);
        let error = package.find_input("Secret", "gut").err().unwrap();
        assert!(error.message().contains("`git`?") && !error.message().contains("gut"));
    }

    #[test]
    fn a_folder_does_not_include_its_siblings() {
        let package = Package::of_files(&[("a-b/x.yaml", SECRET), ("a/y.yaml", SECRET)]);
        assert_eq!(package.below("a").map(|item| &*item.path).collect::<Vec<_>>(), ["a/y.yaml"]);
    }
}
