//! A Git repository on the forge.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{FORGE, ssh_key, unique_name};
use crate::support::repo::Repo;
use crate::support::tools::tool;

pub struct Repository {
    pub url: String,
    pub ssh_url: String,
    name: String,
    git_folder: PathBuf,
}

impl Repository {
    pub fn create(owner: &str) -> Self {
        let name = unique_name();
        FORGE.post(&format!("orgs/{owner}/repos"), json!({"name": name, "default_branch": "main"}));
        let name = format!("{owner}/{name}");
        Repository {
            url: format!("https://{}/{name}.git", FORGE.address),
            ssh_url: format!("ssh://git@{}/{name}.git", FORGE.ssh_address),
            git_folder: FORGE.folder.join(format!("repositories/{name}.git")),
            name,
        }
    }

    /// Commits the folder to `main`. It writes on the server's side, which is faster than a push.
    pub fn commit(&self, folder: &Path) -> &Self {
        let git = || {
            let settings = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
            tool("git")
                .cwd(folder)
                .args(settings)
                .arg("--git-dir")
                .arg(&self.git_folder)
                .arg("--work-tree=.")
        };
        git().args(["add", "--all"]).succeeds();
        git().args(["commit", "--allow-empty", "--message=Update"]).succeeds();
        self
    }

    /// Commits everything in a checkout, and pushes it to `main` with this repository as `origin`.
    /// It goes through the file system and skips Gitea's hooks, which is faster. Returns the commit.
    pub fn push(&self, checkout: &Repo) -> String {
        checkout.commit();
        let git = |args: &[&str]| checkout.tool("git").args(args);
        git(&["config", "remote.origin.url", &self.url]).succeeds();
        git(&["config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"]).succeeds();
        git(&["config", "remote.origin.pushurl"]).arg(&self.git_folder).succeeds();
        let without_hooks = "--receive-pack=git -c core.hooksPath=/dev/null receive-pack";
        git(&["push", without_hooks, "--set-upstream", "origin", "main"]).succeeds();
        git(&["rev-parse", "HEAD"]).succeeds().stdout.trim().to_owned()
    }

    /// Returns the private key.
    pub fn add_deploy_key(&self) -> String {
        let (private, public) = ssh_key();
        FORGE.post(
            &format!("repos/{}/keys", self.name),
            json!({"title": unique_name(), "key": public, "read_only": true}),
        );
        private
    }
}
