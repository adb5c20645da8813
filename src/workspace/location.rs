//! Which folder is a config's package. It must not depend on where `render` is run, or files would
//! move and a key be generated twice.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::checkout::Checkout;
use crate::krm::path::{self, KPTFILE};
use crate::layout::{self, HUB, KEYS, LISTING, STEPS, annotation};
use crate::package::is_listing;
use crate::yaml::{self, Node};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    None,
    Kptfile,
    Rendered,
}

/// All paths are absolute.
pub struct Locator {
    pub checkout: Option<Checkout>,
    evidence: Mutex<HashMap<PathBuf, Evidence>>,
}

impl Locator {
    pub fn new(checkout: Option<Checkout>) -> Self {
        Locator { checkout, evidence: Mutex::default() }
    }

    /// The package of the config in `file`, for a run on the folder `start`.
    pub fn package_of<'p>(&self, file: &'p Path, config: &Node, start: &'p Path) -> &'p Path {
        let fleet = &config["spec"]["fleet"];
        let declared = path::join("", fleet["path"].text());
        let checkout = self
            .checkout
            .as_ref()
            .filter(|checkout| checkout.may_be_clone_of(fleet["url"].as_str()));
        let own_folder = file.parent().unwrap_or(start);
        let folders = || self.folders_from(own_folder);
        let known = folders().find(|folder| self.evidence(folder) > Evidence::None);

        let is_exact = |folder: &&Path| {
            checkout.is_some_and(|checkout| is_match(&declared, &checkout.path_of(folder)))
        };
        let is_likely = |folder: &&Path| ends_like(&declared, folder, start);
        // `.` is the default, so it is too weak a reason to leave `start` for a new package.
        let is_allowed = |folder: &&Path| {
            !declared.is_empty() || folder.starts_with(start) || known == Some(folder)
        };
        let nearer = || {
            folders()
                .take_while(|folder| known.is_none_or(|known| folder.starts_with(known)))
                .filter(is_allowed)
        };
        match (nearer().find(is_exact).or_else(|| nearer().find(is_likely)), known) {
            (named, Some(known)) if named == Some(known) || has_clusters_of(config, known) => known,
            (Some(named), _) => named,
            (None, Some(known)) if known.starts_with(start) => known,
            (None, Some(known))
                if checkout.is_none()
                    && self.evidence(known) == Evidence::Rendered
                    && declared.is_empty() =>
            {
                known
            }
            _ if checkout.is_some() => own_folder,
            _ => start,
        }
    }

    /// The nearest rendered package at or above `folder`.
    pub fn rendered_around<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        self.folders_from(folder).find(|folder| self.evidence(folder) == Evidence::Rendered)
    }

    /// `folder` and those above it, within the checkout.
    fn folders_from<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder.ancestors().take_while(|folder| {
            self.checkout.as_ref().is_none_or(|checkout| folder.starts_with(&checkout.root))
        })
    }

    fn evidence(&self, folder: &Path) -> Evidence {
        *self
            .evidence
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(folder.to_owned())
            .or_insert_with(|| {
                let read = |file: &Path| fs::read_to_string(file).unwrap_or_default();
                let children = |folder: PathBuf| {
                    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
                };
                let step_files = children(folder.join(STEPS)).flat_map(children).flat_map(children);
                let step_files = step_files
                    .chain([HUB, KEYS].into_iter().flat_map(|name| children(folder.join(name))));
                if yaml::parse(&read(&folder.join(LISTING))).is_ok_and(|object| is_listing(&object))
                    || step_files
                        .filter(|file| file.is_file())
                        .any(|file| read(&file).contains(annotation::CLUSTER))
                {
                    Evidence::Rendered
                } else if folder.join(KPTFILE).is_file() {
                    Evidence::Kptfile
                } else {
                    Evidence::None
                }
            })
    }
}

/// Whether a cluster that the config names has been rendered into `folder`.
pub(super) fn has_clusters_of(config: &Node, folder: &Path) -> bool {
    let spec = &config["spec"];
    let entries = spec["clusters"].items().iter().chain([&spec["cluster"], &config["metadata"]]);
    let names = entries.filter_map(|entry| entry.as_str().or(entry["name"].as_str()));
    names.flat_map(layout::traces_of).any(|trace| folder.join(trace).exists())
}

/// A part of `declared` with a placeholder matches any name.
fn is_match(declared: &str, folder: &str) -> bool {
    declared.is_empty() == folder.is_empty()
        && declared.split('/').count() == folder.split('/').count()
        && declared
            .split('/')
            .zip(folder.split('/'))
            .all(|(part, name)| part == name || part.contains('{'))
}

/// Without a checkout the repository's root is unknown, so only the ends of the paths are compared.
fn ends_like(declared: &str, folder: &Path, start: &Path) -> bool {
    let ends_match = |folder: &str, needs_whole: bool| {
        let pairs: Vec<(&str, &str)> = declared.rsplit('/').zip(folder.rsplit('/')).collect();
        (!needs_whole || pairs.len() == declared.split('/').count())
            && pairs.iter().any(|(part, name)| part == name && !part.is_empty())
            && pairs.iter().all(|(part, name)| part == name || part.contains('{'))
    };
    let below_start = folder.strip_prefix(start).ok().map(Path::to_string_lossy);
    ends_match(&folder.to_string_lossy(), true)
        || below_start.is_some_and(|relative| ends_match(&relative, false))
}
