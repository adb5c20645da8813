//! The config that a kustomize patch file applies to.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::api::kustomization_file::{FileOrText, KustomizationFile, PatchEntry};
use crate::diagnostic::Code;
use crate::krm::{Identity, ObjectExt, path};
use crate::package::{CONFIG_KIND, is_config};
use crate::workspace::text;
use crate::yaml::{self, Node};

const MAX_DEPTH: usize = 32;
/// A base is read each time that it is included, and so twice as often with each level that has it twice.
const MAX_BYTES_READ: usize = 256 << 20;
/// What reading a file counts for, besides its objects.
const FILE_BYTES: usize = 16 << 10;

/// The config without the patch in `file`, and with it. If the kustomization next to `file` does not
/// list it as a patch, they are null and `object` itself.
pub fn resolve(file: &Path, object: &Node) -> Result<(Node, Node)> {
    let folder = file.parent().unwrap_or(file);
    let is_file = |patch: &PatchEntry| file_of(patch, folder).is_some_and(|other| other == file);
    if !KustomizationFile::of(&kustomization(folder)?).patches.iter().any(is_file) {
        return Ok((Node::Null, object.clone()));
    }
    let bases = Builder { without: Some(file), bytes_read: 0 }.build(folder, Vec::new(), 0)?;
    let wholes = Builder { without: None, bytes_read: 0 }.build(folder, Vec::new(), 0)?;
    let mut pairs: Vec<_> = bases.into_iter().zip(wholes).collect();
    if pairs.len() > 1 {
        pairs.retain(|(base, _)| base.name().contains(object.name()));
        pairs.sort_by_key(|(base, whole)| base != whole);
    }
    pairs.pop().ok_or_else(|| {
        anyhow!(
            "{} is a patch, but its config is not among the local resources; copy the base here",
            file.display()
        )
    })
}

fn kustomization(folder: &Path) -> Result<Node> {
    let file =
        path::KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file());
    Ok(file
        .map(|file| objects_in(&file))
        .transpose()?
        .and_then(|mut all| all.pop())
        .unwrap_or_default())
}

fn objects_in(file: &Path) -> Result<Vec<Node>> {
    let text = text::read_file(file)?;
    let documents = yaml::documents(&text)
        .map_err(|error| anyhow!("{}: invalid YAML: {error}", file.display()))?;
    Ok(documents.into_iter().map(|(_, object)| object).collect())
}

/// The absolute path of a patch of the kustomization in `folder`, if it is a file that exists.
fn file_of(patch: &PatchEntry, folder: &Path) -> Option<PathBuf> {
    match &patch.source {
        FileOrText::File(file) => folder.join(file).canonicalize().ok(),
        FileOrText::Text(_) => None,
    }
}

struct Builder<'b> {
    /// The file of a patch to leave out.
    without: Option<&'b Path>,
    bytes_read: usize,
}

impl Builder<'_> {
    /// The configs that `folder` builds. A component starts with the `configs` of its parent.
    fn build(&mut self, folder: &Path, mut configs: Vec<Node>, depth: usize) -> Result<Vec<Node>> {
        ensure!(depth < MAX_DEPTH, "{} includes itself; remove the cycle", folder.display());
        let object = kustomization(folder)?;
        self.count(object.measure().0, folder)?;
        let kustomization = KustomizationFile::of(&object);
        for entry in kustomization.resources.iter().map(|entry| folder.join(entry)) {
            if entry.is_dir() {
                configs.extend(self.build(&entry, Vec::new(), depth + 1)?);
            } else if entry.is_file() {
                configs.extend(self.counted(objects_in(&entry)?, &entry)?);
            }
        }
        configs.retain(|object| is_config(&Identity::of(object)));
        for component in kustomization.components.iter().map(|entry| folder.join(entry)) {
            if component.is_dir() {
                configs = self.build(&component, configs, depth + 1)?;
            }
        }
        for patch in &kustomization.patches {
            self.patch(&mut configs, patch, folder)?;
        }
        for config in &mut configs {
            let name =
                [&kustomization.name_prefix, config.name(), &kustomization.name_suffix].concat();
            config.entry("metadata").set("name", name);
        }
        Ok(configs)
    }

    fn patch(&mut self, configs: &mut [Node], patch: &PatchEntry, folder: &Path) -> Result<()> {
        let objects = match (&patch.source, file_of(patch, folder)) {
            (FileOrText::Text(text), _) => Vec::from_iter(yaml::parse(text)),
            (_, Some(file)) if Some(&*file) != self.without => objects_in(&file)?,
            _ => return Ok(()),
        };
        // A kind in a target is a regular expression.
        let is_for_other_kind = patch.target_kind != CONFIG_KIND
            && !patch.target_kind.is_empty()
            && patch.target_kind.chars().all(char::is_alphanumeric);
        for object in self.counted(objects, folder)? {
            ensure!(
                configs.is_empty() || object.items().is_empty() || is_for_other_kind,
                "`seal` cannot follow the JSON 6902 patch in {}; write it as a strategic merge patch",
                folder.display()
            );
            let identity = Identity::of(&object);
            let is_only = configs.len() == 1 && is_config(&identity);
            for config in
                configs.iter_mut().filter(|config| is_only || Identity::of(config) == identity)
            {
                self.count(object.measure().0, folder)?;
                config.entry("spec").merge(&object["spec"]);
            }
        }
        Ok(())
    }

    fn counted(&mut self, objects: Vec<Node>, place: &Path) -> Result<Vec<Node>> {
        self.count(objects.iter().map(|object| object.measure().0).sum(), place)?;
        Ok(objects)
    }

    fn count(&mut self, bytes: usize, place: &Path) -> Result<()> {
        self.bytes_read += FILE_BYTES + bytes;
        ensure!(
            self.bytes_read <= MAX_BYTES_READ,
            "{}: with all that they include, the kustomizations are past the limit of 16,384 files or 256 MiB; include each base less often [{}]",
            place.canonicalize()?.display(),
            Code::TOO_LARGE.name
        );
        Ok(())
    }
}
