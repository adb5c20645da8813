//! Objects of the core group.

use indexmap::IndexMap;
use serde::Serialize;

use super::flux::{CREATE_ONLY, NEVER_PRUNE};
use super::meta::{ObjectMeta, Resource, StringMap};
use crate::krm::Identity;
use crate::yaml::Node;

pub const PULL_SECRET_TYPE: &str = "kubernetes.io/dockerconfigjson";
const API_VERSION: &str = "v1";

pub fn is_builtin_namespace(namespace: &str) -> bool {
    ["default", "kube-system", "kube-public", "kube-node-lease"].contains(&namespace)
}

#[derive(Serialize)]
pub struct Namespace {
    pub metadata: ObjectMeta,
}

impl Namespace {
    /// One that Flux only creates, and neither changes nor prunes, since something else may own it.
    pub fn if_missing(name: &str) -> Namespace {
        Namespace { metadata: Namespace::never_pruned(name).metadata.annotated(CREATE_ONLY) }
    }

    pub fn never_pruned(name: &str) -> Namespace {
        Namespace { metadata: ObjectMeta::new(name, "").annotated(NEVER_PRUNE) }
    }
}

#[derive(Serialize)]
pub struct ConfigMap {
    pub metadata: ObjectMeta,
    pub data: StringMap,
}

/// It has no `Debug`, and is only for values that are not secret.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Secret {
    pub metadata: ObjectMeta,
    #[serde(rename = "type")]
    pub secret_type: Option<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub data: StringMap,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub string_data: StringMap,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WithTypeMeta<'a, T> {
    api_version: &'static str,
    kind: &'static str,
    #[serde(flatten)]
    object: &'a T,
}

macro_rules! resources {
    ($($kind:ident),*) => {$(
        impl Resource for $kind {
            fn identity(&self) -> Identity {
                self.metadata.identity(API_VERSION, stringify!($kind))
            }

            fn to_node(&self) -> Node {
                let kind = stringify!($kind);
                Node::of(&WithTypeMeta { api_version: API_VERSION, kind, object: self })
            }
        }
    )*};
}

resources!(Namespace, ConfigMap, Secret);
