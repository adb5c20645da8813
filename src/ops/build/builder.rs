//! Runs each distinct piece of work once, on all cores.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::kustomize;
use super::prepare::{Prepared, Selection, prepare};
use super::substitute::{self, ENTRIES_PER_RUN, Entry, Filled};
use crate::api::meta::StringMap;
use crate::plan::applied::{Digest, Manifests, Outcome};
use crate::workspace::Progress;
use crate::yaml::{self, Node};

/// What becomes of a variable that has no value and no default.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// It fails the build, as from Flux 2.9.
    Fails,
    /// It is empty, as before.
    IsEmpty,
}

pub struct Builder<'b> {
    strictness: Strictness,
    progress: &'b Progress<'b>,
    prepared: HashMap<Selection, Arc<Prepared>>,
    /// By the digest of the files, and the settings.
    built: HashMap<(Digest, String), Outcome>,
    filled: HashMap<Entry, Filled>,
}

impl<'b> Builder<'b> {
    pub fn new(strictness: Strictness, progress: &'b Progress<'b>) -> Self {
        Builder {
            strictness,
            progress,
            prepared: HashMap::new(),
            built: HashMap::new(),
            filled: HashMap::new(),
        }
    }

    /// How many distinct folders and settings Flux has built.
    pub fn builds(&self) -> usize {
        self.built.len()
    }

    /// The first stage for one folder.
    pub fn build(&mut self, selection: &Selection, settings: &Node) -> Result<Outcome> {
        let prepared = self.prepare(&[selection]).remove(0);
        match &prepared.outcome {
            Some(known) => Ok(known.clone()),
            None => Ok(self.kustomize(&[(&prepared, settings)])?.remove(0)),
        }
    }

    pub(super) fn prepare(&mut self, selections: &[&Selection]) -> Vec<Arc<Prepared>> {
        let new = selections.iter().copied().filter(|each| !self.prepared.contains_key(each));
        let new = Vec::from_iter(new.collect::<IndexSet<_>>());
        self.prepared.par_extend(new.par_iter().map(|&selection| {
            (self.progress)("Reading folders", new.len());
            (selection.clone(), Arc::new(prepare(selection)))
        }));
        selections.iter().map(|selection| Arc::clone(&self.prepared[selection])).collect()
    }

    pub(super) fn kustomize(&mut self, jobs: &[(&Prepared, &Node)]) -> Result<Vec<Outcome>> {
        let key =
            |(prepared, settings): &(&Prepared, &Node)| (prepared.digest, yaml::to_json(settings));
        let keys: Vec<_> = jobs.iter().map(key).collect();
        let new = keys.iter().zip(jobs).filter(|(key, _)| !self.built.contains_key(key));
        let new = Vec::from_iter(new.collect::<IndexMap<_, _>>());
        let built = new.par_iter().map(|&(key, &(prepared, settings))| {
            let outcome = kustomize::run(prepared, settings)?;
            (self.progress)("Building folders", new.len());
            Ok((key.clone(), outcome))
        });
        let built: Vec<_> = built.collect::<Result<_>>()?;
        self.built.extend(built);
        Ok(keys.iter().map(|key| self.built[key].clone()).collect())
    }

    /// The second stage for each folder's objects and variables.
    pub fn substitute(&mut self, jobs: &[(&Manifests, &StringMap)]) -> Result<Vec<Outcome>> {
        let entries = jobs.iter().flat_map(|(templates, variables)| {
            templates.iter().filter_map(|template| Entry::new(template, variables))
        });
        let new: IndexSet<Entry> =
            entries.filter(|entry| !self.filled.contains_key(entry)).collect();
        let new = Vec::from_iter(&new);
        let runs = new.par_chunks(ENTRIES_PER_RUN).map(|entries| {
            let filled = substitute::run(entries, self.strictness == Strictness::Fails);
            (self.progress)("Substituting variables", new.len().div_ceil(ENTRIES_PER_RUN));
            filled
        });
        let filled: Vec<Vec<Filled>> = runs.collect::<Result<_>>()?;
        self.filled.extend(new.into_iter().cloned().zip(filled.into_iter().flatten()));
        Ok(jobs
            .iter()
            .map(|(templates, variables)| self.outcome_of(templates, variables))
            .collect())
    }

    fn outcome_of(&self, templates: &Manifests, variables: &StringMap) -> Outcome {
        let filled = templates.iter().map(|template| match Entry::new(template, variables) {
            Some(entry) => self.filled[&entry].clone(),
            None => Ok(Arc::clone(template)),
        });
        match filled.collect() {
            Ok(manifests) => Outcome::Built(Arc::new(manifests)),
            Err(error) => Outcome::Failed(error),
        }
    }
}
