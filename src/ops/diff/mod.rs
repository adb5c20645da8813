//! `diff OLD NEW`: what a change does to the clusters. It needs no key and no cluster.

mod builds;
mod change;
mod cluster;
mod compare;
mod fields;
mod groups;
mod installs;
mod objects;
mod releases;
mod snapshot;
mod sync_changes;
mod workloads;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use tempfile::TempDir;

pub use self::change::Risk;
pub use self::compare::SiteChange;
pub use self::groups::Group;
use self::snapshot::{Side, Snapshot};
use super::context::Context;
use super::kustomize::Kustomize;
use super::load::Loader;
use crate::diagnostic::{Code, Diagnostic};
use crate::package::{BLUEPRINT_NAME, Invocation};
use crate::tools::Git;
use crate::workspace::Workspace;

pub struct Options {
    pub old: Version,
    pub new: PathBuf,
}

pub enum Version {
    Folder(PathBuf),
    /// The new folder at the commit where the current branch left this Git revision.
    Revision(String),
}

pub struct Report {
    /// `None` if either version cannot be planned, and an error if flux cannot be run.
    pub comparison: Result<Option<Comparison>>,
    /// Only those of its plan, since the change may be the one that fixes any other.
    pub old_errors: Vec<Diagnostic>,
    /// What a render would refuse.
    pub new_errors: Vec<Diagnostic>,
}

pub struct Comparison {
    pub changes: Vec<SiteChange>,
    /// The same, joined for the clusters that share one. The most dangerous come first.
    pub groups: Vec<Group>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let scratch;
    let old_folder = match &options.old {
        Version::Folder(folder) => folder.clone(),
        Version::Revision(revision) => {
            scratch = TempDir::new()?;
            export(revision, &options.new, scratch.path())?
        }
    };
    let (old, old_errors) = read(&old_folder, Side::Old, context)?;
    let (new, new_errors) = read(&options.new, Side::New, context)?;
    let (Some(mut old), Some(mut new)) = (old, new) else {
        return Ok(Report { comparison: Ok(None), old_errors, new_errors });
    };
    ensure!(
        !old.clusters.is_empty() || !new.clusters.is_empty(),
        "neither side has a config that names a cluster; check the folders"
    );
    snapshot::shorten_names([&mut old, &mut new]);
    let comparison = compare::between(&old, &new, &context.progress)
        .map(|changes| Some(Comparison { groups: groups::of(&changes, &new), changes }));
    Ok(Report { comparison, old_errors, new_errors })
}

/// Returns where `folder` is among the revision's files.
fn export(revision: &str, folder: &Path, scratch: &Path) -> Result<PathBuf> {
    let folder =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let root = Git::in_folder(&folder)?
        .root()
        .context("--base needs a Git checkout; without one, name the old and the new folder")?;
    let git = Git::in_folder(&root)?;
    git.export(&git.merge_base(revision)?, scratch)?;
    let old = scratch.join(folder.strip_prefix(root.canonicalize()?)?);
    std::fs::create_dir_all(&old)?;
    Ok(old)
}

/// There is no snapshot if a package cannot be planned.
fn read(
    folder: &Path,
    side: Side,
    context: &Context,
) -> Result<(Option<Snapshot>, Vec<Diagnostic>)> {
    let keyring = context.users_keyring();
    let loader = Loader {
        workspace: &Workspace::open(folder)?,
        // A blueprint is compared as a clone.
        invocation: &Invocation {
            preview: Some(BLUEPRINT_NAME.to_owned()),
            ..Invocation::inspect(folder)
        },
        keyring: (side == Side::New).then_some(&keyring),
        kustomize: Some(Kustomize::Run),
        progress: &context.progress,
    };
    let loaded = loader.load(|planned| Snapshot::of(planned, side))?;
    let errors = loaded.errors();
    let in_folder = |snapshot| Snapshot { folder: folder.to_owned(), ..snapshot };
    // The change may add the first config, or remove the last.
    if matches!(&errors[..], [only] if only.code == Some(Code::MISSING_CONFIG)) {
        return Ok((Some(in_folder(Snapshot::default())), Vec::new()));
    }
    Ok((loaded.planned.map(Snapshot::join).map(in_folder), errors))
}
