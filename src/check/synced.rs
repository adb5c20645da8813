//! What Flux reads in the folders that get synced. Each folder is built once, and each file is
//! listed once, however many clusters sync it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use rayon::prelude::*;

use super::run::Run;
use crate::api::kustomization_file::KustomizationFile;
use crate::diagnostic::Diagnostic;
use crate::krm::{Header, path};
use crate::layout::LISTING;
use crate::package::{Build, Package};
use crate::plan::{Cluster, SyncedFolder};
use crate::yaml::{self, Node};

/// Who applies a file.
#[derive(Clone, Copy)]
pub enum Reader<'r> {
    /// It is among the files that the hub applies to itself.
    Hub,
    /// The first cluster that syncs it, and through which folder.
    Cluster(&'r Cluster, &'r SyncedFolder),
}

/// All paths are relative to the package, and may start with `..`.
#[derive(Default)]
pub struct Synced<'r> {
    /// The folders in which the user has files.
    pub folders: HashMap<&'r str, Reader<'r>>,
    /// Every file of the user's that a build reads.
    pub files: BTreeMap<String, Reader<'r>>,
    /// Those of `files` whose objects are applied.
    pub manifests: BTreeSet<String>,
    pub kustomizations: BTreeMap<String, KustomizationFile>,
    /// Why the clusters' folders cannot be built.
    pub failures: IndexSet<Diagnostic>,
    /// For each of `files`, the folders whose builds read it.
    folders_by_file: HashMap<String, Vec<&'r str>>,
    hub_files: HashSet<String>,
}

/// As much of a build as the rules need.
struct Outline {
    files: Vec<String>,
    manifests: HashSet<String>,
    kustomizations: Vec<(String, KustomizationFile)>,
    failures: Vec<Diagnostic>,
}

impl<'r> Synced<'r> {
    pub fn of(run: &Run<'r>) -> Synced<'r> {
        let package = run.package;
        let mut synced = Synced::default();
        let mut folders = Vec::new();
        for view in &run.clusters {
            for folder in view.synced_folders {
                let path = folder.path.as_str();
                if package.has_user_files_below(path) && !synced.folders.contains_key(path) {
                    synced.folders.insert(path, Reader::Cluster(view.cluster, folder));
                    folders.push(path);
                }
            }
        }

        let added: HashSet<&str> = run.changes.added.iter().map(|item| &*item.path).collect();
        let outlines = folders
            .into_par_iter()
            .map(|folder| (folder, Outline::of(package.build(folder), &added, package)))
            .collect::<Vec<_>>();
        for (folder, outline) in outlines {
            for file in &outline.files {
                synced.folders_by_file.entry(file.clone()).or_default().push(folder);
            }
            synced.add(outline, synced.folders[folder]);
        }

        let resources = run.hub_resources.iter().chain(&package.listed_files);
        let resources: BTreeSet<&str> = resources
            .map(String::as_str)
            .filter(|file| !package.is_generated_file(file))
            .filter(|folder| !package.is_listing_file(&path::join(folder, LISTING)))
            .collect();
        let mut outline = Outline::of(package.build_of(resources.into_iter()), &added, package);
        // The listing reports these, with the entry of `hub.resources` that leads to them.
        outline.failures.clear();
        synced.hub_files.extend(outline.files.iter().cloned());
        synced.add(outline, Reader::Hub);
        synced
    }

    /// Who applies the file, or else the folder that it is in.
    pub fn reader_of(&self, file: &str) -> Option<Reader<'r>> {
        let of_folder = || path::ancestors(file).find_map(|folder| self.folders.get(folder));
        self.files.get(file).or_else(of_folder).copied()
    }

    /// The synced folders whose builds read the file.
    pub fn folders_of(&self, file: &str) -> &[&'r str] {
        self.folders_by_file.get(file).map_or(&[], Vec::as_slice)
    }

    pub fn is_applied_to_hub(&self, file: &str) -> bool {
        self.hub_files.contains(file)
    }

    /// The files outside the package that are read, or are in a folder that is synced.
    pub fn outside_files(&self, package: &Package<'_>) -> BTreeSet<String> {
        let mut files = BTreeSet::new();
        files.extend(self.files.keys().filter(|file| path::is_outside(file)).cloned());
        for folder in self.folders.keys().filter(|folder| path::is_outside(folder)) {
            files.extend(package.disk.unignored_files_below(folder));
        }
        files
    }

    /// The objects that are applied, each with its file. Only those whose text has `word` are parsed.
    pub fn objects_mentioning(&self, word: &str, package: &Package<'_>) -> Vec<(&str, Node)> {
        let mut all = Vec::new();
        for file in &self.manifests {
            let items = package.in_file(file).map(|(_, item)| item);
            let items = items.filter(|item| !item.is_generated() && item.text.contains(word));
            let mut objects: Vec<Node> = items.flat_map(|item| item.objects()).collect();
            if package.in_file(file).next().is_none() {
                let text = package.disk.read(file).into_text();
                if text.contains(word) {
                    let documents = yaml::documents(&text).unwrap_or_default();
                    objects.extend(documents.into_iter().map(|(_, object)| object));
                }
            }
            objects.retain(|object| !Header::of(object).is_local_config);
            if !objects.is_empty() && !package.disk.is_git_ignored(file) {
                all.extend(objects.into_iter().map(|object| (file.as_str(), object)));
            }
        }
        all
    }

    fn add(&mut self, outline: Outline, reader: Reader<'r>) {
        for file in outline.files {
            self.files.entry(file).or_insert(reader);
        }
        self.manifests.extend(outline.manifests);
        self.kustomizations.extend(outline.kustomizations);
        self.failures.extend(outline.failures);
    }
}

impl Outline {
    /// `added` are the files that the run creates.
    fn of(build: Build<'_>, added: &HashSet<&str>, package: &Package<'_>) -> Outline {
        let items = build.items.iter().filter(|item| !item.is_generated());
        let mut manifests: HashSet<String> = items.map(|item| item.path.clone()).collect();
        manifests.extend(build.other_objects.into_iter().map(|(file, _)| file));

        let mut failures = build.failures;
        for (file, failure) in build.missing {
            if !added.contains(file.as_str()) {
                failures.push(failure);
            }
        }
        let is_users = |file: &String| manifests.contains(file) || !package.is_generated_file(file);
        let files = build.files.into_iter().filter(is_users).collect();
        Outline { files, manifests, kustomizations: build.kustomizations, failures }
    }
}
