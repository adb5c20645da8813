//! Follows a kustomization on disk, for the few kinds that the function reads.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::config::declares_cluster;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, path};
use crate::package::{Files, Follower, Unfollowed, is_config, parse_objects};
use crate::workspace::{kustomization, text};
use crate::yaml::Node;

pub fn build(
    folder: &Path,
    kustomization: &Node,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Node>> {
    let files = OnDisk(folder);
    let followed =
        Follower::run(&files, "", kustomization, is_read_by_function).map_err(|error| {
            let place = files.shown(error.file.as_deref().unwrap_or_default());
            let code = error.code.map_or("", |code| code.name);
            anyhow!("{}: {} [{code}]", place.display(), error.message())
        })?;
    for Unfollowed { folder, parts } in &followed.unfollowed {
        notes.push(Diagnostic::note(format!(
            "Not followed: {parts} in {}. If a build then lacks a cluster's key, run `bootstrap-cluster rekey`, or name it under `clusters`.",
            files.shown(folder).display()
        )));
    }
    Ok(followed.objects.into_iter().map(|each| each.object).collect())
}

/// The files around a folder. Unlike Flux, kustomize follows links.
struct OnDisk<'d>(&'d Path);

impl OnDisk<'_> {
    fn shown(&self, path: &str) -> PathBuf {
        let joined = self.0.join(path);
        joined.canonicalize().unwrap_or(joined)
    }
}

impl Files for OnDisk<'_> {
    fn kustomization(&self, folder: &str) -> Result<Option<Node>, Diagnostic> {
        let Some(file) = kustomization::file_in(&self.0.join(folder)) else { return Ok(None) };
        let file = path::join(folder, &file.file_name().unwrap_or_default().to_string_lossy());
        Ok(Some(parse_objects(&self.text(&file)?, &file)?.pop().unwrap_or_default()))
    }

    fn objects(&self, file: &str) -> Result<Option<Vec<Node>>, Diagnostic> {
        if !self.0.join(file).is_file() {
            return Ok(None);
        }
        parse_objects(&self.text(file)?, file).map(Some)
    }

    fn text(&self, file: &str) -> Result<String, Diagnostic> {
        text::read_file(&self.0.join(file)).map_err(|error| {
            Diagnostic::new(Code::MISSING_INPUT, error.root_cause(), "check the path").in_file(file)
        })
    }
}

fn is_read_by_function(object: &Node) -> bool {
    let identity = Identity::of(object);
    is_config(&identity)
        || declares_cluster(&identity)
        || identity.is("", "ConfigMap")
        || identity.is("", "Secret")
}
