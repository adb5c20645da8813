//! The file that holds the Secrets of what a kustomization builds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::api::kustomization_file::{FileOrText, KustomizationFile};
use crate::config::ConfigInput;
use crate::ops::kustomize::Kustomize;
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};
use crate::workspace::{self, Plugin, PluginEntry, kustomization, text};
use crate::yaml::{self, Node};

const PATCH_FILE: &str = "sealed.yaml";

/// The config itself, or the last patch file for it. `None` if the entry's folder has neither.
pub fn existing(plugin: &Plugin) -> Result<Option<PathBuf>> {
    let folder = match &plugin.entry {
        PluginEntry::File(file) => return Ok(Some(file.clone())),
        PluginEntry::Folder(folder) => folder,
        PluginEntry::Text(_) => return Ok(None),
    };
    let kustomization = KustomizationFile::of(&kustomization::read(folder)?);
    let patches = kustomization.patches.iter().filter_map(|patch| match &patch.source {
        FileOrText::File(file) => Some(file),
        FileOrText::Text(_) => None,
    });
    let files = kustomization.resources.iter().chain(patches);
    let mut files = files.filter_map(|file| folder.join(file).canonicalize().ok());
    Ok(files.rfind(|file| plugin.files.contains(file) && file.parent() == Some(folder)))
}

/// Fails if the config finds its clusters among the resources, and other builds may list it too. Two
/// of their clusters with one name would share a key.
pub fn check_own(plugin: &Plugin) -> Result<()> {
    let outside = plugin.entry.path().filter(|entry| !entry.starts_with(&plugin.folder));
    let (Some(entry), Some(_)) = (outside, &plugin.transformer) else { return Ok(()) };
    let finds_clusters = |config: &ConfigInput| {
        let spec = &config.object["spec"];
        spec.get("discover").is_some() || !spec["cluster"]["nameFrom"].is_null()
    };
    ensure!(
        !Kustomize::Follow.configs(plugin, &mut Vec::new())?.iter().any(finds_clusters),
        "the keys of the clusters in {} do not belong in {}, which other builds may share; add a folder `config` there, whose kustomization has that under `resources`, and list it under `transformers`",
        plugin.folder.display(),
        entry.display()
    );
    Ok(())
}

/// A patch file that has been added to a kustomization. It is taken out again unless it is kept.
pub struct NewPatch {
    pub file: PathBuf,
    /// The kustomization's file, and the text that it had.
    undo: Option<(PathBuf, String)>,
}

impl NewPatch {
    pub fn add_to(plugin: &Plugin, kustomize: Kustomize) -> Result<NewPatch> {
        let PluginEntry::Folder(folder) = &plugin.entry else {
            bail!(
                "the config is inside the kustomization of {}; move it to a file",
                plugin.folder.display()
            );
        };
        let file = folder.join(PATCH_FILE);
        ensure!(
            !file.exists(),
            "{} is in the way of the patch with the Secrets; rename it",
            file.display()
        );
        let listing = kustomization::file_in(folder).context("the folder has no kustomization")?;
        let old = text::read_file(&listing)?;
        let mut object = kustomization::read(folder)?;
        let patch = empty_patch(folder, object.clone(), kustomize)?;
        let entry = Node::pairs([("path", PATCH_FILE)]);
        object.set("patches", Node::List([object["patches"].items(), &[entry]].concat()));
        let new = yaml::edit(&old, 0, &object).with_context(|| {
            format!(
                "cannot edit {} and keep its layout; write it in block style",
                listing.display()
            )
        })?;

        fs::write(&file, patch).with_context(|| format!("cannot create {}", file.display()))?;
        let added = NewPatch { file, undo: Some((listing.clone(), old)) };
        workspace::replace_file(&listing, &new)?;
        Ok(added)
    }

    pub fn keep(mut self) {
        self.undo = None;
    }
}

impl Drop for NewPatch {
    fn drop(&mut self) {
        if let Some((listing, old)) = &self.undo
            && workspace::replace_file(listing, old).is_ok()
        {
            _ = fs::remove_file(&self.file);
        }
    }
}

fn empty_patch(folder: &Path, mut own: Node, kustomize: Kustomize) -> Result<String> {
    // Patches apply before these.
    own.retain(|key, _| {
        !["namePrefix", "nameSuffix", "namespace"].contains(&key)
            && !kustomization::AFTER_PATCHES.contains(&key)
    });
    let mut documents = Vec::new();
    for config in kustomize.configs_in(folder, &own, &mut Vec::new())? {
        let mut metadata = config["metadata"].clone();
        metadata.retain(|key, _| ["name", "namespace"].contains(&key));
        documents.push(yaml::to_yaml(&Node::pairs([
            ("apiVersion", CONFIG_API_VERSION.into()),
            ("kind", CONFIG_KIND.into()),
            ("metadata", metadata),
            ("spec", Node::pairs([("generated", Node::Map(Vec::new()))])),
        ])));
    }
    Ok(documents.join("---\n"))
}
