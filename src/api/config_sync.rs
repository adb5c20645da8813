//! Config Sync's RootSync.

use serde::Serialize;

use super::meta::{LocalObjectReference, Spec};

pub const NAMESPACE: &str = "config-management-system";
/// The CRD accepts a longer name, but Config Sync then syncs nothing.
pub const MAX_NAME_LENGTH: usize = 38;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RootSyncSpec {
    pub source_format: &'static str,
    pub git: Git,
}

impl Spec for RootSyncSpec {
    const API_VERSION: &'static str = "configsync.gke.io/v1beta1";
    const KIND: &'static str = "RootSync";
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Git {
    pub repo: String,
    pub branch: String,
    pub dir: Option<String>,
    pub auth: Auth,
    pub secret_ref: Option<LocalObjectReference>,
    pub period: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    None,
    Ssh,
    Token,
}
