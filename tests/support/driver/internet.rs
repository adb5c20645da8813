//! Stands in for hosts such as `git.example.com` and `ghcr.io`: their content is published on the
//! forge, and fetched from there without a login.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::fetch::{self, Credentials};
use crate::support::files::Snapshot;
use crate::support::servers::forge::{FORGE, PUBLIC, Repository, unique_name};
use crate::support::yaml::text;

#[derive(Default)]
pub struct Internet {
    pub folders: BTreeMap<String, PathBuf>,
    pub flux_urls: BTreeSet<String>,
    repositories: RefCell<BTreeMap<String, Repository>>,
    /// By URL and ref, the files that were published and those that were fetched.
    fetched: RefCell<BTreeMap<String, (Snapshot, Snapshot)>>,
}

impl Internet {
    pub fn fetch(&self, url: &str, reference: &Value) -> Result<Snapshot> {
        let folder = if self.flux_urls.contains(url) {
            None
        } else {
            Some(self.folders.get(url).with_context(|| format!("unknown URL {url}"))?)
        };
        let key = format!("{url} {reference}");
        let current = folder.map(|folder| Snapshot::of(folder)).unwrap_or_default();
        if let Some((_, files)) =
            self.fetched.borrow().get(&key).filter(|(published, _)| *published == current)
        {
            return Ok(files.clone());
        }
        let trust = Credentials::from([("ca.crt".into(), FORGE.ca.clone().into())]);
        let tag = text(&reference["tag"]);
        let files = match folder {
            None => fetch::artifact(&FORGE.push_flux(PUBLIC, tag), tag, &trust),
            Some(folder) if url.starts_with("oci://") => fetch::artifact(
                &FORGE.push_artifact(&format!("{PUBLIC}/{}", unique_name()), tag, folder),
                tag,
                &trust,
            ),
            Some(folder) => {
                let mut repositories = self.repositories.borrow_mut();
                let repository = repositories
                    .entry(url.to_owned())
                    .or_insert_with(|| Repository::create(PUBLIC));
                // Every ref leads to `main`.
                fetch::git(
                    &repository.commit(folder).url,
                    &serde_json::json!({"branch": "main"}),
                    &trust,
                )
            }
        }?;
        self.fetched.borrow_mut().insert(key, (current, files.clone()));
        Ok(files)
    }
}
