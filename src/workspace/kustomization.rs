//! Reads kustomizations on disk, and finds the files that they reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::text;
use crate::api::kustomization_file::{FileOrText, KustomizationFile, is_remote};
use crate::krm::{annotation, path};
use crate::yaml::{self, Node};

/// The fields that kustomize applies after `patches`, apart from names and labels.
pub const AFTER_PATCHES: [&str; 3] = ["patchesJson6902", "replacements", "transformers"];

pub fn file_in(folder: &Path) -> Option<PathBuf> {
    path::KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// Null if the folder has none.
pub fn read(folder: &Path) -> Result<Node> {
    let objects = file_in(folder).map(|file| objects_in(&file)).transpose()?;
    Ok(objects.and_then(|mut all| all.pop()).unwrap_or_default())
}

pub fn objects_in(file: &Path) -> Result<Vec<Node>> {
    objects_of(&text::read_file(file)?).map_err(|error| anyhow!("{}: {error}", file.display()))
}

pub fn objects_of(text: &str) -> Result<Vec<Node>> {
    let documents = yaml::documents(text).map_err(|error| anyhow!("invalid YAML: {error}"))?;
    Ok(documents.into_iter().map(|(_, object)| object).collect())
}

/// A kustomization, cut off at one of its patches.
pub struct UpToPatch {
    pub without: Node,
    pub with: Node,
}

/// `None` if the folder's kustomization has no patch in `file`.
pub fn up_to_patch(folder: &Path, file: &Path) -> Result<Option<UpToPatch>> {
    let object = read(folder)?;
    let is_file = |entry: &Node| {
        let name = entry.as_str().or(entry["path"].as_str());
        name.is_some_and(|name| folder.join(name).canonicalize().is_ok_and(|other| other == file))
    };
    for (number, field) in ["patchesStrategicMerge", "patches"].into_iter().enumerate() {
        let Some(position) = object[field].items().iter().position(is_file) else { continue };
        let first = |count: usize| {
            let mut cut = object.clone();
            cut.set(field, Node::List(object[field].items()[..count].to_vec()));
            cut.retain(|key, _| !AFTER_PATCHES.contains(&key) && (number > 0 || key != "patches"));
            cut
        };
        return Ok(Some(UpToPatch { without: first(position), with: first(position + 1) }));
    }
    Ok(None)
}

/// What a kustomization reaches. The build reports what cannot be read.
#[derive(Default)]
pub struct Reach {
    /// Its resources and patches, and those of its bases and components.
    pub files: BTreeSet<PathBuf>,
    /// Its bases and components.
    pub folders: BTreeSet<PathBuf>,
    /// Whether its build would fetch something, or run another program.
    pub needs_more_than_files: bool,
}

impl Reach {
    pub fn of(folder: &Path, kustomization: &Node) -> Reach {
        let mut reach = Reach::default();
        let mut open = vec![(folder.to_owned(), kustomization.clone())];
        while let Some((folder, object)) = open.pop() {
            let kustomization = KustomizationFile::of(&object);
            let is_function = |plugin| is_function(plugin, &folder);
            reach.needs_more_than_files |=
                !object["helmCharts"].is_null() || kustomization.plugins.iter().any(is_function);
            for entry in kustomization.entries().chain(kustomization.inputs()) {
                reach.needs_more_than_files |= is_remote(entry);
                let Ok(entry) = folder.join(entry).canonicalize() else { continue };
                if entry.is_file() {
                    reach.files.insert(entry);
                } else if reach.folders.insert(entry.clone()) {
                    let inner = read(&entry).unwrap_or_default();
                    open.push((entry, inner));
                }
            }
        }
        reach
    }
}

/// Otherwise it is one of kustomize's own plugins. A folder may have either.
fn is_function(plugin: &FileOrText, folder: &Path) -> bool {
    match plugin {
        FileOrText::Text(text) => text.contains(annotation::FUNCTION),
        FileOrText::File(file) => text::read_file(&folder.join(file))
            .map_or(true, |text| text.contains(annotation::FUNCTION)),
    }
}
