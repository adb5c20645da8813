//! What Flux and kustomize read when they build a folder.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::disk::File;
use super::index::Package;
use super::marks::{Item, is_config};
use crate::api::kustomization_file::{self, FileOrText, KustomizationFile, plugin_inputs};
use crate::api::source::is_left_out_of_sources;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Header, Identity, ObjectExt, path};
use crate::yaml::{self, Node};

/// For the objects of all kustomizations of a build: about a million.
const MAX_EXPANDED_BYTES: usize = 128 << 20;
/// What it takes to know an object, besides its names.
const OBJECT_BYTES: usize = 128;
const MAX_DEPTH: usize = 128;
/// For the manifests that are not items, with their aliases expanded.
const MAX_BYTES_READ: usize = 512 << 20;

/// What a file or a kustomization builds. A base counts each time that it is included.
#[derive(Clone, Copy, Default)]
struct Expansion {
    objects: usize,
    bytes: usize,
}

impl Expansion {
    fn add(&mut self, other: Expansion) {
        self.objects = self.objects.saturating_add(other.objects);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }

    fn add_object(&mut self, identity: &Identity) {
        let names = [&identity.group, &identity.kind, &identity.namespace, &identity.name];
        let bytes = OBJECT_BYTES + names.iter().map(|name| name.len()).sum::<usize>();
        self.add(Expansion { objects: 1, bytes });
    }
}

#[derive(Default)]
pub struct Build<'p> {
    /// The manifests that are items.
    pub items: Vec<&'p Item<'p>>,
    /// The manifests in other files, such as ignored ones and those outside the package.
    pub other_objects: Vec<(String, Node)>,
    /// Each kustomization's file and content.
    pub kustomizations: Vec<(String, KustomizationFile)>,
    /// Every file that is read.
    pub files: HashSet<String>,
    /// What makes the build fail.
    pub failures: Vec<Diagnostic>,
    /// The resources that do not exist, each with its warning. The run may yet generate them.
    pub missing: Vec<(String, Diagnostic)>,
    /// The kustomizations that lead to the current one.
    open: Vec<String>,
    /// By file or folder.
    expansions: HashMap<String, Expansion>,
    /// By the file or folder of a plugin's configs.
    plugin_inputs: HashMap<String, Vec<String>>,
    expanded_bytes: usize,
    bytes_read: usize,
}

impl<'p> Package<'p> {
    /// Follows the folder's kustomization. Without one, Flux lists the files itself.
    pub fn build(&'p self, folder: &str) -> Build<'p> {
        let mut build = Build::default();
        if !build.add_kustomization(self, folder) {
            let outside = path::is_outside(folder).then(|| self.disk.files_below(folder));
            let outside = outside.flatten().unwrap_or_default();
            let mut all = self.files_below(folder);
            all.extend(outside.iter().map(String::as_str));
            let (files, folders) = self.scan_among(all, folder);
            for file in &files {
                build.add_manifests(self, file);
            }
            // A kustomization may rename its objects, so only these are compared.
            build.report_duplicates();
            for inner in folders {
                build.add_kustomization(self, inner);
            }
        }
        build
    }

    /// The build of a kustomization with these files and folders as its resources.
    pub fn build_of<'r>(&'p self, resources: impl Iterator<Item = &'r str>) -> Build<'p> {
        let mut build = Build::default();
        let (files, others): (Vec<String>, _) = resources
            .map(|resource| path::join("", resource))
            .partition(|resource| self.has_file(resource));
        for file in &files {
            build.add_manifests(self, file);
        }
        build.report_duplicates();
        for resource in &others {
            build.add_resource(self, resource);
        }
        build
    }

    /// What the kustomizations of these folders read, without those kustomizations themselves.
    pub fn reached_through<'r>(&'p self, folders: impl Iterator<Item = &'r str>) -> Build<'p> {
        let mut all = Build::default();
        for folder in
            folders.filter(|entry| !self.has_file(entry)).map(|entry| path::join("", entry))
        {
            let is_own = |file: &String| {
                *file == folder || (path::is_kustomization(file) && path::folder(file) == folder)
            };
            all.files.extend(
                self.build_of([folder.as_str()].into_iter())
                    .files
                    .into_iter()
                    .filter(|file| !is_own(file)),
            );
        }
        all
    }

    /// Whether a file that is not among the items has only objects that Flux would apply.
    pub fn has_ignored_manifests(&'p self, file: &str) -> bool {
        let objects = self.build_of([file].into_iter()).other_objects;
        let is_applied = |(_, object): &(String, Node)| {
            let header = Header::of(object);
            header.is_krm && !header.is_local_config && !is_config(&header.identity)
        };
        !objects.is_empty() && objects.iter().all(is_applied) && !is_left_out_of_sources(file)
    }

    /// What Flux lists for a folder: the YAML files below it, down to the first folders that have
    /// a kustomization, and those folders.
    pub fn scan(&'p self, folder: &str) -> (Vec<&'p str>, BTreeSet<&'p str>) {
        self.scan_among(self.files_below(folder), folder)
    }

    /// The same among `all`, which are below the folder.
    pub fn scan_among<'f>(
        &self,
        all: BTreeSet<&'f str>,
        folder: &str,
    ) -> (Vec<&'f str>, BTreeSet<&'f str>) {
        let kustomized = path::kustomized_folders(&all);
        let mut files = Vec::new();
        let mut folders = BTreeSet::new();
        for file in all.into_iter().filter(|file| !is_left_out_of_sources(file)) {
            let inner = path::ancestors(file).take_while(|inner| *inner != folder);
            match inner.filter(|inner| kustomized.contains(inner)).last() {
                Some(outermost) => {
                    folders.insert(outermost);
                }
                None if path::is_yaml(file) && !path::is_kustomization(file) => files.push(file),
                None => {}
            }
        }
        files.retain(|file| self.is_generated_file(file) || !self.disk.is_source_ignored(file));
        (files, folders)
    }

