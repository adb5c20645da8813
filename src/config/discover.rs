//! Finds clusters, and their names, among the items.

use super::placeholders::{Placeholders, Scope};
use super::types::{ClusterKind, Discover, NameFrom};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::krm::{Identity, path};
use crate::layout::KubeconfigLocation;
use crate::package::{Item, Package};
use crate::yaml::Node;

/// The name in a blueprint that Porch has not cloned yet.
pub const BLUEPRINT_NAME: &str = "example";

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

pub fn package_context(package: &Package<'_>) -> Option<String> {
    let mut contexts = package.foreign_named("kptfile.kpt.dev").map(|(_, item)| item);
    let context = contexts.find(|item| package.is_own(item))?;
    context.object()["data"]["name"].as_str().map(str::to_owned)
}

/// The value of `{package}`.
pub fn package_name(package: &Package<'_>) -> Option<String> {
    let kptfile = || package.kptfile().map(|(_, item)| item.identity.name.to_string());
    let context = package_context(package).filter(|name| name != BLUEPRINT_NAME);
    context.or_else(kptfile).map(|name| path::join("", &name))
}

/// Expands `{package}` in a cluster's name. In a blueprint, the result is the blueprint's name.
pub fn typed_name(name: &str, package: &Package<'_>) -> Result<String, Diagnostic> {
    if !name.contains('{') {
        return Ok(name.to_owned());
    }
    if name.contains("{package}") && package_context(package).as_deref() == Some(BLUEPRINT_NAME) {
        return Ok(BLUEPRINT_NAME.to_owned());
    }
    let package = package_name(package);
    let placeholders = Placeholders {
        scope: Scope { cluster: "{cluster}", variables: None },
        package: package.as_deref(),
    };
    let expanded = placeholders.expand_names(name).map(String::from);
    expanded.map_err(|problem| Diagnostic::from(problem).at("cluster.name"))
}

pub fn name_from(from: NameFrom, package: &Package<'_>) -> Result<String, Diagnostic> {
    let error = |cause: &str, remedy: &str| {
        Diagnostic::new(Code::MISSING_INPUT, cause, remedy).at("cluster.nameFrom")
    };
    if from == NameFrom::PackageContext {
        return package_context(package).ok_or_else(|| {
            error(
                "the package has no ConfigMap `kptfile.kpt.dev` with `data.name`",
                "add the package-context.yaml that `kpt pkg init` writes",
            )
        });
    }
    let is_candidate =
        |item: &&Item<'_>| is_workload_cluster(&item.identity) && package.is_own(item);
    match package.items.iter().filter(is_candidate).collect::<Vec<_>>()[..] {
        [item] => Ok(workload_cluster_name(&item.object())),
        [] => Err(error(
            "the package has no WorkloadCluster",
            "add one, annotated `kpt.dev/config-injection: required`",
        )),
        _ => Err(error(
            "the package has more than one WorkloadCluster",
            "keep one, or use `discover` to bootstrap them all",
        )),
    }
}
