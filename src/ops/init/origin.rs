//! Where the new package is in Git.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::options::Options;
use crate::config::urls;
use crate::krm::path;
use crate::tools::Git;

pub struct Origin {
    pub url: String,
    /// Whether the URL was derived from one for SSH.
    pub was_ssh: bool,
    /// `None` for an OCI repository.
    pub branch: Option<String>,
    /// The remote's default branch, if that is another.
    pub default_branch: Option<String>,
    /// The package's folder, from the repository's root.
    pub path: String,
    pub remote: String,
    pub checkout: Option<PathBuf>,
}

impl Origin {
    /// `existing` is the nearest folder that exists, and `rest` leads from there to the package.
    pub fn find(options: &Options, existing: &Path, rest: &str) -> Result<Origin> {
        let git = Git::in_folder(existing)?;
        let checkout = git.root().ok().map(|root| root.canonicalize()).transpose()?;
        let remote = git.remote();
        let (remote, found) = remote
            .map_or(("origin".to_owned(), None), |(name, url)| (name, Some(without_login(&url))));
        let typed = options.url.clone().or(found).context("the folder is not in a Git checkout with a remote; run this in a clone of the fleet repository, or give --url")?;
        let url = urls::source(&typed).map_err(|problem| {
            anyhow!(
                "the repository's URL, from --url or the checkout's remote, cannot be used: {}; give its HTTPS clone URL with --url",
                problem.cause
            )
        })?;
        let inside = checkout.as_ref().and_then(|root| existing.strip_prefix(root).ok());
        let path = match inside {
            Some(inside) => path::join(&inside.to_string_lossy(), rest),
            None if options.dir.is_relative() => path::join("", &options.dir.to_string_lossy()),
            None => String::new(),
        };
        let branch = git.branch().or(checkout.is_none().then(|| "main".to_owned()));
        let branch = branch.context(
            "the checkout is on no branch; switch to the one that the cluster should follow",
        );
        let branch = (!url.starts_with("oci://")).then_some(branch).transpose()?;
        let https = over_https(&url);
        Ok(Origin {
            was_ssh: https.is_some(),
            url: https.unwrap_or(url),
            default_branch: git
                .default_branch(&remote)
                .filter(|default| branch.as_ref().is_some_and(|branch| default != branch)),
            branch,
            path: if path.is_empty() || path::is_outside(&path) { ".".to_owned() } else { path },
            remote,
            checkout,
        })
    }
}

/// A remote's URL may have a token in it.
fn without_login(url: &str) -> String {
    match url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)))
    {
        Some((scheme, rest)) if scheme.starts_with("http") => format!("{scheme}://{rest}"),
        _ => url.to_owned(),
    }
}

/// SSH needs a key even for a public repository.
fn over_https(url: &str) -> Option<String> {
    let (authority, path) = url.strip_prefix("ssh://")?.split_once('/')?;
    let host = authority.rsplit('@').next()?.split(':').next()?;
    // Some servers have a version in front, and `_git` before the repository only over HTTPS.
    let path = match path.strip_prefix("v3/").and_then(|rest| rest.rsplit_once('/')) {
        Some((project, name)) if host.starts_with("ssh.") => format!("{project}/_git/{name}"),
        _ => path.to_owned(),
    };
    Some(format!("https://{}/{path}", host.trim_start_matches("ssh.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_becomes_an_https_url_without_a_login() {
        assert_eq!(
            without_login("https://me:to@ken@example.com/a.git"),
            "https://example.com/a.git"
        );
        assert_eq!(
            over_https("ssh://git@example.com:22/a/b.git").as_deref(),
            Some("https://example.com/a/b.git")
        );
        assert_eq!(
            over_https("ssh://git@ssh.dev.azure.com/v3/a/b/c").as_deref(),
            Some("https://dev.azure.com/a/b/_git/c")
        );
        assert_eq!(over_https("https://example.com/a"), None);
    }
}
