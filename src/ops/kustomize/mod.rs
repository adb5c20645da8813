//! What kustomize would hand to the function: its configs, and for a transformer the resources.

mod follower;
mod program;

use std::path::Path;

use anyhow::Result;

use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::{Host, Identity, annotation};
use crate::package::{Invocation, Item, Package, PackageSource, is_config};
use crate::workspace::kustomization::{self, Reach};
use crate::workspace::{self, Plugin, PluginEntry, text};
use crate::yaml::{self, Node};

/// How a command learns what a folder builds to.
#[derive(Clone, Copy, PartialEq)]
pub enum Kustomize {
    Run,
    /// For the commands that start no program.
    Follow,
}

/// The resources that a transformer gets, each with its text.
#[derive(Default)]
pub struct Resources(Vec<(String, Node)>);

impl Resources {
    pub fn items(&self) -> Vec<Item<'_>> {
        self.0.iter().map(|(text, object)| Item::in_file(text, object, "", 0)).collect()
    }

    /// The package that the function sees in the build.
    pub fn package(&self, invocation: Invocation) -> Package<'_> {
        let source =
            PackageSource { host: Host::KUSTOMIZE, invocation, ..PackageSource::default() };
        Package::new(self.items(), source)
    }
}

impl Kustomize {
    /// The objects of `folder` if it had this kustomization, with local config and without hashes
    /// in their names. `notes` get what could not be taken into account.
    fn build(
        self,
        folder: &Path,
        kustomization: &Node,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Node>> {
        if self == Kustomize::Run && !Reach::of(folder, kustomization).needs_more_than_files {
            return program::build(folder, kustomization);
        }
        follower::build(folder, kustomization, notes)
    }

    pub fn configs_in(
        self,
        folder: &Path,
        kustomization: &Node,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Node>> {
        let mut objects = self.build(folder, kustomization, notes)?;
        objects.retain(|object| is_config(&Identity::of(object)));
        Ok(objects)
    }

    /// The files in their messages start at the plugin's folder.
    pub fn configs(self, plugin: &Plugin, notes: &mut Vec<Diagnostic>) -> Result<Vec<ConfigInput>> {
        let shown = |entry: &Path| workspace::path_between(&plugin.folder, entry);
        let in_file = |objects: Vec<Node>, file: String| {
            let input = |mut object: Node| {
                annotation::set(&mut object, annotation::PATH, &file);
                ConfigInput { object, source: None }
            };
            objects.into_iter().map(input).collect()
        };
        let own_file = |folder: &Path| shown(&kustomization::file_in(folder).unwrap_or_default());
        let mut configs: Vec<ConfigInput> = match &plugin.entry {
            PluginEntry::File(file) => workspace::documents_of(
                &shown(file),
                &text::read_file(file)?,
            )
            .unwrap_or_else(|error| {
                notes.push(workspace::invalid_yaml(error, "fix the file").in_file(&shown(file)));
                Vec::new()
            }),
            PluginEntry::Folder(folder) => in_file(
                self.configs_in(folder, &kustomization::read(folder)?, notes)?,
                own_file(folder),
            ),
            PluginEntry::Text(text) => {
                in_file(kustomization::objects_of(text)?, own_file(&plugin.folder))
            }
        };
        configs.retain(|config| is_config(&Identity::of(&config.object)));
        Ok(configs)
    }

    /// A generator gets none.
    pub fn resources(self, plugin: &Plugin, notes: &mut Vec<Diagnostic>) -> Result<Resources> {
        let Some(position) = plugin.transformer else { return Ok(Resources::default()) };
        let mut earlier = kustomization::read(&plugin.folder)?;
        earlier
            .set("transformers", Node::List(earlier["transformers"].items()[..position].to_vec()));
        earlier.remove("validators");
        let objects = self.build(&plugin.folder, &earlier, notes)?;
        Ok(Resources(objects.into_iter().map(|object| (yaml::to_yaml(&object), object)).collect()))
    }
}
