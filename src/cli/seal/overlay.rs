//! The config that a kustomize patch file applies to.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::cli::config_file::read_text;
use crate::krm::{Identity, path};
use crate::package::is_config;
use crate::yaml::{self, Node};

const MAX_DEPTH: usize = 32;

/// The config without the patch in `file`, and with it. If the kustomization next to `file` does not
/// list it as a patch, they are null and `object` itself.
pub fn resolve(file: &Path, object: &Node) -> Result<(Node, Node)> {
    let folder = file.parent().unwrap_or(file);
    let is_file = |patch: &Patch| matches!(patch, Patch::File(other) if other == file);
    if !patches(folder, &kustomization(folder)?).iter().any(is_file) {
        return Ok((Node::Null, object.clone()));
    }
    let mut pairs: Vec<_> =
        build(folder, Some(file), 0)?.into_iter().zip(build(folder, None, 0)?).collect();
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

/// The configs that `folder` builds, without the patch in the file `without`.
fn build(folder: &Path, without: Option<&Path>, depth: usize) -> Result<Vec<Node>> {
    ensure!(depth < MAX_DEPTH, "{} includes itself; remove the cycle", folder.display());
    let (kustomization, mut configs) = (kustomization(folder)?, Vec::new());
    for entry in ["resources", "bases"].iter().flat_map(|key| kustomization[key].items()) {
        match folder.join(entry.text()) {
            inner if inner.is_dir() => configs.extend(build(&inner, without, depth + 1)?),
            file if file.is_file() => configs.extend(objects_in(&file)?),
            _ => {}
        }
    }
    configs.retain(|object| is_config(&Identity::of(object)));
    for patch in patches(folder, &kustomization) {
        let objects = match patch {
            Patch::File(file) if Some(&*file) == without => continue,
            Patch::File(file) => objects_in(&file)?,
            Patch::Text(text) => Vec::from_iter(yaml::parse(&text)),
        };
        for object in objects {
            ensure!(
                configs.is_empty() || object.items().is_empty(),
                "`seal` cannot follow the JSON 6902 patch in {}; write it as a strategic merge patch",
                folder.display()
            );
            let is_only = configs.len() == 1 && is_config(&Identity::of(&object));
            let targets = configs
                .iter_mut()
                .filter(|config| is_only || Identity::of(config) == Identity::of(&object));
            targets.for_each(|config| config.entry("spec").merge(&object["spec"]));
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