    /// What to compare of a file: its objects, or else its text.
    pub fn content_of(&self, file: &str) -> Node {
        let items: Vec<Node> = self.in_file(file).map(|(_, item)| item.object()).collect();
        if items.is_empty() { self.text_of(file).into_text().into() } else { Node::List(items) }
    }

    pub fn sees_folder(&self, folder: &str) -> bool {
        self.below(folder).next().is_some()
            || self.disk.files_below(folder).is_some_and(|files| !files.is_empty())
    }

    /// Whether the run can see that the folder has no file.
    pub fn lacks_folder(&self, folder: &str) -> bool {
        if path::is_outside(folder) {
            self.disk.files_below(folder).is_some_and(|files| files.is_empty())
        } else {
            self.host.has_files && !self.items.is_empty() && self.files_below(folder).is_empty()
        }
    }

    /// The text of a file, whether or not it has items.
    pub fn text_of(&self, file: &str) -> File {
        match self.in_file(file).next() {
            Some((_, item)) => File::Text(item.text.to_owned()),
            None => self.disk.read(file),
        }
    }
}

impl<'p> Build<'p> {
    /// Why it cannot be built, even if that is only a missing resource.
    pub fn first_failure(&self) -> Option<&Diagnostic> {
        self.failures.first().or(self.missing.first().map(|(_, warning)| warning))
    }

