//! git.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::program::Program;

pub struct Git(Program);

impl Git {
    pub fn in_folder(folder: &Path) -> Result<Git> {
        let program = Program::find("git", &["--version"], [2, 24])?;
        Ok(Git(program.with_arguments(vec!["-C".into(), folder.into()])))
    }

    fn first_line(&self, arguments: &[&str]) -> Option<String> {
        Some(self.0.run(arguments).ok()?.lines().next()?.to_owned())
    }

    pub fn root(&self) -> Option<PathBuf> {
        self.first_line(&["rev-parse", "--show-toplevel"]).map(PathBuf::from)
    }

    pub fn branch(&self) -> Option<String> {
        self.first_line(&["symbolic-ref", "--short", "HEAD"])
    }

    /// The branch that a clone of the remote starts on, if that is known.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let name =
            self.first_line(&["symbolic-ref", "--short", &format!("refs/remotes/{remote}/HEAD")])?;
        Some(name.strip_prefix(remote)?.strip_prefix('/')?.to_owned())
    }

    /// The name and URL of `origin`, or else of the first remote.
    pub fn remote(&self) -> Option<(String, String)> {
        let with_url = |name: String| {
            self.first_line(&["config", &format!("remote.{name}.url")]).map(|url| (name, url))
        };
        with_url("origin".to_owned()).or_else(|| with_url(self.first_line(&["remote"])?))
    }

    /// Writes the files of a revision to the empty `folder`, which then looks like a checkout. It
    /// must run in the repository's root, and leaves the user's index alone.
    pub fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let tree = self.first_line(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{tree}}"),
        ]);
        let tree = tree.with_context(|| {
            format!("git does not know the revision `{revision}`; fetch it first")
        })?;
        let scratch = TempDir::new()?;
        let prefix = format!("--prefix={}/", folder.display());
        for arguments in [&["read-tree", &tree][..], &["checkout-index", "--all", &prefix]] {
            let mut command = self.0.command(arguments);
            command.env("GIT_INDEX_FILE", scratch.path().join("index"));
            self.0.pipe(command, "")?;
        }
        // As in a worktree, this leads to the repository's remotes.
        let repository = self.0.run(&["rev-parse", "--absolute-git-dir"])?;
        Ok(fs::write(folder.join(".git"), format!("gitdir: {repository}"))?)
    }
}
