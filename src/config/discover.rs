//! Finds clusters among the items.

use super::types::{ClusterKind, Discover};
use crate::krm::{Identity, ObjectExt};
use crate::layout::KubeconfigLocation;
use crate::package::{BLUEPRINT_NAME, Item, Package};
use crate::yaml::Node;

pub struct Discovered {
    pub name: String,
    pub file: String,
    pub kubeconfig: KubeconfigLocation,
    pub port: Option<u32>,
    pub labels: Node,
}

fn kind_of(identity: &Identity) -> Option<ClusterKind> {
    match (identity.group.as_str(), identity.kind.as_str()) {
        ("cluster.x-k8s.io", "Cluster") => Some(ClusterKind::Cluster),
        ("kamaji.clastix.io", "TenantControlPlane") => Some(ClusterKind::TenantControlPlane),
        ("infra.nephio.org", "WorkloadCluster") => Some(ClusterKind::WorkloadCluster),
        _ => None,
    }
}

pub fn declares_cluster(identity: &Identity) -> bool {
    kind_of(identity).is_some()
}

pub fn is_workload_cluster(identity: &Identity) -> bool {
    kind_of(identity) == Some(ClusterKind::WorkloadCluster)
}

pub fn workload_cluster_name(object: &Node) -> String {
    object["spec"]["clusterName"].as_str().unwrap_or(object.name()).to_owned()
}

pub fn discover(rules: &Discover, package: &Package<'_>) -> Vec<Discovered> {
    let items =
        package.items.iter().filter(|item| item.is_list() || kind_of(&item.identity).is_some());
    items
        .flat_map(|item| {
            item.objects().into_iter().filter_map(|object| declared_by(&object, item, rules))
        })
        .collect()
}

fn declared_by(object: &Node, item: &Item<'_>, rules: &Discover) -> Option<Discovered> {
    let identity = Identity::of(object);
    let kind =
        kind_of(&identity).filter(|kind| rules.kinds.is_empty() || rules.kinds.contains(kind))?;
    let name = match kind {
        ClusterKind::WorkloadCluster => workload_cluster_name(object),
        _ => identity.name.into(),
    };
    let labels = &object["metadata"]["labels"];
    let has_labels =
        rules.match_labels.iter().all(|(key, value)| labels[key].as_str() == Some(value));
    if !has_labels || (kind == ClusterKind::WorkloadCluster && name == BLUEPRINT_NAME) {
        return None;
    }
    let namespace = if identity.namespace.is_empty() { "default" } else { &identity.namespace };
    let kubeconfig = match kind {
        ClusterKind::TenantControlPlane => KubeconfigLocation::kamaji(&name, namespace),
        _ => KubeconfigLocation::cluster_api(&name, namespace),
    };
    let port = object["spec"]["networkProfile"]["port"].text().parse().ok();
    Some(Discovered { name, file: item.location(), kubeconfig, port, labels: labels.clone() })
}
