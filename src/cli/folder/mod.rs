//! A folder on disk as a host: what kpt does around a function, for teams without kpt.

mod edits;
mod ignore;
mod scan;
mod write;

use std::collections::BTreeMap;

pub use self::edits::{Edit, edits};
use self::scan::File;
pub use self::scan::Folder;
pub use self::write::{check_targets, write};
use super::progress::Progress;
use crate::config::{self, is_config};
use crate::krm::{Finding, Format, Header, Host, Item, Package, annotation, path};
use crate::parallel;
use crate::yaml::{self, Entry, Node};

/// A config and its file, from the folder of its package.
pub type Config = (String, Node);

impl Folder {
    /// The configs of each package.
    pub fn configs(&self) -> BTreeMap<&str, Vec<Config>> {
        let mut packages: BTreeMap<&str, Vec<Config>> = BTreeMap::new();
        for file in self.files.iter().filter(|file| config::is_mentioned_in(&file.text)) {
            let documents = yaml::documents(&file.text).unwrap_or_default().into_iter();
            for (_, config) in documents.filter(|(_, node)| is_config(&Header::of(node))) {
                let root = self.package_of(&file.path, &config);
                let relative = path::below(&file.path, root).unwrap_or_default();
                packages.entry(root).or_default().push((relative.to_owned(), config));
            }
        }
        // A config that is a kustomize plugin is kustomize's to run, where there are others.
        let is_plugin = |(_, node): &Config| annotation::get(node, annotation::FUNCTION).is_some();
        for configs in packages.values_mut().filter(|configs| !configs.iter().all(is_plugin)) {
            configs.retain(|config| !is_plugin(config));
        }
        packages
    }

    /// The same folder from wherever `render` is called, or its files would move and its key be
    /// made twice: the nearest that is a package already, or else the one that `fleet.path` names.
    fn package_of<'f>(&self, file: &'f str, config: &Node) -> &'f str {
        let declared = path::join("", config["spec"]["fleet"]["path"].text());
        let ends_with = |whole: &str, end: &str| format!("/{whole}").ends_with(&format!("/{end}"));
        let is_declared = |folder: &&str| {
            !declared.is_empty() && (ends_with(folder, &declared) || ends_with(&declared, folder))
        };
        let known = path::ancestors(file).find(|folder| self.is_package(folder));
        known.or_else(|| path::ancestors(file).find(is_declared)).unwrap_or_default()
    }

    fn is_package(&self, folder: &str) -> bool {
        let is_listing =
            |file: &File| yaml::parse(&file.text).is_ok_and(|node| Header::of(&node).is_listing);
        // A step's files lie in bootstrap/<cluster>/<step>/.
        let steps = path::join(folder, "bootstrap");
        let is_of_a_step = |file: &File| {
            path::below(&file.path, &steps).is_some_and(|rest| rest.split('/').count() == 3)
                && file.text.contains(annotation::CLUSTER)
        };
        self.file(&path::join(folder, "Kptfile")).is_some()
            || self.file(&path::join(folder, "kustomization.yaml")).is_some_and(is_listing)
            || self.files.iter().any(is_of_a_step)
    }

    /// The items below `root`. A file that is not KRM is passed over, unless it looks like ours.
    pub fn package(
        &self,
        root: &str,
        progress: &Progress,
        findings: &mut Vec<Finding>,
    ) -> Package<'_> {
        let files: Vec<(&str, &File)> = self
            .files
            .iter()
            .filter_map(|file| Some((path::below(&file.path, root)?, file)))
            .collect();
        let total = files.len();
        let parsed = parallel::map(files, |(relative, file)| {
            progress.advance("Reading files", total);
            (relative, file, items_of(relative, &file.text))
        });
        let mut unread: Vec<&str> =
            self.unread.iter().filter_map(|file| path::below(file, root)).collect();
        let mut items = Vec::with_capacity(total);
        for (relative, file, result) in parsed {
            match result {
                Ok(found) if !found.is_empty() => items.extend(found),
                Err(cause) if is_ours(&file.text) => {
                    findings.push(Finding::error("", cause, "mend the file").in_file(relative));
                }
                result => {
                    if let Some(cause) = result.err().filter(|_| is_broken_manifest(&file.text)) {
                        let remedy = "it is passed over; mend it, or list it in .krmignore";
                        findings.push(Finding::warning("", cause, remedy).in_file(relative));
                    }
                    unread.push(relative);
                }
            }
        }
        let mut package = Package::new(items, Host::Files, Format::Document);
        package.unread_files = unread.into_iter().map(str::to_owned).collect();
        package
    }
}

fn is_ours(text: &str) -> bool {
    let declares_config = |line: &str| {
        line.contains("kind") && line.contains(config::KIND) && !line.trim_start().starts_with('#')
    };
    text.contains(annotation::PREFIX) || text.lines().any(declares_config)
}

/// Meant as a manifest, and not as a Helm template.
fn is_broken_manifest(text: &str) -> bool {
    let has = |field: &str| text.lines().any(|line| line.starts_with(field));
    has("apiVersion:") && has("kind:") && !text.contains("{{")
}

fn items_of<'t>(file: &str, text: &'t str) -> Result<Vec<Item<'t>>, String> {
    let documents =
        yaml::documents(text).map_err(|error| format!("this is no valid YAML: {error}"))?;
    let item = |(index, (text, node)): (usize, (&'t str, Node))| {
        let header = Header {
            path: file.to_owned(),
            index,
            package_path: String::new(),
            ..Header::of(&node)
        };
        // kustomize asks for neither field in its own file.
        if !(header.is_krm || (path::is_kustomization(file) && node.is_map())) {
            return Err(format!("document {} has no apiVersion or no kind", index + 1));
        }
        Ok(Item(Entry { text, value: header, tree: None, borrows_from: Vec::new() }))
    };
    documents.into_iter().enumerate().map(item).collect()
}
