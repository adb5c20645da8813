//! What must exist before the steps can be applied, and how to create it.

use std::fmt;

use super::step::Operator;
use crate::api::core::PULL_SECRET_TYPE;
use crate::api::flux::{self, Decryption, Feature, KustomizationSpec, SourceReference, WATCH};
use crate::api::meta::Spec;
use crate::api::{azure, source};
use crate::diagnostic::{ResourceRef, shell_word};

/// The name that is suggested for the Kustomization that syncs the package.
const PACKAGE_SYNC: &str = "fleet-bootstrap";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Prerequisite {
    /// The hub's Flux must have this feature, and so all older ones.
    Flux(Feature),
    KubeconfigSecret {
        namespace: String,
        name: String,
        key: String,
        cluster: String,
        /// Whether the controller that provisions the cluster writes it.
        is_provisioned: bool,
    },
    KubeconfigConfigMap {
        namespace: String,
        name: String,
        cluster: String,
    },
    HubKey {
        namespace: String,
        name: String,
    },
    CopiedSecret {
        namespace: String,
        name: String,
        keys: Vec<String>,
        /// The keys whose values are base64 text.
        encoded: Vec<String>,
    },
    PullSecret {
        namespace: String,
        name: String,
    },
    /// It needs its permissions on `cluster`, or on the hub if that is `None`.
    ServiceAccount {
        namespace: String,
        name: String,
        cluster: Option<String>,
    },
    Provisioner {
        namespace: String,
        name: String,
        cluster: String,
    },
    Operator(Operator),
    ManagedCluster {
        namespace: String,
        name: String,
    },
    /// Not on the hub, but in the cluster's repository.
    RootFolder(RootFolder),
    Source(SourceReference),
    /// The hub's Kustomization that applies the package.
    PackageSync {
        namespace: String,
        source: SourceReference,
        path: String,
        decryption: Option<Decryption>,
        service_account: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RootFolder {
    pub source: SourceReference,
    pub url: String,
    pub path: String,
}

impl fmt::Display for Prerequisite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KubeconfigSecret { namespace, name, cluster, is_provisioned: true, .. } => {
                write!(
                    f,
                    "Secret {namespace}/{name}, which is written when {cluster} is provisioned"
                )
            }
            Self::KubeconfigSecret { namespace, name, key, cluster, .. } => {
                write!(
                    f,
                    "Secret {namespace}/{name}, with the kubeconfig of {cluster} in the key `{key}`"
                )
            }
            Self::KubeconfigConfigMap { namespace, name, cluster } => write!(
                f,
                "ConfigMap {namespace}/{name}, with the workload identity for {cluster} in the keys `provider` and either `cluster` or `address`"
            ),
            Self::HubKey { namespace, name } => {
                write!(
                    f,
                    "Secret {namespace}/{name}, with the hub's age key in a key that ends in `.agekey`"
                )
            }
            Self::PullSecret { namespace, name } => {
                write!(f, "Secret {namespace}/{name}, of type {PULL_SECRET_TYPE}, for a mirror")
            }
            Self::CopiedSecret { namespace, name, keys, encoded } => write!(
                f,
                "Secret {namespace}/{name}, which is copied and needs the {} `{}`{}{}",
                if keys.len() == 1 { "key" } else { "keys" },
                keys.join("` and `"),
                if encoded.is_empty() { "" } else { ", with base64 text" },
                // A Secret that has such a key is read by helm-controller, and not substituted.
                if keys.iter().any(|key| key.contains(['.', '-'])) {
                    ""
                } else {
                    "; no key may contain `.` or `-`"
                }
            ),
            Self::ServiceAccount { namespace, name, cluster } => write!(
                f,
                "ServiceAccount {namespace}/{name}, bound to cluster-admin on {}, where Flux impersonates it",
                cluster.as_deref().unwrap_or("the hub")
            ),
            Self::Provisioner { namespace, name, cluster } => {
                write!(f, "Kustomization {namespace}/{name}, which provisions {cluster}")
            }
            Self::ManagedCluster { namespace, name } => {
                write!(f, "ManagedCluster {namespace}/{name}, which owns the Azure objects")
            }
            Self::Flux(feature) => feature.fmt(f),
            Self::Operator(operator) => f.write_str(operator.description),
            Self::RootFolder(RootFolder { url, path, .. }) => {
                write!(f, "your manifests in {path} of {url}, since Flux fails on a missing folder")
            }
            Self::Source(source) => source.fmt(f),
            Self::PackageSync { source, path, decryption, .. } => {
                write!(
                    f,
                    "a Kustomization that syncs {path}, or a folder above it, from {source}"
                )?;
                f.write_str(
                    decryption.as_ref().map_or("", |_| ", and decrypts with the hub's age key"),
                )
            }
        }
    }
}

impl Prerequisite {
    pub fn is_on_hub(&self) -> bool {
        !matches!(self, Self::RootFolder(_))
    }

