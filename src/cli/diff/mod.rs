//! `diff OLD NEW`: what a change does to the clusters. It needs no key and no cluster.

mod change;
mod cluster;
mod fields;
mod groups;
mod installs;
mod objects;
mod output;
mod snapshot;
mod sync_changes;
mod syncs;
mod workloads;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use self::change::Risk;
use self::snapshot::Snapshot;
use super::console::{Console, Exit};
use super::folder::Workspace;
use super::planned;
use super::programs::Git;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The old and the new folder, or with --base only the new one [default with --base: .]
    #[arg(value_name = "DIR", num_args = 0..=2, required_unless_present = "base")]
    folders: Vec<PathBuf>,
    /// Compare the folder with itself at this Git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Exit with 1 if the change deletes workloads
    #[arg(long)]
    fail_on_delete: bool,
}

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let scratch;
    let (old, new) = match (&options.base, &options.folders[..]) {
        (None, [old, new]) => (old.clone(), new.as_path()),
        (Some(revision), [] | [_]) => {
            let new = options.folders.first().map_or(Path::new("."), PathBuf::as_path);
            scratch = TempDir::new()?;
            (export(revision, new, scratch.path())?, new)
        }
        _ => {
            console
                .eprint(["error: name the old and the new folder, or one folder and --base REV"]);
            return Ok(Exit::Usage);
        }
    };
    let (Some(mut old), Some(mut new)) = (read(&old, true, console)?, read(new, false, console)?)
    else {
        return Ok(Exit::Failure);
    };
    ensure!(
        !old.clusters.is_empty() || !new.clusters.is_empty(),
        "neither side has a config that names a cluster; check the folders"
    );
    snapshot::shorten_names([&mut old, &mut new]);
    let groups = groups::between(&old, &new);
    console.print([if options.markdown {
        output::markdown(&groups)
    } else {
        output::text(&groups, console.palette())
    }])?;
    console.discard().leak((old, new));
    if options.fail_on_delete && groups.iter().any(|group| group.risk == Risk::Deletes) {
        bail!("this change deletes workloads");
    }
    Ok(Exit::Success)
}

/// Returns where `folder` is among the revision's files.
fn export(revision: &str, folder: &Path, scratch: &Path) -> Result<PathBuf> {
    let folder =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let root = Git::in_folder(&folder)?
        .root()
        .context("the folder is not in a Git checkout; name the old and the new folder")?;
    Git::in_folder(&root)?.export(revision, scratch)?;
    let old = scratch.join(folder.strip_prefix(root.canonicalize()?)?);
    std::fs::create_dir_all(&old)?;
    Ok(old)
}

/// Returns `None` if it has reported errors.
fn read(folder: &Path, is_old: bool, console: &mut Console<'_>) -> Result<Option<Snapshot>> {
    let mut snapshot = Snapshot { is_old, ..Snapshot::default() };
    let errors =
        planned::each_package(&Workspace::open(folder)?, console, |planned| snapshot.add(planned))?;
    if !errors.is_empty() {
        let side = if is_old { "old" } else { "new" };
        console.report(&errors);
        console.eprint([format!("These mistakes are in the {side} version.")]);
    }
    Ok(errors.is_empty().then_some(snapshot))
}
