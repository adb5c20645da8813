//! The config that a kustomize patch file applies to.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::cli::config_file::read_text;
use crate::diagnostic::Code;
use crate::krm::{Identity, path};
use crate::package::is_config;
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
    let is_file = |patch: &Patch| matches!(patch, Patch::File(other) if other == file);
    if !patches(folder, &kustomization(folder)?).iter().any(is_file) {
        return Ok((Node::Null, object.clone()));
    }
    let bases = Builder { without: Some(file), bytes_read: 0 }.build(folder, 0)?;
    let wholes = Builder { without: None, bytes_read: 0 }.build(folder, 0)?;
    let mut pairs: Vec<_> = bases.into_iter().zip(wholes).collect();
    if pairs.len() > 1 {
        pairs.retain(|(base, _)| {
            base["metadata"]["name"].text().contains(object["metadata"]["name"].text())
        });
        pairs.sort_by_key(|(base, whole)| base != whole);
    }
    pairs.pop().ok_or_else(|| {
        anyhow!(
            "{} is a patch, but its config is not among the local resources; copy the base here",
            file.display()
        )
    })
}

enum Patch {
    File(PathBuf),
    Text(String),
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
    let text = read_text(file)?;
    let documents = yaml::documents(&text)
        .map_err(|error| anyhow!("{}: invalid YAML: {error}", file.display()))?;
    Ok(documents.into_iter().map(|(_, object)| object).collect())
}

fn patches(folder: &Path, kustomization: &Node) -> Vec<Patch> {
    let entries =
        ["patchesStrategicMerge", "patches"].iter().flat_map(|key| kustomization[key].items());
    let patch = |entry: &Node| {
        let file = entry.as_str().or(entry["path"].as_str());
        match file.and_then(|file| folder.join(file).canonicalize().ok()) {
            Some(file) => Patch::File(file),
            None => Patch::Text(entry.as_str().unwrap_or(entry["patch"].text()).to_owned()),
        }
    };
    entries.map(patch).collect()
}

struct Builder<'b> {
    /// The file of a patch to leave out.
    without: Option<&'b Path>,
    bytes_read: usize,
}

impl Builder<'_> {
    /// The configs that `folder` builds.
    fn build(&mut self, folder: &Path, depth: usize) -> Result<Vec<Node>> {
        ensure!(depth < MAX_DEPTH, "{} includes itself; remove the cycle", folder.display());
        let (kustomization, mut configs) = (kustomization(folder)?, Vec::new());
        self.count(kustomization.measure().0, folder)?;
        for entry in ["resources", "bases"].iter().flat_map(|key| kustomization[key].items()) {
            match folder.join(entry.text()) {
                inner if inner.is_dir() => configs.extend(self.build(&inner, depth + 1)?),
                file if file.is_file() => configs.extend(self.counted(objects_in(&file)?, &file)?),
                _ => {}
            }
        }
        configs.retain(|object| is_config(&Identity::of(object)));
        for patch in patches(folder, &kustomization) {
            let objects = match patch {
                Patch::File(file) if Some(&*file) == self.without => continue,
                Patch::File(file) => objects_in(&file)?,
                Patch::Text(text) => Vec::from_iter(yaml::parse(&text)),
            };
            for object in self.counted(objects, folder)? {
                ensure!(
                    configs.is_empty() || object.items().is_empty(),
                    "`seal` cannot follow the JSON 6902 patch in {}; write it as a strategic merge patch",
                    folder.display()
                );
                let is_only = configs.len() == 1 && is_config(&Identity::of(&object));
                let targets = configs
                    .iter_mut()
                    .filter(|config| is_only || Identity::of(config) == Identity::of(&object));
                for config in targets {
                    self.count(object.measure().0, folder)?;
                    config.entry("spec").merge(&object["spec"]);
                }
            }
        }
        for config in &mut configs {
            let parts = [
                &kustomization["namePrefix"],
                &config["metadata"]["name"],
                &kustomization["nameSuffix"],
            ];
            let name = parts.map(Node::text).concat();
            config.entry("metadata").set("name", name);
        }
        Ok(configs)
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
