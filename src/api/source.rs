//! Flux's GitRepository and OCIRepository.

use std::fmt;

use serde::Serialize;

use super::meta::{LocalObjectReference, Spec, is_false};

pub const API_VERSION: &str = "source.toolkit.fluxcd.io/v1";

/// The key of a private CA in a source's Secret.
pub const CA_KEY: &str = "ca.crt";

/// The kinds of source that have a whole repository.
pub const KINDS: [&str; 3] = ["GitRepository", "OCIRepository", "Bucket"];

pub const BUCKET_CRD: &str = "buckets.source.toolkit.fluxcd.io";
pub const GIT_REPOSITORY_CRD: &str = "gitrepositories.source.toolkit.fluxcd.io";
pub const OCI_REPOSITORY_CRD: &str = "ocirepositories.source.toolkit.fluxcd.io";

// What sources leave out by default.
const IGNORED_NAMES: [&str; 13] = [
    ".git",
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];
const IGNORED_ENDINGS: [&str; 8] =
    [".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".tar.gz", ".zip"];

/// A source's `ignore` field. It replaces the default patterns, so it has to repeat them.
pub fn ignore_rules<'p>(patterns: impl Iterator<Item = &'p str>) -> String {
    let endings = IGNORED_ENDINGS.map(|ending| format!("*{ending}"));
    let defaults = IGNORED_NAMES.map(str::to_owned).into_iter().chain(endings);
    defaults.chain(patterns.map(str::to_owned)).map(|line| line + "\n").collect()
}

/// Whether Flux's sources leave this file out by default, because of its name or a folder's.
pub fn is_left_out_of_sources(file: &str) -> bool {
    file.split('/').any(|name| {
        IGNORED_NAMES.contains(&name) || IGNORED_ENDINGS.iter().any(|end| name.ends_with(end))
    })
}

/// How a source logs in, and what it accepts.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<LocalObjectReference>,
    /// Only for OCI. Git has its CA in the other Secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cert_secret_ref: Option<LocalObjectReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy_secret_ref: Option<LocalObjectReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub provider: Option<&'static str>,
    pub mode: Option<&'static str>,
    pub secret_ref: Option<LocalObjectReference>,
    #[serde(rename = "matchOIDCIdentity", skip_serializing_if = "Vec::is_empty")]
    pub identities: Vec<OidcIdentity>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OidcIdentity {
    pub issuer: String,
    pub subject: String,
}

#[derive(Serialize)]
pub struct GitRepositorySpec {
    pub interval: &'static str,
    pub url: String,
    #[serde(rename = "ref")]
    pub reference: GitReference,
    #[serde(flatten)]
    pub access: Access,
}

impl Spec for GitRepositorySpec {
    const API_VERSION: &'static str = API_VERSION;
    const KIND: &'static str = "GitRepository";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct GitReference {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

#[derive(Serialize)]
pub struct OciRepositorySpec {
    pub interval: &'static str,
    pub url: String,
    #[serde(rename = "ref")]
    pub reference: OciReference,
    #[serde(flatten)]
    pub access: Access,
    #[serde(skip_serializing_if = "is_false")]
    pub suspend: bool,
}

impl Spec for OciRepositorySpec {
    const API_VERSION: &'static str = API_VERSION;
    const KIND: &'static str = "OCIRepository";
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum OciReference {
    Tag { tag: String },
    Range { semver: String },
    Digest { digest: String },
}

impl fmt::Display for OciReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Tag { tag: text }
        | Self::Range { semver: text }
        | Self::Digest { digest: text }) = self;
        f.write_str(text)
    }
}
