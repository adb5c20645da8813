//! Refuses a package that is not committed and pushed, since the cluster would get keys and
//! settings that Git lacks. It fetches nothing, and trusts the remote-tracking branches.

use anyhow::Result;

use crate::api::meta::Spec;
use crate::api::source::GitRepositorySpec;
use crate::api::url::is_same_repository;
use crate::api::views::SourceView;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::ObjectExt;
use crate::ops::apply::job::{GitPaths, Job};
use crate::tools::Git;
use crate::yaml::Node;

/// `apply` was given changes that no commit has.
const NOT_COMMITTED: Code = Code::error("not-committed");
/// `apply` was given commits that the cluster's branch lacks.
const NOT_PUSHED: Code = Code::error("not-pushed");

pub fn check(job: &Job) -> Result<Vec<Diagnostic>> {
    let Some(GitPaths { root, package, all }) = &job.git_paths else { return Ok(Vec::new()) };
    let git = Git::in_folder(root)?;
    let changed = git.uncommitted(all)?;
    if !git.is_in_head(package) {
        let remedy = "commit and push it, and check that no .gitignore hides it";
        return Ok(vec![Diagnostic::new(NOT_COMMITTED, "no commit has this package", remedy)]);
    }
    let mut found = Vec::new();
    if !changed.is_empty() {
        let cause =
            format!("the last commit lacks the changes to {}", abbreviate(&changed, 5).join(", "));
        found.push(Diagnostic::new(NOT_COMMITTED, cause, "commit and push them"));
    }
    found.extend(check_pushed(fleet_source(job), all, &git)?);
    Ok(found)
}

/// The GitRepository with which the cluster fetches the fleet repository.
fn fleet_source(job: &Job) -> Option<&Node> {
    let url = job.cluster.fleet_url.as_deref()?;
    job.objects().find(|object| {
        object.kind() == GitRepositorySpec::KIND
            && SourceView::of(object).url.is_some_and(|own| is_same_repository(own, url))
    })
}

fn check_pushed(source: Option<&Node>, paths: &[String], git: &Git) -> Result<Option<Diagnostic>> {
    let Some((default_remote, _)) = git.remote() else {
        let cause = "the checkout has no remote, so the package cannot have been pushed";
        let remedy = "add the fleet repository with `git remote add`, and push";
        return Ok(source.map(|_| Diagnostic::new(NOT_PUSHED, cause, remedy)));
    };
    let Some(SourceView { url: Some(url), branch: Some(branch), .. }) = source.map(SourceView::of)
    else {
        return check_on_any_branch(paths, git);
    };
    // The cluster may know the repository by another URL than any remote does.
    let mut remotes = git.remotes();
    remotes.retain(|(_, remote_url)| is_same_repository(remote_url, url));
    let mut remotes: Vec<String> = remotes.into_iter().map(|(name, _)| name).collect();
    if remotes.is_empty() {
        remotes.push(default_remote);
    }
    let known = git.remote_branches()?;
    for remote in &remotes {
        let tracking = format!("refs/remotes/{remote}/{branch}");
        // After a squash or a rebase, the branch has the same files in other commits.
        if known.contains(&tracking)
            && !(git.is_ahead_of(&tracking, paths)? && git.differs_from(&tracking, paths)?)
        {
            return Ok(None);
        }
    }
    let remote = &remotes[0];
    Ok(Some(Diagnostic::new(
        NOT_PUSHED,
        format!(
            "the cluster syncs the branch {branch}, and {remote}/{branch} lacks commits of this package"
        ),
        format!(
            "push or merge them into that branch, or if you have, run `git fetch {remote} {branch}`"
        ),
    )))
}

fn check_on_any_branch(paths: &[String], git: &Git) -> Result<Option<Diagnostic>> {
    // CI checks a tag out without any branch, which leaves nothing to compare with.
    let is_detached_alone = git.branch().is_none() && git.remote_branches()?.is_empty();
    if is_detached_alone || !git.is_ahead_of("--remotes", paths)? {
        return Ok(None);
    }
    let cause = "this package has commits that are on no remote-tracking branch";
    Ok(Some(Diagnostic::new(NOT_PUSHED, cause, "push them, or if you have, run `git fetch`")))
}
