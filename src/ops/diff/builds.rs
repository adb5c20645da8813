//! Builds both versions of the folders that a change can reach.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::ops::build::{Builder, Site, Strictness, walk};
use crate::plan::applied::{AppliedFolder, Digest, Outcome, UNSEEN_VALUE};
use crate::workspace::Progress;

/// One version of a cluster or a hub.
pub struct Built<'s> {
    site: &'s Site,
    /// By id, with parents first.
    pub folders: IndexMap<String, AppliedFolder>,
}

/// The folders of one site that need a build.
enum Reach {
    Folders(HashSet<String>),
    /// Any folder may have the variables of another, or a HelmRelease for its chart.
    Everything,
}

impl Built<'_> {
    /// The user's files that a folder reads, by their paths from the folder that the user named.
    pub fn files_of(&self, folder: &AppliedFolder) -> BTreeMap<String, Digest> {
        folder.inputs.user_files().map(|(file, digest)| (self.shown(file), *digest)).collect()
    }

    pub fn shown(&self, file: &str) -> String {
        self.site.shown(file)
    }
}

/// Each pair has the old and the new version of a site.
pub fn build<'s>(pairs: &[[&'s Site; 2]], progress: &Progress<'_>) -> Result<Vec<[Built<'s>; 2]>> {
    // A cluster before Flux 2.9 applies an empty value, and prunes accordingly.
    let mut builder = Builder::new(Strictness::IsEmpty, progress);
    let sites = pairs.as_flattened();
    let leads_further = |folder: &AppliedFolder| folder.inputs.may_have_flux_kustomizations;

    let outline = in_pairs(sites, walk(&mut builder, sites, |_, folder| leads_further(folder))?);
    let reaches: Vec<Reach> = outline.par_iter().map(reach).collect();
    if reaches.iter().all(|reach| matches!(reach, Reach::Folders(ids) if ids.is_empty())) {
        return Ok(outline);
    }
    let is_wanted = |position: usize, folder: &AppliedFolder| match &reaches[position / 2] {
        Reach::Folders(ids) => leads_further(folder) || ids.contains(&folder.sync.id),
        Reach::Everything => true,
    };
    Ok(in_pairs(sites, walk(&mut builder, sites, is_wanted)?))
}

fn in_pairs<'s>(sites: &[&'s Site], folders: Vec<Vec<AppliedFolder>>) -> Vec<[Built<'s>; 2]> {
    let mut all = sites.iter().zip(folders).map(|(site, folders)| Built {
        site,
        folders: folders.into_iter().map(|folder| (folder.sync.id.clone(), folder)).collect(),
    });
    std::iter::from_fn(|| Some([all.next()?, all.next()?])).collect()
}

fn reach([old, new]: &[Built<'_>; 2]) -> Reach {
    let is_same = |id: &String| match (old.folders.get(id), new.folders.get(id)) {
        (Some(before), Some(after)) => {
            before.sync.path == after.sync.path
                && before.sync.settings == after.sync.settings
                && before.variables == after.variables
                && old.files_of(before) == new.files_of(after)
        }
        _ => false,
    };
    let all = || old.folders.values().chain(new.folders.values());
    let changed = all().filter(|folder| !is_same(&folder.sync.id));
    let changed: HashSet<String> = changed.map(|folder| folder.sync.id.clone()).collect();

    let hides_a_path = all().any(|folder| folder.sync.path.contains(UNSEEN_VALUE));
    let has_unseen_variables = all().any(|folder| !folder.unseen_variables.is_empty());
    let changes_a_chart =
        all().any(|folder| folder.inputs.may_have_charts && changed.contains(&folder.sync.id));
    if hides_a_path || changes_a_chart || (has_unseen_variables && !changed.is_empty()) {
        return Reach::Everything;
    }
    // What a removed Kustomization deletes is told by its settings alone.
    let needs_build = |folder: &&AppliedFolder| {
        let id = &folder.sync.id;
        matches!(folder.outcome, Outcome::Skipped)
            && changed.contains(id)
            && new.folders.contains_key(id)
    };
    Reach::Folders(all().filter(needs_build).map(|folder| folder.sync.id.clone()).collect())
}