    /// The object that it is, or that shows it.
    pub fn resource(&self) -> ResourceRef {
        let kustomize = KustomizationSpec::API_VERSION;
        let kustomization = KustomizationSpec::KIND;
        let (api_version, kind, namespace, name): (_, _, &str, &str) = match self {
            Self::Flux(_) => ("apps/v1", "Deployment", flux::NAMESPACE, flux::MAIN_CONTROLLER),
            Self::KubeconfigSecret { namespace, name, .. }
            | Self::HubKey { namespace, name }
            | Self::PullSecret { namespace, name }
            | Self::CopiedSecret { namespace, name, .. } => ("v1", "Secret", namespace, name),
            Self::KubeconfigConfigMap { namespace, name, .. } => {
                ("v1", "ConfigMap", namespace, name)
            }
            Self::ServiceAccount { namespace, name, .. } => {
                ("v1", "ServiceAccount", namespace, name)
            }
            Self::Provisioner { namespace, name, .. } => {
                (kustomize, kustomization, namespace, name)
            }
            Self::ManagedCluster { namespace, name } => {
                (azure::MANAGED_CLUSTER_API_VERSION, azure::MANAGED_CLUSTER, namespace, name)
            }
            Self::PackageSync { namespace, .. } => {
                (kustomize, kustomization, namespace, PACKAGE_SYNC)
            }
            Self::Operator(operator) => {
                ("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", operator.crd)
            }
            Self::Source(source) | Self::RootFolder(RootFolder { source, .. }) => {
                let namespace = source.namespace.as_deref().unwrap_or(flux::NAMESPACE);
                (source::API_VERSION, source.kind, namespace, &source.name)
            }
        };
        ResourceRef {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
        }
    }

    /// A command that creates it, if there is one. It reads no secret from the working folder, which
    /// is usually a checkout.
    pub fn command(&self) -> Option<String> {
        let create_secret = |namespace: &str, name: &str, flags: &str| {
            let (kubectl, (label, value)) = (format!("kubectl -n {namespace}"), WATCH);
            format!(
                "{kubectl} create secret generic {name} {flags} && {kubectl} label secret {name} {label}={value}"
            )
        };
        Some(match self {
            Self::KubeconfigSecret { namespace, name, key, cluster, is_provisioned: false } => {
                let file = kubeconfig_file(cluster);
                create_secret(namespace, name, &format!("--from-file={key}={file}"))
            }
            Self::HubKey { namespace, name } => {
                create_secret(namespace, name, "--from-file=age.agekey=\"$HUB_KEY_FILE\"")
            }
            Self::PullSecret { namespace, name } => create_secret(
                namespace,
                name,
                &format!("--type={PULL_SECRET_TYPE} --from-file=.dockerconfigjson=\"$LOGIN_FILE\""),
            ),
            Self::CopiedSecret { namespace, name, keys, encoded } => {
                let flag = |key: &String| {
                    if encoded.contains(key) {
                        format!(
                            "--from-file={key}=<(base64 < \"${}_FILE\")",
                            shell_variable(name, key)
                        )
                    } else {
                        format!("--from-literal={key}=\"${}\"", shell_variable(name, key))
                    }
                };
                create_secret(namespace, name, &keys.iter().map(flag).collect::<Vec<_>>().join(" "))
            }
            Self::ServiceAccount { namespace, name, cluster } => format!(
                "kubectl {}create clusterrolebinding {namespace}-{name} --clusterrole=cluster-admin --serviceaccount={namespace}:{name}",
                cluster
                    .as_ref()
                    .map(|cluster| format!("--kubeconfig={} ", kubeconfig_file(cluster)))
                    .unwrap_or_default()
            ),
            Self::PackageSync { namespace, source, path, decryption, service_account } => {
                let mut command = format!(
                    "flux create kustomization {PACKAGE_SYNC} --namespace={namespace} --source={}/{}.{} --path={} --prune",
                    source.kind,
                    source.name,
                    source.namespace.as_ref().unwrap_or(namespace),
                    shell_word(path),
                );
                command.extend(
                    service_account.iter().map(|name| format!(" --service-account={name}")),
                );
                if let Some(Decryption { secret_ref, .. }) = decryption {
                    command += " --decryption-provider=sops";
                    command.extend(
                        secret_ref
                            .iter()
                            .map(|secret| format!(" --decryption-secret={}", secret.name)),
                    );
                }
                command
            }
            Self::KubeconfigSecret { .. }
            | Self::KubeconfigConfigMap { .. }
            | Self::Provisioner { .. }
            | Self::ManagedCluster { .. }
            | Self::Flux(_)
            | Self::Operator(_)
            | Self::RootFolder(_)
            | Self::Source(_) => return None,
        })
    }
}

fn kubeconfig_file(cluster: &str) -> String {
    format!("\"$HOME/.kube/{cluster}.kubeconfig\"")
}

/// The variable that stands for a secret value in a command.
fn shell_variable(secret: &str, key: &str) -> String {
    let name = format!("{secret}_{key}").replace(['-', '.'], "_").to_ascii_uppercase();
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_reads_secret_values_from_valid_shell_variables() {
        let secret = Prerequisite::CopiedSecret {
            namespace: "hub".into(),
            name: "1st.git-auth".into(),
            keys: vec!["token".into()],
            encoded: Vec::new(),
        };
        assert!(
            secret.command().unwrap().contains(r#"--from-literal=token="$_1ST_GIT_AUTH_TOKEN""#)
        );
    }
}
