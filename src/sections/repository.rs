//! A Git or OCI repository of the config, checked and with its defaults.

use regex_lite::Regex;

use super::plain_http;
use super::section::Context;
use crate::api::flux::{Feature, SourceReference};
use crate::api::meta::Spec;
use crate::api::names::is_word;
use crate::api::sops;
use crate::api::source::{GitReference, GitRepositorySpec, OciReference, OciRepositorySpec};
use crate::api::views::revision_of;
use crate::config::checked::text_of;
use crate::config::types::{Provider, SourceFields, SourceKind, SourceRef, Verify, VerifyMode};
use crate::diagnostic::FieldPath;
use crate::plan::Contribution;
use crate::yaml::Node;

pub(super) const GITHUB_APP_KEY: &str = "githubAppPrivateKey";

pub struct Repository<'a> {
    pub url: &'a str,
    pub fields: SourceFields<'a>,
    pub provider: Option<Provider>,
    pub field: FieldPath,
}

impl<'a> Repository<'a> {
    pub fn new(
        url: &'a str,
        fields: SourceFields<'a>,
        field: &FieldPath,
        context: Context<'_>,
        contribution: &mut Contribution,
    ) -> Self {
        let provider = fields
            .provider
            .copied()
            .or_else(|| is_github_app(fields, context).then_some(Provider::Github));
        let repository = Repository { url, fields, provider, field: field.clone() };
        repository.check_reference(contribution);
        repository.check_login(contribution);
        fields.verify.inspect(|verify| repository.check_verification(verify, contribution));
        repository
    }

    /// The fleet repository, for a section that requires it.
    pub fn fleet(context: Context<'a>, contribution: &mut Contribution) -> Option<Self> {
        let fleet = &context.config.settings.fleet;
        let Some(url) = &context.cluster.fleet_url else {
            let remedy = "give the URL that the cluster clones the fleet repository from";
            contribution.error("fleet.url", "a value is required", remedy);
            return None;
        };
        Some(Repository::new(url, fleet.fields(), &"fleet".into(), context, contribution))
    }

    pub fn is_oci(&self) -> bool {
        self.url.starts_with("oci://")
    }

    pub fn is_ssh(&self) -> bool {
        self.url.starts_with("ssh://")
    }

