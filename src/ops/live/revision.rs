//! Compares the commit that a Kustomization has applied with the user's checkout.
//!
//! Only the files that it reads count, so a commit for another cluster changes nothing.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::krm::path;
use crate::tools::Git;
use crate::yaml::Node;

/// As in `main@sha1:1a2b...`, `v2.8.8@sha256:1a2b...` or `sha1:1a2b...`.
#[derive(Clone, Copy)]
pub struct Revision<'n>(&'n str);

pub enum Comparison {
    Same,
    /// The first file that the checkout has in another version.
    Differs(String),
    /// The checkout lacks the commit.
    Unknown,
    /// There is no checkout, or the revision is not a commit.
    Impossible,
}

/// What it learns of each commit is kept, so each look at the clusters takes a new one.
#[derive(Default)]
pub struct Commits {
    git: Option<Git>,
    branches: Vec<String>,
    /// By commit, the files that differ from it. `None` if git lacks it.
    changes: Mutex<HashMap<String, Option<Arc<BTreeSet<String>>>>>,
}

impl<'n> Revision<'n> {
    pub fn applied_by(kustomization: &'n Node) -> Option<Self> {
        kustomization["status"]["lastAppliedRevision"].as_str().map(Revision)
    }

    /// The commit that an artifact was made from, or else the revision itself.
    pub fn origin_of(kustomization: &'n Node) -> Option<Self> {
        let origin = kustomization["status"]["lastAppliedOriginRevision"].as_str();
        origin.map(Revision).or(Revision::applied_by(kustomization))
    }

    pub fn fetched_by(source: &'n Node) -> Option<Self> {
        source["status"]["artifact"]["revision"].as_str().map(Revision)
    }

    pub fn is(self, other: Revision<'_>) -> bool {
        self.0 == other.0
    }

    /// The branch or the tag.
    pub fn name(self) -> Option<&'n str> {
        self.0.rsplit_once('@').map(|(name, _)| name)
    }

    fn commit(self) -> Option<&'n str> {
        let (_, hash) = self.0.rsplit_once("sha1:")?;
        // It becomes an argument of git.
        hash.chars().all(|letter| letter.is_ascii_hexdigit()).then_some(hash)
    }

    /// As in `main@1a2b3c4`.
    pub fn short(self) -> String {
        let hash: String = self.0.rsplit(':').next().unwrap_or_default().chars().take(7).collect();
        self.name().map_or(hash.clone(), |name| format!("{name}@{hash}"))
    }
}

impl Commits {
    /// Without a checkout, or without git, nothing can be compared.
    pub fn of(checkout: Option<&Path>) -> Commits {
        let git =
            checkout.and_then(|root| Git::in_folder(root).ok()).filter(|git| git.is_in_head(""));
        let branches = git.as_ref().map(Git::current_branches).unwrap_or_default();
        Commits { git, branches, changes: Mutex::default() }
    }

    /// Whether the checkout is known to be of something else than `branch`, which is `None` for a tag or a range.
    pub fn is_apart_from(&self, branch: Option<&str>) -> bool {
        self.git.is_some() && !self.branches.iter().any(|own| Some(own.as_str()) == branch)
    }

    /// `paths` are files and folders, from the repository's root.
    pub fn compare(&self, revision: Revision<'_>, paths: &[String]) -> Comparison {
        let (Some(git), Some(commit), [_, ..]) = (&self.git, revision.commit(), paths) else {
            return Comparison::Impossible;
        };
        let mut known = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        let ask =
            || git.changed_since(commit).ok().map(|files| Arc::new(BTreeSet::from_iter(files)));
        let Some(changed) = known.entry(commit.to_owned()).or_insert_with(ask) else {
            return Comparison::Unknown;
        };
        for wanted in paths {
            let mut candidates =
                changed.range(wanted.clone()..).take_while(|file| file.starts_with(wanted));
            if let Some(file) =
                candidates.find(|file| *file == wanted || path::below(file, wanted).is_some())
            {
                return Comparison::Differs(file.clone());
            }
        }
        Comparison::Same
    }
}
