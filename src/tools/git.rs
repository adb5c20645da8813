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

    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.0.run(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').into())
    }

    /// The commit at which the current branch left `revision`.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let commit = self.0.run(&["rev-parse", "--verify", "--end-of-options", &commit]);
        let commit = commit.with_context(|| {
            format!("git does not know the revision `{revision}`; fetch it first")
        })?;
        let base = self.0.run(&["merge-base", commit.trim(), "HEAD"]).with_context(|| {
            format!("`{revision}` and HEAD have no commit in common here; in a shallow clone, run `git fetch --unshallow`")
        })?;
        Ok(base.trim().to_owned())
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
        let remotes = self.remotes();
        remotes.iter().find(|(name, _)| name == "origin").or(remotes.first()).cloned()
    }

    /// The name and URL of each remote.
    pub fn remotes(&self) -> Vec<(String, String)> {
        let mut remotes = Vec::new();
        for name in self.0.run(&["remote"]).unwrap_or_default().lines() {
            if let Some(url) = self.first_line(&["config", &format!("remote.{name}.url")]) {
                remotes.push((name.to_owned(), url));
            }
        }
        remotes
    }

    /// The full name of each remote-tracking branch.
    pub fn remote_branches(&self) -> Result<Vec<String>> {
        let printed = self.0.run(&["for-each-ref", "--format=%(refname)", "refs/remotes"])?;
        Ok(printed.lines().map(str::to_owned).collect())
    }

    /// Runs a command for these files and folders, of which "" is the folder that git runs in.
    fn run_on(&self, arguments: &[&str], paths: &[impl AsRef<str>]) -> Result<String> {
        let mut command = self.0.command(&["--literal-pathspecs", "--no-optional-locks"]);
        command.args(arguments).arg("--");
        command.args(paths.iter().map(|path| format!("./{}", path.as_ref())));
        self.0.pipe(command, "")
    }

    /// The files in `paths` that are untracked, or differ from the last commit.
    pub fn uncommitted(&self, paths: &[String]) -> Result<Vec<String>> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let printed = self.run_on(&status, paths)?;
        // Each entry starts with two letters of status and a space.
        Ok(printed.split('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// The files that differ between a commit and the working tree. It fails if git lacks the commit.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        let everything = [""];
        let changed =
            self.run_on(&["diff", "--name-only", "-z", "--no-renames", commit], &everything)?;
        let new =
            self.run_on(&["ls-files", "-z", "--others", "--exclude-standard"], &everything)?;
        Ok((changed + &new).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The current branch. CI checks a commit out without one, and then they are the remote branches at that commit.
    pub fn current_branches(&self) -> Vec<String> {
        if let Some(branch) = self.branch() {
            return vec![branch];
        }
        let arguments =
            ["for-each-ref", "--points-at=HEAD", "--format=%(refname:lstrip=3)", "refs/remotes"];
        self.0.run(&arguments).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Whether there is a last commit, and it has `path`.
    pub fn is_in_head(&self, path: &str) -> bool {
        self.run_on(&["ls-tree", "HEAD"], &[path]).is_ok_and(|printed| !printed.is_empty())
    }

    /// Whether a commit that `revisions` lack has changed one of `paths`.
    pub fn is_ahead_of(&self, revisions: &str, paths: &[String]) -> Result<bool> {
        Ok(!self.run_on(&["rev-list", "-1", "HEAD", "--not", revisions], paths)?.is_empty())
    }

    pub fn differs_from(&self, revision: &str, paths: &[String]) -> Result<bool> {
        Ok(!self.run_on(&["diff-tree", "-r", "--name-only", revision, "HEAD"], paths)?.is_empty())
    }

    /// Writes the files of a commit to the empty `folder`, which then looks like a checkout. It
    /// must run in the repository's root, and leaves the user's index alone.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<()> {
        let scratch = TempDir::new()?;
        let prefix = format!("--prefix={}/", folder.display());
        for arguments in [&["read-tree", commit][..], &["checkout-index", "--all", &prefix]] {
            let mut command = self.0.command(arguments);
            command.env("GIT_INDEX_FILE", scratch.path().join("index"));
            self.0.pipe(command, "")?;
        }
        // As in a worktree, this leads to the repository's remotes.
        let repository = self.0.run(&["rev-parse", "--absolute-git-dir"])?;
        Ok(fs::write(folder.join(".git"), format!("gitdir: {repository}"))?)
    }
}
