//! Reads the files and folders that a config points at, as far as the host shows them.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use super::disk::File;
use super::followed::{Followed, FollowedObject, kustomization_of};
use super::follower::{Files, Follower, parse_objects};
use super::index::Package;
use super::marks::is_config;
use super::repository_index::RepositoryIndex;
use crate::api::source::is_left_out_of_sources;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt, annotation, path};
use crate::layout;
use crate::yaml::Node;

const USE_RENDER: &str = "run `bootstrap-cluster render`, which sees the whole repository";
/// A file without one of these words has nothing that a definition could refer to.
const INDEXED_WORDS: [&str; 5] = [
    "toolkit.fluxcd.io/",
    "fluxcd.controlplane.io/",
    "kind: Namespace",
    "kind: ConfigMap",
    "kind: Secret",
];

impl Package<'_> {
    /// The text of a file that need not be a manifest.
    pub fn read_file(&self, file: &str) -> Result<String, Diagnostic> {
        match self.disk.read(file) {
            File::Text(text) => Ok(text),
            _ => Err(self.unseen(file)),
        }
    }

    /// Whether the run can see a file at this path.
    pub fn is_file(&self, path: &str) -> bool {
        self.has_file(path) || matches!(self.disk.read(path), File::Text(_))
    }

    /// The user's objects in a file, or those that Flux would build from a folder. A CRD has no schema.
    pub fn follow(&self, place: &str) -> Result<Arc<Followed>, Diagnostic> {
        let known = || self.read_cache.followed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(followed) = known().get(place) {
            return followed.clone();
        }
        let followed = self.follow_whole(place).map(|mut followed| {
            followed.objects.iter_mut().for_each(drop_schema);
            Arc::new(followed)
        });
        known().insert(place.to_owned(), followed.clone());
        followed
    }

    /// Like [`follow`](Self::follow), with nothing left out.
    pub fn follow_whole(&self, place: &str) -> Result<Followed, Diagnostic> {
        if !self.host.has_files {
            return Err(self.unseen(place));
        }
        let place = &path::join("", place);
        let (folder, kustomization) = match self.kustomization(place)? {
            Some(kustomization) => (place.as_str(), kustomization),
            None => ("", Node::pairs([("resources", Node::of(&self.resources_at(place)?))])),
        };
        let followed = Follower::run(self, folder, &kustomization, is_users_manifest)?;
        match followed.missing.first() {
            Some(path) => Err(self.unseen(path)),
            None => Ok(followed),
        }
    }

    /// The objects, once Flux has applied the fields of a Kustomization's `spec` that kustomize acts on.
    pub fn change(
        &self,
        objects: Vec<FollowedObject>,
        spec: &Node,
        file: &str,
    ) -> Result<Vec<FollowedObject>, Diagnostic> {
        let mut kustomization = kustomization_of(spec);
        let components = kustomization.remove("components").unwrap_or_default();
        let mut objects =
            Follower::change(self, file, &kustomization, is_users_manifest, objects)?.objects;
        if !components.items().is_empty() {
            let cause =
                "this Flux Kustomization has `components`, which may change what it applies";
            let doubt = Diagnostic::new(
                Code::UNSUPPORTED,
                cause,
                "list them in the folder's own kustomization, or write the entry out",
            );
            for each in &mut objects {
                each.doubt.get_or_insert_with(|| doubt.clone().in_file(file));
            }
        }
        Ok(objects)
    }

    /// Reads all of the repository on its first call.
    pub fn repository(&self) -> &RepositoryIndex {
        self.read_cache.repository.get_or_init(|| {
            let mut files = BTreeSet::from_iter(self.disk.files_of_repository());
            files.extend(self.items.iter().map(|item| item.path.clone()));
            let mut all = Vec::new();
            for file in
                files.iter().filter(|file| path::is_yaml(file) && !is_left_out_of_sources(file))
            {
                let is_indexed =
                    |text: String| INDEXED_WORDS.iter().any(|word| text.contains(word));
                if self.is_generated_file(file) || !self.disk.skim(file).is_none_or(is_indexed) {
                    continue;
                }
                let objects = self.objects(file).ok().flatten().unwrap_or_default();
                let objects = objects.into_iter().filter(is_users_manifest);
                all.extend(objects.map(|object| FollowedObject::new(object, file)));
            }
            all.iter_mut().for_each(drop_schema);
            RepositoryIndex::of(all)
        })
    }

    /// The file itself, or what Flux lists for a folder that has no kustomization.
    fn resources_at(&self, place: &str) -> Result<Vec<String>, Diagnostic> {
        if self.is_file(place) {
            return Ok(vec![format!("./{place}")]);
        }
        let on_disk = self.disk.unignored_files_below(place);
        let mut all = self.files_below(place);
        all.extend(on_disk.iter().map(String::as_str));
        if all.is_empty() {
            return Err(self.unseen(place));
        }
        let (files, folders) = self.scan_among(all, place);
        // The prefix keeps a name from being taken for a URL.
        Ok(files.into_iter().chain(folders).map(|entry| format!("./{entry}")).collect())
    }

    /// Why the run cannot read `place`.
    fn unseen(&self, place: &str) -> Diagnostic {
        let (code, cause, remedy) = if !self.host.has_files {
            (
                Code::UNSUPPORTED,
                "kustomize shows a function no files".to_owned(),
                format!("write what is needed into the config, or {USE_RENDER}"),
            )
        } else if !self.disk.reaches("") {
            (
                Code::UNSUPPORTED,
                format!(
                    "this host shows a function only the manifests of its package, and {place} is not among them"
                ),
                format!("put it in the package as a Kubernetes object, or {USE_RENDER}"),
            )
        } else if !self.disk.reaches(place) {
            (
                Code::MISSING_INPUT,
                format!("{place} is outside the package's Git checkout"),
                "run this in a clone of the repository, and check `fleet.path`".to_owned(),
            )
        } else {
            (
                Code::MISSING_INPUT,
                format!("there is no folder `{place}`, and no such text file of at most 16 MiB"),
                "check the path, which starts at the package, or with `/` at the repository's root"
                    .to_owned(),
            )
        };
        Diagnostic::new(code, cause, remedy)
    }
}

impl Files for Package<'_> {
    fn kustomization(&self, folder: &str) -> Result<Option<Node>, Diagnostic> {
        for name in path::KUSTOMIZATION_NAMES {
            if let Some(mut objects) = self.objects(&path::join(folder, name))? {
                return Ok(Some(objects.pop().unwrap_or_default()));
            }
        }
        Ok(None)
    }

    fn objects(&self, file: &str) -> Result<Option<Vec<Node>>, Diagnostic> {
        let mut objects = Vec::from_iter(self.in_file(file).map(|(_, item)| item.object()));
        if objects.is_empty() {
            let File::Text(text) = self.disk.read(file) else { return Ok(None) };
            return parse_objects(&text, file).map(Some);
        }
        for object in &mut objects {
            annotation::remove_internal(object);
        }
        Ok(Some(objects))
    }

    fn text(&self, file: &str) -> Result<String, Diagnostic> {
        self.read_file(file)
    }
}

fn is_users_manifest(object: &Node) -> bool {
    let is_ours =
        object.annotation(layout::annotation::ID).is_some() || is_config(&Identity::of(object));
    !object.kind().is_empty() && !is_ours
}

/// Schemas are most of what Flux's manifests weigh.
fn drop_schema(each: &mut FollowedObject) {
    if each.object.kind() == "CustomResourceDefinition" {
        each.object.entry("spec").remove("versions");
    }
}
