//! Finds the kustomizations that run this function, as a generator or as a transformer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::kustomization::{self, Reach};
use super::scan::Folder;
use super::{recognise, text};
use crate::api::kustomization_file::FileOrText;
use crate::krm::path;

const GENERATORS: &str = "generators";
const TRANSFORMERS: &str = "transformers";

/// An entry of a kustomization that leads to a config. All paths are absolute.
#[derive(Clone)]
pub struct Plugin {
    /// The folder that the user builds.
    pub folder: PathBuf,
    pub entry: PluginEntry,
    /// Its position under `transformers`. `None` for a generator.
    pub transformer: Option<usize>,
    /// The files with its configs, and with patches for those.
    pub files: BTreeSet<PathBuf>,
}

#[derive(Clone, PartialEq)]
pub enum PluginEntry {
    File(PathBuf),
    /// Its kustomization builds the config.
    Folder(PathBuf),
    Text(String),
}

impl Plugin {
    /// Those in the folder, below it and in its bases, and those above it whose entry is inside it.
    pub(super) fn all_for(folder: &Folder, checkout: Option<&Checkout>) -> Vec<Plugin> {
        let mut plugins = Vec::new();
        for file in folder.files.iter().filter(|file| path::is_kustomization(&file.path)) {
            if file.text.contains(GENERATORS) || file.text.contains(TRANSFORMERS) {
                plugins.extend(Plugin::listed_in(&folder.root.join(path::folder(&file.path))));
            }
        }
        let above = folder.root.parent().map(|parent| Plugin::at_or_above(parent, checkout));
        let is_inside = |plugin: &Plugin| {
            plugin.entry.path().is_some_and(|path| path.starts_with(&folder.root))
        };
        plugins.extend(above.into_iter().flatten().filter(is_inside));
        let of_bases = Plugin::in_build_of(&folder.root).into_iter();
        plugins.extend(of_bases.filter(|plugin| !plugin.folder.starts_with(&folder.root)));
        plugins
    }

    /// The nearest one that lists `file`, or else its folder.
    pub fn of_file(file: &Path) -> Option<Plugin> {
        let folder = file.parent()?;
        let lists_it = |plugin: &Plugin| {
            plugin.files.contains(file) && [Some(file), Some(folder)].contains(&plugin.entry.path())
        };
        Plugin::at_or_above(folder, Checkout::around(folder).as_ref()).into_iter().find(lists_it)
    }

    /// As if something listed the folder under `generators`.
    pub fn of_folder(folder: &Path) -> Plugin {
        Plugin::new(folder, PluginEntry::Folder(folder.to_owned()), None)
    }

    fn at_or_above(folder: &Path, checkout: Option<&Checkout>) -> Vec<Plugin> {
        let is_inside =
            |folder: &&Path| checkout.is_none_or(|checkout| folder.starts_with(&checkout.root));
        folder.ancestors().take_while(is_inside).flat_map(Plugin::listed_in).collect()
    }

    /// Those of the folder, and of its bases and components.
    pub fn in_build_of(folder: &Path) -> Vec<Plugin> {
        let bases = Reach::of(folder, &kustomization::read(folder).unwrap_or_default()).folders;
        let folders = [folder]
            .into_iter()
            .chain(bases.iter().map(PathBuf::as_path).filter(|base| *base != folder));
        folders.flat_map(Plugin::listed_in).collect()
    }

    /// Whether the file has its config or a patch, or lies beside those.
    pub(super) fn claims(&self, file: &Path) -> bool {
        self.files.contains(file)
            || matches!(&self.entry, PluginEntry::Folder(folder) if file.parent() == Some(folder))
    }

    fn listed_in(folder: &Path) -> Vec<Plugin> {
        let object = kustomization::read(folder).unwrap_or_default();
        let mut plugins = Vec::new();
        for field in [GENERATORS, TRANSFORMERS] {
            for (position, entry) in object[field].items().iter().enumerate() {
                let entry = match FileOrText::of(entry.text().to_owned()) {
                    FileOrText::Text(text) => PluginEntry::Text(text),
                    FileOrText::File(entry) => match folder.join(entry).canonicalize() {
                        Ok(entry) if entry.is_dir() => PluginEntry::Folder(entry),
                        Ok(entry) => PluginEntry::File(entry),
                        Err(_) => continue,
                    },
                };
                let plugin =
                    Plugin::new(folder, entry, (field == TRANSFORMERS).then_some(position));
                let is_inline =
                    matches!(&plugin.entry, PluginEntry::Text(text) if recognise::is_config(text));
                if is_inline || !plugin.files.is_empty() {
                    plugins.push(plugin);
                }
            }
        }
        plugins
    }

    fn new(folder: &Path, entry: PluginEntry, transformer: Option<usize>) -> Plugin {
        let mut files = match &entry {
            PluginEntry::File(file) => BTreeSet::from([file.clone()]),
            PluginEntry::Folder(inner) => {
                Reach::of(inner, &kustomization::read(inner).unwrap_or_default()).files
            }
            PluginEntry::Text(_) => BTreeSet::new(),
        };
        files.retain(|file| text::read_file(file).is_ok_and(|text| recognise::is_config(&text)));
        Plugin { folder: folder.components().collect(), entry, transformer, files }
    }
}

impl PluginEntry {
    pub fn path(&self) -> Option<&Path> {
        match self {
            PluginEntry::File(path) | PluginEntry::Folder(path) => Some(path),
            PluginEntry::Text(_) => None,
        }
    }
}
