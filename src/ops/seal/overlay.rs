//! What the build makes of a config's file, which may be only a patch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::api::sops;
use crate::diagnostic::Diagnostic;
use crate::krm::ObjectExt;
use crate::ops::kustomize::Kustomize;
use crate::plan::key::is_example;
use crate::workspace::kustomization::{self, Reach, UpToPatch};
use crate::workspace::{Plugin, PluginEntry};
use crate::yaml::{self, Node};

pub struct Overlay {
    /// The config before the file applies to it. Null if the file is no patch.
    pub base: Node,
    /// The files that `base` comes from.
    pub base_files: BTreeSet<PathBuf>,
    pub whole: Node,
}

/// `object` is one document of `file`.
pub fn resolve(
    file: &Path,
    object: &Node,
    plugin: Option<&Plugin>,
    kustomize: Kustomize,
    notes: &mut Vec<Diagnostic>,
) -> Result<Overlay> {
    let folder = file.parent().unwrap_or(file);
    let build = |kustomization: &Node, notes: &mut Vec<Diagnostic>| {
        let mut configs = kustomize.configs_in(folder, kustomization, notes)?;
        if configs.len() > 1 {
            configs.retain(|config| config.name().contains(object.name()));
            configs.sort_by_key(|config| config.name().len());
        }
        configs.into_iter().next().with_context(|| {
            format!("{} is a patch, but its config is not among the local resources; copy the base here", file.display())
        })
    };
    let Some(UpToPatch { without, with }) = kustomization::up_to_patch(folder, file)? else {
        // Where a patch has the Secrets, the config itself keeps only its own.
        let is_built_in_place = plugin.is_some_and(|plugin| {
            plugin.entry == PluginEntry::Folder(folder.to_owned())
                && plugin.files.iter().filter(|other| other.parent() == Some(folder)).eq([file])
        });
        let whole = if is_built_in_place {
            build(&kustomization::read(folder)?, notes)?
        } else {
            object.clone()
        };
        check_kept(file, object, &whole)?;
        return Ok(Overlay { base: Node::Null, base_files: BTreeSet::new(), whole });
    };

    let all = kustomization::read(folder)?;
    let mut whole = build(&all, notes)?;
    check_kept(file, object, &whole)?;
    if with != all {
        // To a later patch that has keys of its own, this one is a base.
        let own = build(&with, &mut Vec::new())?;
        if own["spec"]["generated"] != whole["spec"]["generated"] {
            whole = own;
        }
    }
    let base = build(&without, &mut Vec::new())?;
    Ok(Overlay { base, base_files: Reach::of(folder, &without).files, whole })
}

/// A key that does not reach the build would be generated again, over the stored one.
fn check_kept(file: &Path, object: &Node, whole: &Node) -> Result<()> {
    for (cluster, _) in object["spec"]["generated"].entries() {
        ensure!(
            !whole["spec"]["generated"][cluster].is_null(),
            "the key of {cluster} in {} does not reach the build; check that this file names the config, and that no later patch resets `spec.generated`",
            file.display()
        );
    }
    Ok(())
}

/// Whether one of the config's keys is sealed to a recipient that the config no longer has.
pub fn has_withdrawn_recipient(config: &Node) -> bool {
    let mut settings = config["spec"].clone();
    let generated = settings.remove("generated").unwrap_or_default();
    settings.remove("sealed");
    // A group or a variable may name a recipient too.
    let settings = yaml::to_json(&settings);
    let secrets = generated.entries().iter().flat_map(|(_, secrets)| secrets.items());
    !settings.contains("varsFrom")
        && secrets.flat_map(sops::recipients).any(|key| !is_example(key) && !settings.contains(key))
}
