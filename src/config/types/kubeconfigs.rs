//! The fields of the `kubeconfigs` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::checked::{DataKey, Line, Name, ServerUrl, ShortName};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct KubeconfigEntry {
    /// The Secret's name. Default: `<cluster>-kubeconfig`; for `konnectivity`, `<cluster>-konnectivity-kubeconfig`.
    pub name: Option<Name>,
    /// Its namespace on the hub, which must exist. Default: `cluster.namespace`.
    pub namespace: Option<ShortName>,
    /// Its key. Default: `value`; for `konnectivity`, `konnectivity-server.conf`.
    pub key: Option<DataKey>,
    /// Whose names, labels and type it gets.
    pub style: KubeconfigStyle,
    /// The API server. It may hold `{cluster}`. Needed, except for `konnectivity`.
    pub server: Option<ServerUrl>,
    /// For `konnectivity`: the port of `https://localhost`. Default: 6443.
    pub port: Option<u32>,
    /// The user's name in the kubeconfig. Default: `<cluster>-admin`; for `konnectivity`, `system:konnectivity-server`.
    pub user: Option<Line>,
    /// The cluster's name in the kubeconfig. Default: its own; for `konnectivity`, `kubernetes`.
    pub cluster_name: Option<Line>,
    /// A Secret among the items, with `ca.crt` or `tls.crt`. Default: `<cluster>-ca`.
    pub ca_secret: Option<Name>,
    /// A Secret among the items, with `tls.crt` and `tls.key`. Default: `<cluster>-client-certificate`; for `konnectivity`, `<cluster>-konnectivity-certificate`.
    pub cert_secret: Option<Name>,
    /// The Secret's owner. It is written only when `uid` is given.
    pub owner_ref: Option<OwnerRef>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum KubeconfigStyle {
    #[default]
    Plain,
    Capi,
    Konnectivity,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct OwnerRef {
    /// The owner's name. Default: the cluster's.
    pub name: Option<Name>,
    /// Its API version. Default: that of the style's Cluster or TenantControlPlane.
    pub api_version: Option<Line>,
    /// Its kind. Default: the style's.
    pub kind: Option<Line>,
    /// Its uid on the hub.
    pub uid: Option<Line>,
}
