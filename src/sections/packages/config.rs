//! The fields of the `packages` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{GitRef, GitUrl, Name, RelativePath, RepositoryPath, ShortName};
use crate::config::types::{SecretSource, SourceRef};
use crate::sections::kustomization_options::with_kustomization_options;

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Packages {
    /// The folders to apply, or `auto` for each subpackage that carries `nephio.org/cluster-name` for this cluster.
    pub staged: Option<Staged>,
    /// A Config Sync RootSync, with its token Secret.
    pub root_sync: Option<RootSync>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum Staged {
    List(Vec<StagedPackage>),
    Text(Auto),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Auto {
    #[default]
    Auto,
}

with_kustomization_options! {
    pub struct StagedPackage {
        /// The name of its step.
        pub name: ShortName,
        /// Its folder, or one file: in this package, or from the root of the repository if it starts with `/` or has a `source`.
        pub path: RepositoryPath,
        /// Another of the hub's repositories.
        pub source: Option<SourceRef>,
        /// Steps that it comes after, of any section.
        #[serde(default)]
        pub depends_on: Vec<Name>,
        /// Steps that come after it, such as `flux`.
        #[serde(default)]
        pub before: Vec<Name>,
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RootSync {
    /// The repository.
    pub repo: GitUrl,
    /// Its branch. Default: `main`.
    pub branch: Option<GitRef>,
    /// The folder to sync. Default: the repository's root.
    pub dir: Option<RelativePath>,
    /// Its credentials. Default keys: `username` and `token`; a sealed `ssh` for an SSH URL.
    pub auth: Option<SecretSource>,
}
