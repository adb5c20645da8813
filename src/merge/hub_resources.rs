//! What the hub applies next to the generated files.

use std::collections::{BTreeSet, HashSet};

use gix_ignore::glob::wildmatch::Mode;
use indexmap::IndexMap;

use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::path;
use crate::layout;
use crate::package::{Item, Package, is_config};
use crate::plan::{Cluster, Fleet};

pub const FIELD: &str = "hub.resources";

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The package, and what in it is meant for others than the hub.
pub struct Contents<'p> {
    pub package: &'p Package<'p>,
    /// The user's folders that clusters sync.
    pub synced_folders: BTreeSet<String>,
    pub fleet: &'p Fleet,
    /// The names of the run's clusters.
    pub clusters: HashSet<&'p str>,
}

/// The files and kustomized folders that the clusters' `hub.resources` name.
pub struct HubResources {
    pub entries: BTreeSet<String>,
    /// They matter only if the package has a listing.
    pub problems: Vec<Diagnostic>,
}

impl<'p> Contents<'p> {
    pub fn of(package: &'p Package<'p>, fleet: &'p Fleet) -> Self {
        let folders = fleet.clusters.iter().flat_map(|each| &each.pending.synced_folders);
        let users = folders.filter(|folder| folder.entry.is_some());
        Contents {
            package,
            fleet,
            synced_folders: users.map(|folder| folder.path.clone()).collect(),
            clusters: fleet.each_cluster().map(|cluster| cluster.name.as_str()).collect(),
        }
    }

    pub fn is_for_hub(&self, item: &Item<'_>) -> bool {
        !item.is_generated()
            && !item.is_local_config
            && !is_config(&item.identity)
            && !path::is_kustomization(&item.path)
            && !self.fleet.is_input(item)
            && !(item.is_secret()
                && (item.marks.was_sealed_by_us
                    || self.fleet.secret_sources.contains(item.identity.name.as_str())))
    }

    pub fn is_synced(&self, file: &str) -> bool {
        let is_rendered = |cluster: &str| self.package.generated_for(cluster).next().is_some();
        layout::is_profile_file(file)
            || layout::cluster_of_file(file).is_some_and(is_rendered)
            || path::ancestors(file).any(|folder| self.synced_folders.contains(folder))
    }

    pub fn hub_resources(&self) -> HubResources {
        let mut patterns: IndexMap<&str, (&Cluster, usize)> = IndexMap::new();
        for cluster in self.fleet.each_cluster() {
            for (index, pattern) in cluster.hub.resources.iter().flatten().enumerate() {
                patterns.entry(pattern).or_insert((cluster, index));
            }
        }
        let mut resources = BTreeSet::new();
        let mut problems = Vec::new();
        for (pattern, (cluster, index)) in patterns {
            let found = self.expand(pattern);
            let problem = match (found.is_empty(), is_glob(pattern)) {
                (false, _) => self.package.build_of(found.iter().copied()).first_failure().cloned(),
                (true, true) => Some(Diagnostic::new(
                    Code::NO_MATCH,
                    "no manifest for the hub matches this pattern",
                    "check it",
                )),
                (true, false) => Some(Diagnostic::new(
                    Code::MISSING_INPUT,
                    "the package has no manifest for the hub at this path",
                    "name a file or folder that is not generated, local config, a secret source or synced by a cluster",
                )),
            };
            problems
                .extend(problem.map(|problem| {
                    cluster.locate(problem.at(FieldPath::from(FIELD).index(index)))
                }));
            resources.extend(found.into_iter().map(str::to_owned));
        }
        // kustomize fails if it reaches an object twice, as through a base and its overlay.
        let reached = self.package.reached_through(resources.iter().map(String::as_str));
        resources.retain(|entry| !reached.reaches(entry));
        let mut failures = self.package.build_of(resources.iter().map(String::as_str)).failures;
        failures
            .retain(|failure| problems.iter().all(|known: &Diagnostic| known.file != failure.file));
        problems.extend(failures);
        HubResources { entries: resources, problems }
    }

    /// kustomize accepts a folder only if it has a kustomization, so any other is listed by file.
    pub fn expand(&self, pattern: &str) -> Vec<&'p str> {
        let matches = |entry: &str| {
            entry == pattern
                || (is_glob(pattern)
                    && gix_ignore::glob::wildmatch(
                        pattern.into(),
                        entry.into(),
                        Mode::NO_MATCH_SLASH_LITERAL,
                    ))
        };
        let mut all = match pattern.find(WILDCARDS) {
            Some(end) => self.package.files_starting_with(&pattern[..end]),
            None => {
                let entry = path::join("", pattern);
                let mut all = self.package.files_below(&entry);
                all.extend(self.package.in_file(&entry).map(|(_, item)| item.path.as_str()));
                all.extend(self.package.unread_files.get(&entry).map(String::as_str));
                all
            }
        };
        // On the first render, that folder is not yet known from the items.
        all.retain(|file| {
            layout::cluster_of_file(file).is_none_or(|cluster| !self.clusters.contains(cluster))
        });
        let kustomized = path::kustomized_folders(&all);
        let mut found = BTreeSet::new();
        for file in all.into_iter().filter(|file| !self.is_synced(file)) {
            // From the outermost entry that matches, down to the file.
            let mut trail: Vec<&str> = [file]
                .into_iter()
                .chain(path::ancestors(file).filter(|folder| !folder.is_empty()))
                .collect();
            trail.reverse();
            let Some(start) = trail.iter().position(|entry| pattern == "." || matches(entry))
            else {
                continue;
            };
            let mut items = self.package.in_file(file).map(|(_, item)| item).peekable();
            let is_wanted = match items.peek() {
                None => {
                    file == pattern
                        || (path::is_yaml(file) && self.package.has_ignored_manifests(file))
                }
                Some(_) => {
                    (path::is_yaml(file) || start == trail.len() - 1)
                        && items.any(|item| self.is_for_hub(item))
                }
            };
            let folder = trail[start..].iter().find(|entry| kustomized.contains(*entry));
            if let Some(folder) = folder {
                found.insert(*folder);
            } else if is_wanted {
                found.insert(file);
            }
        }
        found.into_iter().collect()
    }
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(WILDCARDS)
}
