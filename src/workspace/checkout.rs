//! The Git checkout around a folder. It is read from its files, since `render` starts no process.

use std::fs;
use std::path::{Path, PathBuf};

use super::edit::Edit;
use super::ignore::{Ignore, IgnoreFiles};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::layout;
use crate::package::WriteOrder;
use crate::plan::{Cluster, Fleet};

pub struct Checkout {
    pub root: PathBuf,
    /// The owner and name of each remote.
    remotes: Vec<String>,
    gitignore: IgnoreFiles,
}

impl Checkout {
    /// `folder` is absolute.
    pub fn around(folder: &Path) -> Option<Checkout> {
        let root = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
        // In a worktree or a submodule, `.git` is a file that names the real folder.
        let link = read(root.join(".git"));
        let git = root.join(link.strip_prefix("gitdir:").map_or(".git", str::trim));
        let common = git.join(read(git.join("commondir")).trim());
        let config = read(common.join("config"));
        let settings = config.lines().filter_map(|line| line.split_once('='));
        let urls =
            settings.filter(|(key, _)| key.trim() == "url").map(|(_, url)| repository_name(url));
        let exclude = Ignore::parse("", &read(common.join("info/exclude")));
        Some(Checkout {
            root: root.to_owned(),
            remotes: urls.collect(),
            gitignore: IgnoreFiles::new(root, ".gitignore", exclude)
                .except_tracked(git.join("index")),
        })
    }

    pub fn is_clone_of(&self, url: Option<&str>) -> bool {
        url.is_some_and(|url| self.remotes.contains(&repository_name(url)))
    }

    /// A new repository has no remote yet, and a config may have no URL.
    pub fn may_be_clone_of(&self, url: Option<&str>) -> bool {
        self.remotes.is_empty() || url.is_none() || self.is_clone_of(url)
    }

    pub fn ignores(&self, file: &Path) -> bool {
        self.gitignore.covers(&self.path_of(file))
    }

    /// Whether no file below the folder can be committed by accident.
    pub fn ignores_folder(&self, folder: &Path) -> bool {
        self.gitignore.covers_folder(&self.path_of(folder))
    }

    pub fn path_of(&self, inside: &Path) -> String {
        inside.strip_prefix(&self.root).unwrap_or(inside).to_string_lossy().into_owned()
    }

    /// Checks that Flux will find, in a commit, what was rendered into the folder `package`.
    pub fn check(&self, package: &Path, fleet: &Fleet, edits: &[Edit]) -> Vec<Diagnostic> {
        let folder = self.path_of(package);
        let is_ignored = |file: &str| self.gitignore.covers(&path::join(&folder, file));
        let present = || fleet.each_cluster().filter(|cluster| !cluster.is_absent());
        if present().next().is_some()
            && present().all(|cluster| is_ignored(&cluster.layout.hub_file()))
            && edits.iter().all(|edit| is_ignored(&edit.path))
        {
            return vec![Diagnostic::note(
                "The generated files are in .gitignore, so they cannot be committed.",
            )];
        }
        // A key has a rule of its own, which holds in every run.
        let created =
            edits.iter().filter(|edit| edit.old.is_none() && edit.order != WriteOrder::Key);
        let created = created.filter(|edit| is_ignored(&edit.path));
        let mut found: Vec<Diagnostic> = created.map(ignored).collect();
        found.extend(present().filter_map(|cluster| self.misplaced(cluster, &folder)));
        found
    }

    fn misplaced(&self, cluster: &Cluster, folder: &str) -> Option<Diagnostic> {
        let declared = cluster.layout.in_repository("");
        let is_from_git =
            cluster.hub.source.kind == "GitRepository" || !cluster.layout.delivery.has_hub;
        if declared == folder || !is_from_git || !self.may_be_clone_of(cluster.fleet_url.as_deref())
        {
            return None;
        }
        let is_rendered_in = |folder: &str| {
            layout::traces_of(&cluster.name)
                .iter()
                .any(|trace| self.root.join(folder).join(trace).exists())
        };
        let has_moved = is_rendered_in(&declared) && !is_rendered_in(folder);
        if !has_moved && !cluster.layout.delivery.has_cluster_folder && cluster.package.is_none() {
            return None;
        }
        let [declared, folder] =
            [&*declared, folder].map(|path| if path.is_empty() { "." } else { path });
        let found = if has_moved {
            Diagnostic::new(
                Code::TWO_KEYS,
                format!(
                    "{} is rendered in `{declared}` already, and would get a second key in `{folder}`",
                    cluster.name
                ),
                format!("keep the config in `{declared}` or below it, or move the whole package"),
            )
        } else {
            // Porch keeps a clone below its Repository's `directory`.
            let directory = cluster.package.as_ref().and_then(|name| folder.strip_suffix(name));
            let wanted =
                directory.map_or(folder.to_owned(), |directory| format!("{directory}{{package}}"));
            Diagnostic::new(
                Code::UNVERIFIED_PATH,
                format!(
                    "the package is in `{folder}` of this repository, so Flux will not find its files in `{declared}`"
                ),
                format!("set this field to `{wanted}`, or move the package"),
            )
        };
        Some(cluster.locate(found.at("fleet.path")))
    }
}

fn ignored(edit: &Edit) -> Diagnostic {
    let remedy = "change the pattern, or add an exception with `!`";
    let cause = "a .gitignore hides this generated file, so Flux would not get it";
    Diagnostic::new(Code::IGNORED_FILE, cause, remedy).in_file(&edit.path)
}

/// Laxer than comparing whole URLs, since a cluster may reach the repository under another host's name.
pub fn has_same_name(url: &str, other: &str) -> bool {
    repository_name(url) == repository_name(other)
}

/// The last two parts of the path, which the SSH and HTTPS URLs of a repository share.
fn repository_name(url: &str) -> String {
    let url = url.trim().trim_matches('"').trim_end_matches('/').to_lowercase();
    let parts = url.strip_suffix(".git").unwrap_or(&url).rsplit(['/', ':']);
    parts.filter(|part| *part != "_git").take(2).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::repository_name;

    #[test]
    fn the_urls_of_one_repository_have_one_name() {
        assert_eq!(
            repository_name(" git@work:Acme/fleet.git"),
            repository_name("https://example.com/acme/fleet/")
        );
        assert_eq!(
            repository_name("git@ssh.example.com:v3/acme/p/fleet"),
            repository_name("https://example.com/acme/p/_git/fleet")
        );
        assert_ne!(
            repository_name("https://example.com/a/fleet"),
            repository_name("https://example.com/b/fleet")
        );
    }
}