    /// The error if it is past a limit. Its kustomizations must then not be expanded.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.failures.iter().find(|failure| failure.code == Some(Code::TOO_LARGE))
    }

    /// The user's manifests, each with its file.
    pub fn objects(&self) -> impl Iterator<Item = (&str, Cow<'_, Node>)> {
        let items = self.items.iter().filter(|item| !item.is_generated());
        let others =
            self.other_objects.iter().map(|(file, object)| (&**file, Cow::Borrowed(object)));
        items.map(|item| (&*item.path, Cow::Owned(item.object()))).chain(others)
    }

    /// Whether it reads this file, or this folder's kustomization.
    pub fn reaches(&self, resource: &str) -> bool {
        let mut names = path::KUSTOMIZATION_NAMES.iter();
        self.files.contains(resource)
            || names.any(|name| self.files.contains(&path::join(resource, name)))
    }

    fn fail(&mut self, file: &str, cause: &str, remedy: &str) {
        self.failures.push(failure(file, cause, remedy));
    }

    fn refuse(&mut self, file: &str, cause: &str, remedy: &str) {
        if self.refusal().is_none() {
            self.failures.push(Diagnostic::new(Code::TOO_LARGE, cause, remedy).in_file(file));
        }
    }

    /// Notes what the kustomization in `file` builds, once its resources are known.
    fn expand(&mut self, folder: &str, file: &str, kustomization: &KustomizationFile) {
        let mut expansion = Expansion::default();
        for object in kustomization.generated() {
            expansion.add_object(object);
        }
        for entry in kustomization.entries() {
            // A remote base, or an empty one, takes time too.
            let unknown = Expansion { objects: 1, bytes: OBJECT_BYTES + entry.len() };
            let known = self.expansions.get(&path::join(folder, entry));
            expansion.add(known.copied().filter(|known| known.objects > 0).unwrap_or(unknown));
        }
        let added = kustomization.name_prefix.len()
            + kustomization.name_suffix.len()
            + kustomization.namespace.len();
        expansion.add(Expansion { objects: 0, bytes: expansion.objects.saturating_mul(added) });
        self.expansions.insert(folder.to_owned(), expansion);
        self.expanded_bytes = self.expanded_bytes.saturating_add(expansion.bytes);
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            let cause = "with all that it includes, this kustomization is past the limit of about a million objects";
            self.refuse(file, cause, "include each base less often");
        }
    }

    /// Returns whether the resource exists, or may exist.
    fn add_resource(&mut self, package: &'p Package<'p>, resource: &str) -> bool {
        if package.in_file(resource).next().is_none() && self.add_kustomization(package, resource) {
            return true;
        }
        self.add_manifests(package, resource)
    }

    /// Returns whether the folder has a kustomization.
    fn add_kustomization(&mut self, package: &'p Package<'p>, folder: &str) -> bool {
        let read = |name: &str| {
            let file = path::join(folder, name);
            let stored = package.in_file(&file).next().map(|(_, item)| Ok(item.object()));
            let is_elsewhere = package.items.is_empty()
                || package.unread_files.contains(&file)
                || path::is_outside(&file);
            let on_disk = || match package.disk.read(&file) {
                File::Text(text) => Some(yaml::parse(&text)),
                File::Missing | File::Link | File::Unknown => None,
            };
            Some((stored.or_else(|| is_elsewhere.then(on_disk)?)?, file))
        };
        let Some((parsed, file)) = path::KUSTOMIZATION_NAMES.into_iter().find_map(read) else {
            return false;
        };
        if self.open.contains(&file) {
            self.fail(&file, "this kustomization includes itself", "remove the cycle");
        }
        if !self.files.insert(file.clone()) {
            return true;
        }
        let Ok(object) = parsed else {
            self.fail(&file, "this file is not valid YAML", "fix it");
            return true;
        };
        let kustomization = KustomizationFile::of(&object);

        if self.open.len() == MAX_DEPTH {
            let cause = "kustomizations nest deeper than the limit of 128";
            self.refuse(&file, cause, "merge some of them");
            return true;
        }
        self.open.push(file.clone());
        for entry in kustomization.entries().filter(|entry| !kustomization_file::is_remote(entry)) {
            if !self.add_resource(package, &path::join(folder, entry)) {
                let cause = format!(
                    "this kustomization lists `{entry}`, which is neither a file nor a folder with a kustomization"
                );
                self.missing.push((
                    path::join(folder, entry),
                    failure(&file, &cause, "fix or remove that line"),
                ));
            }
        }
        for plugin in &kustomization.plugins {
            let inputs = self.add_plugin(package, folder, plugin);
            self.files.extend(inputs.iter().map(|input| path::join(folder, input)));
        }
        self.open.pop();
        self.expand(folder, &file, &kustomization);
        self.files
            .extend(kustomization.input_files().iter().map(|input| path::join(folder, input)));
        self.kustomizations.push((file, kustomization));
        true
    }

    /// Returns the files that the plugin's configs name. The configs are read, and never applied.
    fn add_plugin(
        &mut self,
        package: &'p Package<'p>,
        folder: &str,
        plugin: &FileOrText,
    ) -> Vec<String> {
        let entry = match plugin {
            FileOrText::File(entry) if kustomization_file::is_remote(entry) => return Vec::new(),
            FileOrText::File(entry) => path::join(folder, entry),
            FileOrText::Text(text) => {
                let documents = yaml::documents(text).unwrap_or_default();
                return documents.iter().flat_map(|(_, config)| plugin_inputs(config)).collect();
            }
        };
        if !self.plugin_inputs.contains_key(&entry) {
            let known_items = self.items.len();
            let known_others = self.other_objects.len();
            self.add_resource(package, &entry);
            let mut configs = Vec::from_iter(self.items.drain(known_items..).map(Item::object));
            configs.extend(self.other_objects.drain(known_others..).map(|(_, config)| config));
            self.plugin_inputs
                .insert(entry.clone(), configs.iter().flat_map(plugin_inputs).collect());
        }
        self.plugin_inputs[&entry].clone()
    }

    /// Returns whether the file exists, or may exist.
    fn add_manifests(&mut self, package: &'p Package<'p>, file: &str) -> bool {
        if !self.files.insert(file.to_owned()) {
            return true;
        }
        let known = self.items.len();
        self.items.extend(package.in_file(file).map(|(_, item)| item));
        let is_nameless = |item: &&Item<'_>| {
            item.identity.name.is_empty() && !item.is_list() && !item.is_wholly_encrypted()
        };
        if self.items[known..].iter().any(is_nameless) {
            self.fail(file, "an object in this file has no `metadata.name`", "give it one");
        }
        if self.items.len() > known {
            let expansion = self.expansions.entry(file.to_owned()).or_default();
            for item in &self.items[known..] {
                if item.is_list() {
                    for each in item.objects() {
                        expansion.add_object(&Identity::of(&each));
                    }
                } else {
                    expansion.add_object(&item.identity);
                }
            }
            return true;
        }
        if self.bytes_read > MAX_BYTES_READ {
            let cause = "the manifests of one folder are past the limit of 512 MiB in memory";
            self.refuse(file, cause, "split the folder, or use fewer aliases");
            return true;
        }
        let text = match package.disk.read(file) {
            File::Text(text) => text,
            File::Link => {
                let cause = "this is a symbolic link, which Flux's sources leave out";
                self.failures.push(
                    Diagnostic::new(
                        Code::BROKEN_FOLDER,
                        cause,
                        "copy the file, or list its target in a kustomization.yaml",
                    )
                    .in_file(file),
                );
                return true;
            }
            other => return matches!(other, File::Unknown),
        };
        let remedy = "fix it, move it away, or leave it out with a kustomization.yaml";
        match yaml::documents(&text) {
            Ok(documents) if documents.iter().all(|(_, object)| !object.kind().is_empty()) => {
                let expansion = self.expansions.entry(file.to_owned()).or_default();
                for (_, object) in documents {
                    for each in object["items"].items().iter().chain([&object]) {
                        expansion.add_object(&Identity::of(each));
                    }
                    self.bytes_read += object.measure().0;
                    self.other_objects.push((file.to_owned(), object));
                }
            }
            Ok(_) => self.fail(file, "this file is not a Kubernetes manifest", remedy),
            Err(_) => self.fail(file, "this file is not valid YAML", remedy),
        }
        true
    }

    /// kustomize looks for duplicates before it drops local config.
    fn report_duplicates(&mut self) {
        let mut files: HashMap<&Identity, &str> = HashMap::new();
        for item in self
            .items
            .clone()
            .into_iter()
            .filter(|item| !item.is_generated() && !item.identity.name.is_empty())
        {
            if let Some(first) = files.insert(&item.identity, &item.path) {
                let cause = format!("{} is both in this file and in {first}", item.identity);
                self.fail(&item.path, &cause, "remove one, or add a kustomization.yaml");
            }
        }
    }
}