    pub fn kind(&self) -> &'static str {
        if self.is_oci() { OciRepositorySpec::KIND } else { GitRepositorySpec::KIND }
    }

    /// What it needs of the Flux that fetches it, beyond the oldest supported release.
    pub fn feature(&self) -> Option<Feature> {
        if self.is_oci() {
            Some(Feature::OCI_REPOSITORY)
        } else {
            (self.provider == Some(Provider::Aws)).then_some(Feature::AWS_GIT_LOGIN)
        }
    }

    /// The branch, tag, range or commit that it follows.
    pub fn revision(&self) -> String {
        revision_of(&if self.is_oci() {
            Node::of(&self.oci_reference())
        } else {
            Node::of(&self.git_reference())
        })
    }

    pub fn git_reference(&self) -> GitReference {
        let SourceFields { branch, tag, semver, commit, .. } = &self.fields;
        let branch = text_of(branch);
        let tag = text_of(tag);
        let semver = text_of(semver);
        let commit = text_of(commit);
        match (GitReference { branch, tag, semver, commit }) {
            empty if empty == GitReference::default() => {
                GitReference { branch: Some("main".to_owned()), ..empty }
            }
            given => given,
        }
    }

    pub fn oci_reference(&self) -> OciReference {
        match (text_of(&self.fields.digest), text_of(&self.fields.semver)) {
            (Some(digest), _) => OciReference::Digest { digest },
            (_, Some(semver)) => OciReference::Range { semver },
            _ => OciReference::Tag {
                tag: text_of(&self.fields.tag).unwrap_or_else(|| "latest".to_owned()),
            },
        }
    }

    /// Reports the first of `checks` whose condition holds. Each has a key, a cause and a remedy.
    fn refuse(&self, checks: &[(bool, &'static str, &str, &str)], contribution: &mut Contribution) {
        if let Some((_, key, cause, remedy)) = checks.iter().find(|(fails, ..)| *fails) {
            contribution.error(self.field.join(&FieldPath::from(*key)), cause, remedy);
        }
    }

    fn check_reference(&self, contribution: &mut Contribution) {
        let SourceFields { branch, tag, semver, commit, digest, .. } = self.fields;
        let all = [
            ("branch", branch.is_some()),
            ("tag", tag.is_some()),
            ("semver", semver.is_some()),
            ("commit", commit.is_some()),
            ("digest", digest.is_some()),
        ];
        let given: Vec<&str> =
            all.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key).collect();
        if let [first, second, ..] = given[..]
            && (first, second) != ("branch", "commit")
        {
            let cause = format!("cannot be used together with `{first}`");
            return contribution.error(
                self.field.key(second),
                &cause,
                "keep one of them; in a group, `null` removes the one that it inherits",
            );
        }
        let is_oci = self.is_oci();
        let for_oci = "use `tag`, `semver` or `digest`";
        let is_oci_tag =
            |tag: &str| tag.len() <= 128 && is_word(tag, u8::is_ascii_alphabetic, b"-._");
        self.refuse(
            &[
                (
                    is_oci && branch.is_some(),
                    "branch",
                    "an OCI repository has no branches",
                    for_oci,
                ),
                (is_oci && commit.is_some(), "commit", "an OCI repository has no commits", for_oci),
                (
                    is_oci && tag.is_some_and(|tag| !is_oci_tag(tag)),
                    "tag",
                    "invalid OCI tag",
                    "use letters, digits, `-`, `.` and `_`",
                ),
                (
                    !is_oci && digest.is_some(),
                    "digest",
                    "only an OCI repository has digests",
                    "use `commit`",
                ),
            ],
            contribution,
        );
    }

    fn check_login(&self, contribution: &mut Contribution) {
        let SourceFields { auth, ca_bundle, .. } = self.fields;
        let is_oci = self.is_oci();
        let is_ssh = self.is_ssh();
        let has_http_proxy =
            self.fields.proxy.is_some_and(|proxy| proxy.address.starts_with("http"));
        let is = |provider| self.provider == Some(provider);
        self.refuse(&[
            (is_ssh && self.provider.is_some(), "provider", "a provider logs in over HTTPS only", "use the repository's HTTPS URL"),
            (is_ssh && auth.is_none(), "auth", "an SSH URL needs a key", "add `auth: {seal: NAME}`, for a Secret with `identity` and `known_hosts`"),
            (is_ssh && ca_bundle.is_some(), "caBundle", "SSH uses no CA", "remove it; `known_hosts` identifies the server"),
            (is_ssh && has_http_proxy, "proxy.address", "Flux reaches an SSH URL only through a SOCKS5 proxy", "use a `socks5://` proxy, or the repository's HTTPS URL"),
            (is_oci && is(Provider::Github), "provider", "Flux has no GitHub App login for OCI", "use `auth` with a token"),
            (!is_oci && is(Provider::Gcp), "provider", "Flux has no Google Cloud login for Git", "use `auth`"),
            (is(Provider::Github) && auth.is_none(), "auth", "a GitHub App needs its key", "name a Secret with `githubAppID`, `githubAppInstallationID` and `githubAppPrivateKey`"),
        ], contribution);
        if auth.is_some() || self.provider.is_some() {
            plain_http::check(self.url, self.field.key("url"), contribution);
        }
        if let Some(proxy) = self.fields.proxy.filter(|proxy| proxy.auth.is_some()) {
            plain_http::check(&proxy.address, self.field.key("proxy").key("address"), contribution);
        }
    }

    fn check_verification(
        &self,
        Verify { provider, keys, identities, mode }: &Verify,
        contribution: &mut Contribution,
    ) {
        let is_oci = self.is_oci();
        let has_tag = self.fields.tag.is_some() || self.fields.semver.is_some();
        let has_wrong_key = keys.iter().any(|key| key.starts_with("-----BEGIN PGP") == is_oci);
        let is_invalid = |pattern: &str| Regex::new(pattern).is_err();
        let for_git = "remove it, and list PGP keys under `keys`";
        self.refuse(
            &[
                (
                    !is_oci && provider.is_some(),
                    "verify.provider",
                    "cosign does not sign Git commits",
                    for_git,
                ),
                (
                    !is_oci && !identities.is_empty(),
                    "verify.identities",
                    "Flux checks identities only for OCI",
                    for_git,
                ),
                (
                    !is_oci && keys.is_empty(),
                    "verify",
                    "there is no key to check with",
                    "list PGP public keys under `keys`",
                ),
                (
                    keys.is_empty() && identities.is_empty(),
                    "verify",
                    "a keyless check without an identity accepts a signature from anyone",
                    "add `identities`, or `keys`",
                ),
                (
                    !keys.is_empty() && !identities.is_empty(),
                    "verify.identities",
                    "Flux ignores identities if there are keys",
                    "keep one of them",
                ),
                (
                    has_wrong_key,
                    "verify.keys",
                    "a Git repository needs PGP keys, and an OCI repository cosign keys",
                    "replace the key of the other kind",
                ),
                (
                    identities
                        .iter()
                        .any(|each| is_invalid(&each.issuer) || is_invalid(&each.subject)),
                    "verify.identities",
                    "invalid regular expression",
                    "write `.*` for any text",
                ),
                (identities.iter().any(|each| *each.issuer != *identities[0].issuer), "verify.identities", "cosign refuses more than one identity, and only those of one issuer can be joined", "keep one issuer"),
                (is_oci && mode.is_some(), "verify.mode", "only Git has modes", "remove it"),
                (
                    !has_tag && mode.is_some_and(|mode| mode != VerifyMode::Head),
                    "verify.mode",
                    "there is no tag to check",
                    "follow a `tag` or `semver`, or remove it",
                ),
            ],
            contribution,
        );
    }
}

fn is_github_app(fields: SourceFields<'_>, Context { cluster, package, .. }: Context<'_>) -> bool {
    let Some(auth) = fields.auth else { return false };
    let sealed = auth.seal.as_ref().and_then(|name| cluster.find_secret_source(name, package));
    let has_key = |secret: Node| sops::entries(&secret).any(|(_, key, _)| key == GITHUB_APP_KEY);
    auth.named_keys().iter().any(|key| key == GITHUB_APP_KEY) || sealed.is_some_and(has_key)
}

/// A source that exists on the hub.
pub fn source_reference(source: &SourceRef) -> SourceReference {
    let kind = match source.kind {
        SourceKind::GitRepository => "GitRepository",
        SourceKind::OciRepository => "OCIRepository",
        SourceKind::Bucket => "Bucket",
    };
    SourceReference {
        kind,
        name: source.name.to_string(),
        namespace: Some(source.namespace.to_string()),
    }
}
