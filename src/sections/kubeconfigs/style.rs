//! What each project calls a kubeconfig and its parts.

use super::config::KubeconfigStyle;
use crate::layout::KubeconfigLocation;

pub struct Style {
    pub name: String,
    pub key: &'static str,
    pub user: String,
    pub cluster_name: String,
    pub ca_secret: String,
    pub cert_secret: String,
    pub secret_type: Option<&'static str>,
    pub labels: Vec<(&'static str, String)>,
    pub checksum_annotation: Option<&'static str>,
    /// The API version and kind of the usual owner.
    pub owner: Option<(&'static str, &'static str)>,
}

impl Style {
    pub fn new(style: KubeconfigStyle, cluster: &str) -> Style {
        let KubeconfigLocation { secret, key, .. } = KubeconfigLocation::cluster_api(cluster, "");
        let plain = Style {
            name: secret,
            key,
            user: format!("{cluster}-admin"),
            cluster_name: cluster.to_owned(),
            ca_secret: format!("{cluster}-ca"),
            cert_secret: format!("{cluster}-client-certificate"),
            secret_type: None,
            labels: Vec::new(),
            checksum_annotation: None,
            owner: None,
        };
        match style {
            KubeconfigStyle::Plain => plain,
            KubeconfigStyle::Capi => Style {
                secret_type: Some("cluster.x-k8s.io/secret"),
                labels: vec![("cluster.x-k8s.io/cluster-name", cluster.to_owned())],
                owner: Some(("cluster.x-k8s.io/v1beta1", "Cluster")),
                ..plain
            },
            KubeconfigStyle::Konnectivity => Style {
                name: format!("{cluster}-konnectivity-kubeconfig"),
                key: "konnectivity-server.conf",
                user: "system:konnectivity-server".to_owned(),
                cluster_name: "kubernetes".to_owned(),
                cert_secret: format!("{cluster}-konnectivity-certificate"),
                labels: vec![
                    ("kamaji.clastix.io/project", "kamaji".to_owned()),
                    ("kamaji.clastix.io/name", cluster.to_owned()),
                    ("kamaji.clastix.io/component", "konnectivity-kubeconfig".to_owned()),
                    ("kamaji.clastix.io/certificate_lifecycle_controller", "kubeconfig".to_owned()),
                ],
                checksum_annotation: Some("kamaji.clastix.io/checksum"),
                owner: Some(("kamaji.clastix.io/v1alpha1", "TenantControlPlane")),
                ..plain
            },
        }
    }
}