fn failure(file: &str, cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::new(
        Code::BROKEN_FOLDER,
        format!("{cause}, so Flux cannot build the folder that includes it"),
        remedy,
    )
    .in_file(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

    #[test]
    fn a_scan_stops_at_a_kustomization_and_that_is_followed_in_any_direction() {
        let package = Package::of_files(&[
            ("apps/a.yaml", MAP),
            ("apps/a.json", MAP),
            ("apps/.github/a.yaml", MAP),
            ("apps/shop/kustomization.yaml", "resources: [../../base, 'https://example.com/a']"),
            ("apps/shop/unlisted.yaml", MAP),
            ("base/kustomization.yml", "resources: [a.yaml, ../apps/shop]"),
            ("base/a.yaml", MAP),
        ]);
        let build = package.build("apps");
        assert_eq!(
            build.items.iter().map(|item| &*item.path).collect::<Vec<_>>(),
            ["apps/a.yaml", "base/a.yaml"]
        );
        assert_eq!(build.failures.len(), 1, "the cycle");
    }

    #[test]
    fn a_plugin_and_the_files_that_it_names_are_read_and_not_applied() {
        let patcher =
            "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: p.yaml}";
        let package = Package::of_files(&[
            ("a/kustomization.yaml", "{resources: [../b], transformers: [../patcher.yaml]}"),
            ("b/kustomization.yaml", "transformers: [../patcher.yaml]"),
            ("patcher.yaml", patcher),
        ]);
        let build = package.build("a");
        assert!(["patcher.yaml", "a/p.yaml", "b/p.yaml"].iter().all(|file| build.reaches(file)));
        assert!(build.items.is_empty());
    }

    #[test]
    fn one_object_in_two_scanned_files_fails_the_build() {
        let package = Package::of_files(&[("apps/a.yaml", MAP), ("apps/b/a.yaml", MAP)]);
        assert_eq!(package.build("apps").failures.len(), 1);
    }
}
