//! The Git repositories of a config, checked and with their defaults.

use super::source::Usage;
use super::types::{FleetRepository, GitSource, Source};
use crate::krm::Finding;
use crate::model::Secret;
use crate::model::checked::GitUrl;
use crate::yaml::Node;

/// A Git repository that a cluster clones.
pub struct Repository<'a> {
    pub url: String,
    /// The branch, tag, range or commit, as Flux and Azure both write it.
    pub reference: Node,
    pub auth: Option<&'a Source>,
    pub usage: Usage,
    pub auth_field: String,
}

impl<'a> Repository<'a> {
    fn new(
        url: &GitUrl,
        revisions: [Option<&str>; 4],
        auth: Option<&'a Source>,
        field: &str,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let given = ["branch", "tag", "semver", "commit"].into_iter().zip(revisions);
        let given: Vec<(&str, &str)> =
            given.filter_map(|(key, value)| Some((key, value?))).collect();
        if let [(first, _), (second, _), ..] = given[..]
            && (first, second) != ("branch", "commit")
        {
            findings.push(Finding::error(
                format!("{field}.{second}"),
                format!("`{first}` is given as well"),
                "keep one of them",
            ));
        }
        let auth_field = format!("{field}.auth");
        if url.is_ssh() && auth.is_none() {
            let remedy = "add `auth: {seal: NAME}`, for a Secret with `identity` and `known_hosts`";
            findings.push(Finding::error(&auth_field, "an SSH URL needs a key", remedy));
        }
        if url.starts_with("http://") && auth.is_some() {
            let cause = "over plain HTTP the credentials travel in clear";
            findings.push(Finding::warning(
                format!("{field}.url"),
                cause,
                "use `https://` if you can",
            ));
        }
        let reference =
            if given.is_empty() { Node::pairs([("branch", "main")]) } else { Node::pairs(given) };
        Repository { url: url.to_string(), reference, auth, usage: Usage::for_git(url), auth_field }
    }

    /// Its credentials as the Secret `name`, unless it is public.
    pub fn secret(
        &self,
        name: &str,
        namespace: &str,
        findings: &mut Vec<Finding>,
    ) -> Option<Secret> {
        let origin = self.auth?.origin(self.usage, &self.auth_field, findings);
        Some(Secret::new(name, namespace, origin, &self.auth_field))
    }
}

impl FleetRepository {
    pub fn repository(&self, findings: &mut Vec<Finding>) -> Repository<'_> {
        if self.url.is_none() {
            let remedy = "give the URL that the cluster clones the fleet repository from";
            findings.push(Finding::error(
                "fleet.url",
                "this is required, but missing or empty",
                remedy,
            ));
        }
        let revisions = [
            self.branch.as_deref(),
            self.tag.as_deref(),
            self.semver.as_deref(),
            self.commit.as_deref(),
        ];
        Repository::new(
            &self.url.clone().unwrap_or_default(),
            revisions,
            self.auth.as_ref(),
            "fleet",
            findings,
        )
    }
}

impl GitSource {
    pub fn repository(&self, field: &str, findings: &mut Vec<Finding>) -> Repository<'_> {
        let revisions = [
            self.branch.as_deref(),
            self.tag.as_deref(),
            self.semver.as_deref(),
            self.commit.as_deref(),
        ];
        Repository::new(&self.url, revisions, self.auth.as_ref(), field, findings)
    }
}
