//! Finds clusters, and their names, among the items.

use super::types::{ClusterKind, Discover, NameFrom};
use crate::krm::{Finding, Item, Package, path};

/// The name in a blueprint that Porch has not cloned yet.
pub const PLACEHOLDER: &str = "example";

/// Where a project keeps a cluster's kubeconfig on the hub.
#[derive(Clone, PartialEq)]
pub struct Convention {
    pub namespace: String,
    pub secret: String,
    pub key: &'static str,
}

pub struct Discovered {
    pub name: String,
    pub file: String,
    pub convention: Convention,
}

fn kind_of(item: &Item<'_>) -> Option<ClusterKind> {
    match (item.identity.group.as_str(), item.identity.kind.as_str()) {
        ("cluster.x-k8s.io", "Cluster") => Some(ClusterKind::Cluster),
        ("kamaji.clastix.io", "TenantControlPlane") => Some(ClusterKind::TenantControlPlane),
        ("infra.nephio.org", "WorkloadCluster") => Some(ClusterKind::WorkloadCluster),
        _ => None,
    }
}

fn workload_cluster_name(item: &Item<'_>) -> String {
    item.object()["spec"]["clusterName"].as_str().unwrap_or(&item.identity.name).to_owned()
}

pub fn discover(rules: &Discover, package: &Package<'_>) -> Vec<Discovered> {
    let has_labels = |item: &Item<'_>| {
        let object = item.object();
        let mut wanted = rules.match_labels.iter();
        wanted.all(|(key, value)| object["metadata"]["labels"][key].as_str() == Some(value))
    };
    let mut found = Vec::new();
    for item in &package.items {
        let Some(kind) =
            kind_of(item).filter(|kind| rules.kinds.is_empty() || rules.kinds.contains(kind))
        else {
            continue;
        };
        if !rules.match_labels.is_empty() && !has_labels(item) {
            continue;
        }
        let name = match kind {
            ClusterKind::WorkloadCluster => workload_cluster_name(item),
            _ => item.identity.name.clone(),
        };
        if kind == ClusterKind::WorkloadCluster && name == PLACEHOLDER {
            continue;
        }
        let (secret, key) = match kind {
            ClusterKind::TenantControlPlane => (format!("{name}-admin-kubeconfig"), "admin.conf"),
            _ => (format!("{name}-kubeconfig"), "value"),
        };
        let namespace = match item.identity.namespace.as_str() {
            "" => "default".to_owned(),
            namespace => namespace.to_owned(),
        };
        found.push(Discovered {
            name,
            file: item.place(),
            convention: Convention { namespace, secret, key },
        });
    }
    found
}

fn package_context(package: &Package<'_>) -> Option<String> {
    let mut contexts = package.foreign_named("kptfile.kpt.dev").map(|(_, item)| item);
    let context = contexts.find(|item| package.is_own(item))?;
    context.object()["data"]["name"].as_str().map(str::to_owned)
}

/// What `{package}` stands for.
pub fn package_name(package: &Package<'_>) -> Option<String> {
    let kptfile = || package.in_file("Kptfile").next().map(|(_, item)| item.identity.name.clone());
    let context = package_context(package).filter(|name| name != PLACEHOLDER);
    context.or_else(kptfile).map(|name| path::join("", &name))
}

pub fn name_from(from: NameFrom, package: &Package<'_>) -> Result<String, Finding> {
    let refuse = |cause: &str, remedy: &str| Finding::error("cluster.nameFrom", cause, remedy);
    if from == NameFrom::PackageContext {
        return package_context(package).ok_or_else(|| {
            refuse(
                "the package has no ConfigMap `kptfile.kpt.dev` with `data.name`",
                "add the package-context.yaml that `kpt pkg init` writes",
            )
        });
    }
    let is_candidate = |item: &&Item<'_>| {
        kind_of(item) == Some(ClusterKind::WorkloadCluster) && package.is_own(item)
    };
    match package.items.iter().filter(is_candidate).collect::<Vec<_>>()[..] {
        [item] => Ok(workload_cluster_name(item)),
        [] => Err(refuse(
            "the package has no WorkloadCluster",
            "add one, annotated `kpt.dev/config-injection: required`",
        )),
        _ => Err(refuse(
            "the package has more than one WorkloadCluster",
            "keep one, or use `discover` to take them all",
        )),
    }
}
