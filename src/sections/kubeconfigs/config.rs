//! The fields of the `kubeconfigs` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{DataKey, Line, Name, Port, SecretSourceName, ServerUrl, ShortName};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct KubeconfigEntry {
    /// The Secret's name. Default: `<cluster>-kubeconfig`; for `konnectivity`, `<cluster>-konnectivity-kubeconfig`.
    pub name: Option<Name>,
    /// Its namespace on the hub, which must exist. Default: `cluster.namespace`.
    pub namespace: Option<ShortName>,
    /// Its key. Default: `value`; for `konnectivity`, `konnectivity-server.conf`.
    pub key: Option<DataKey>,
    /// The project whose names, labels and Secret type it uses.
    pub style: KubeconfigStyle,
    /// The API server. Required, except for `konnectivity`.
    pub server: Option<ServerUrl>,
    /// For `konnectivity`: the port of `https://localhost`. Default: that of a discovered TenantControlPlane, or else 6443.
    pub port: Option<Port>,
    /// The user's name in the kubeconfig. Default: `<cluster>-admin`; for `konnectivity`, `system:konnectivity-server`.
    pub user: Option<Line>,
    /// The cluster's name in the kubeconfig. Default: its own; for `konnectivity`, `kubernetes`.
    pub cluster_name: Option<Line>,
    /// A Secret in the package, with `ca.crt` or `tls.crt`. Default: `<cluster>-ca`.
    pub ca_secret: Option<SecretSourceName>,
    /// A Secret in the package, with `tls.crt` and `tls.key`. Default: `<cluster>-client-certificate`; for `konnectivity`, `<cluster>-konnectivity-certificate`.
    pub cert_secret: Option<SecretSourceName>,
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
