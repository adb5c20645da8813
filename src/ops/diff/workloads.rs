//! The user's files and objects that a folder builds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;

use crate::api::flux::{KustomizationSpec, NEVER_PRUNE, has_marker};
use crate::api::kustomization_file::{self, KustomizationFile};
use crate::api::meta::Spec;
use crate::krm::{Header, Identity, ObjectExt, path};
use crate::layout::annotation;
use crate::package::{Build, Package, fingerprint};
use crate::yaml::Node;

/// Stands for the kind of whatever a remote base has.
const REMOTE: &str = "everything from";

#[derive(Default)]
pub struct Workloads {
    /// Each file, from the folder that the user named, with a digest.
    pub files: BTreeMap<String, u64>,
    /// The objects that Flux prunes, with the names that kustomize gives them.
    pub objects: IndexSet<Identity>,
    /// The user's own Flux Kustomizations among them.
    pub kustomizations: Vec<Node>,
    /// Why Flux cannot build the folder.
    pub failure: Option<String>,
}

/// The folders of one package. Each is built once, however many clusters sync it.
pub struct Folders<'p> {
    pub package: &'p Package<'p>,
    package_path: &'p str,
    built: Mutex<HashMap<String, Arc<Workloads>>>,
}

impl<'p> Folders<'p> {
    pub fn new(package: &'p Package<'p>, package_path: &'p str) -> Self {
        Folders { package, package_path, built: Mutex::default() }
    }

    /// `None` if the folder cannot be seen.
    pub fn workloads_of(&self, folder: String) -> Option<Arc<Workloads>> {
        let package = self.package;
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = built().get(&folder) {
            return Some(Arc::clone(known));
        }
        if !package.sees_folder(&folder) {
            return None;
        }
        if !package.has_user_files_below(&folder) {
            return Some(Arc::default());
        }
        let workloads =
            Arc::new(Workloads::of(&package.build(&folder), package, self.package_path));
        built().insert(folder, Arc::clone(&workloads));
        Some(workloads)
    }
}

impl Workloads {
    pub fn of(build: &Build<'_>, package: &Package<'_>, package_path: &str) -> Workloads {
        let mut workloads = Workloads::default();
        for file in build
            .files
            .iter()
            .filter(|file| !package.is_generated_file(file) && !package.is_listing_file(file))
        {
            workloads
                .files
                .insert(path::join(package_path, file), fingerprint(&package.content_of(file)));
        }
        let mut by_file: BTreeMap<&str, Vec<Identity>> = BTreeMap::new();
        for (file, object) in build.objects() {
            let objects = if object["items"].items().is_empty() {
                std::slice::from_ref(&*object)
            } else {
                object["items"].items()
            };
            // What another package has generated is reported for its own clusters.
            let is_users = |object: &&Node| {
                !Header::of(object).is_local_config && object.annotation(annotation::ID).is_none()
            };
            for object in objects.iter().filter(is_users) {
                let identity = Identity::of(object);
                if KustomizationSpec::describes(&identity) {
                    workloads.kustomizations.push(object.clone());
                }
                let pruned = by_file.entry(file).or_default();
                if !has_marker(object, NEVER_PRUNE) {
                    pruned.push(identity);
                }
            }
        }
        workloads.failure = build
            .first_failure()
            .and_then(|failure| Some(path::join(package_path, failure.file.as_ref()?)));
        if build.refusal().is_some() {
            return workloads;
        }
        let by_folder = build
            .kustomizations
            .iter()
            .map(|(file, object)| (path::folder(file), object))
            .collect();
        workloads.objects = Tree { by_file, by_folder }.all();
        workloads
    }
}

/// A build's kustomizations, and the objects that they list.
struct Tree<'b> {
    by_file: BTreeMap<&'b str, Vec<Identity>>,
    by_folder: BTreeMap<&'b str, &'b KustomizationFile>,
}

impl Tree<'_> {
    fn all(&self) -> IndexSet<Identity> {
        let mut listed = HashSet::new();
        for (folder, kustomization) in &self.by_folder {
            listed.extend(kustomization.entries().map(|entry| path::join(folder, entry)));
        }
        let outermost = self
            .by_file
            .keys()
            .chain(self.by_folder.keys())
            .filter(|entry| !listed.contains(**entry));
        let mut known = HashMap::new();
        outermost.flat_map(|entry| self.objects(entry, &mut known)).collect()
    }

    fn objects(
        &self,
        entry: &str,
        known: &mut HashMap<String, IndexSet<Identity>>,
    ) -> IndexSet<Identity> {
        let Some(kustomization) = self.by_folder.get(entry) else {
            return self.by_file.get(entry).into_iter().flatten().cloned().collect();
        };
        if let Some(objects) = known.get(entry) {
            return objects.clone();
        }
        // This ends a cycle.
        known.insert(entry.to_owned(), IndexSet::new());
        let mut objects: Vec<Identity> = kustomization.generated().cloned().collect();
        for inner in kustomization.entries() {
            if kustomization_file::is_remote(inner) {
                objects.push(Identity::new(
                    "",
                    REMOTE,
                    "",
                    inner.split('?').next().unwrap_or(inner),
                ))
            } else {
                objects.extend(self.objects(&path::join(entry, inner), known))
            }
        }
        let renamed: IndexSet<Identity> =
            objects.into_iter().map(|object| kustomization.renamed(object)).collect();
        known.insert(entry.to_owned(), renamed.clone());
        renamed
    }
}
