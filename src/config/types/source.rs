//! The fields that every repository of a config has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secret_source::SecretSource;
use crate::config::checked::{
    Certificates, Commit, Digest, GitRef, Line, ProxyUrl, PublicKey, Semver,
};
use strum::IntoStaticStr;

/// Everything about a repository but its URL.
#[derive(Clone, Copy, Default)]
pub struct SourceFields<'a> {
    pub branch: Option<&'a GitRef>,
    pub tag: Option<&'a GitRef>,
    pub semver: Option<&'a Semver>,
    pub commit: Option<&'a Commit>,
    pub digest: Option<&'a Digest>,
    pub auth: Option<&'a SecretSource>,
    pub provider: Option<&'a Provider>,
    pub verify: Option<&'a Verify>,
    pub ca_bundle: Option<&'a Certificates>,
    pub proxy: Option<&'a Proxy>,
    pub ignore: &'a [Line],
}

/// Defines a struct with these fields, followed by those of [`SourceFields`]. serde's `flatten`
/// would hide them from the decoder.
macro_rules! with_source_fields {
    ($(#[$outer:meta])* pub struct $name:ident { $($own:tt)* }) => {
        #[derive(Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $(#[$outer])*
        pub struct $name {
            $($own)*
            /// Git: the branch to follow. Default: `main`, unless a tag, range or commit is given.
            pub branch: Option<$crate::config::checked::GitRef>,
            /// A tag to follow. Default for OCI: `latest`.
            pub tag: Option<$crate::config::checked::GitRef>,
            /// A range of tags to follow.
            pub semver: Option<$crate::config::checked::Semver>,
            /// Git: a commit to pin.
            pub commit: Option<$crate::config::checked::Commit>,
            /// OCI: a digest to pin.
            pub digest: Option<$crate::config::checked::Digest>,
            /// Its credentials; leave out for a public repository. Default keys: `username` and `password`, or `dockerconfigjson` for OCI.
            pub auth: Option<$crate::config::types::SecretSource>,
            /// Logs in with the controller's cloud identity, or as a GitHub App.
            pub provider: Option<$crate::config::types::Provider>,
            /// Accepts only what is signed.
            pub verify: Option<$crate::config::types::Verify>,
            /// The server's private CA, in PEM.
            pub ca_bundle: Option<$crate::config::checked::Certificates>,
            /// A proxy to reach it through.
            pub proxy: Option<$crate::config::types::Proxy>,
            /// Files for Flux to leave out, as `.gitignore` patterns, on top of those that it always does.
            #[serde(default)]
            pub ignore: Vec<$crate::config::checked::Line>,
        }

        impl $name {
            pub fn fields(&self) -> $crate::config::types::SourceFields<'_> {
                $crate::config::types::SourceFields {
                    branch: self.branch.as_ref(),
                    tag: self.tag.as_ref(),
                    semver: self.semver.as_ref(),
                    commit: self.commit.as_ref(),
                    digest: self.digest.as_ref(),
                    auth: self.auth.as_ref(),
                    provider: self.provider.as_ref(),
                    verify: self.verify.as_ref(),
                    ca_bundle: self.ca_bundle.as_ref(),
                    proxy: self.proxy.as_ref(),
                    ignore: &self.ignore,
                }
            }
        }
    };
}
pub(crate) use with_source_fields;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Provider {
    Github,
    Azure,
    Aws,
    Gcp,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Verify {
    /// OCI: what has signed it. Default: `cosign`.
    pub provider: Option<Verifier>,
    /// Public keys: cosign's for OCI, and PGP for Git.
    pub keys: Vec<PublicKey>,
    /// OCI: who may sign without a key.
    pub identities: Vec<SignerIdentity>,
    /// Git: whether the commit, the tag or both must be signed. Default: `HEAD`.
    pub mode: Option<VerifyMode>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verifier {
    Cosign,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema, IntoStaticStr)]
pub enum VerifyMode {
    #[default]
    #[serde(rename = "HEAD")]
    #[strum(serialize = "HEAD")]
    Head,
    Tag,
    #[serde(rename = "TagAndHEAD")]
    #[strum(serialize = "TagAndHEAD")]
    TagAndHead,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SignerIdentity {
    /// A regular expression for the OIDC issuer.
    pub issuer: Line,
    /// A regular expression for the certificate's subject.
    pub subject: Line,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Proxy {
    /// Its URL.
    pub address: ProxyUrl,
    /// Its credentials. Default keys: `username` and `password`.
    pub auth: Option<SecretSource>,
}
