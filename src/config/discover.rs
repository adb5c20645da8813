//! Finds the clusters that objects declare, under the names that kustomize gives them.

use super::types::{ClusterKind, Discover};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::{KubeconfigLocation, Layout};
use crate::package::{BLUEPRINT_NAME, FollowedObject, Item, Package, Unfollowed};
use crate::yaml::Node;

const FIELD: &str = "discover";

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

pub fn discover(
    rules: &Discover,
    layout: &Layout,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Discovered> {
    let mut declarations = Vec::new();
    let mut errors = Vec::new();
    if rules.paths.is_empty() {
        match in_package(package) {
            Ok(found) => declarations = found,
            Err(error) => errors.push(error.at(FIELD)),
        }
    }
    for (field, place) in FieldPath::from(FIELD).key("paths").entries(&rules.paths) {
        match at_path(&layout.in_package(place), layout, package) {
            Ok(found) => declarations.extend(found),
            Err(error) => errors.push(error.at(field)),
        }
    }
    declarations.retain(|each| is_wanted(&each.object, rules));
    errors.extend(
        declarations.iter().filter_map(|each| each.exact().err()).map(|error| error.at(FIELD)),
    );
    if declarations.is_empty() && errors.is_empty() {
        let remedy = if package.host.has_files {
            "name the folders that have them in `paths`, and check `kinds` and `matchLabels`"
        } else {
            "run as a transformer, since a generator sees no other items, and check `kinds` and `matchLabels`"
        };
        diagnostics.push(Diagnostic::new(Code::NO_MATCH, "no cluster is found", remedy).at(FIELD));
    }
    diagnostics.extend(errors);
    declarations.iter().filter_map(declared_by).collect()
}

/// A file that a kustomization includes counts as the outermost such kustomizations build it.
fn in_package(package: &Package<'_>) -> Result<Vec<FollowedObject>, Diagnostic> {
    let items =
        package.items.iter().filter(|item| item.is_list() || declares_cluster(&item.identity));
    let mut as_written = Vec::new();
    for item in items {
        let objects =
            item.objects().into_iter().filter(|object| declares_cluster(&Identity::of(object)));
        as_written.extend(
            objects.map(|object| (&item.path, FollowedObject::new(object, &item.location()))),
        );
    }
    let is_users = |item: &&Item<'_>| {
        path::is_kustomization(&item.path) && !item.marks.is_listing && !item.is_generated()
    };
    let folders = package.items.iter().filter(is_users).map(|item| path::folder(&item.path));
    let mut builds = Vec::from_iter(folders.map(|folder| (folder, package.build(folder))));
    builds.retain(|(_, build)| as_written.iter().any(|(file, _)| build.files.contains(*file)));

    let mut all = Vec::new();
    for (folder, _) in &builds {
        if builds.iter().all(|(other, build)| other == folder || !build.reaches(folder)) {
            all.extend(
                package
                    .follow(folder)?
                    .objects
                    .iter()
                    .filter(|each| declares_cluster(&each.identity()))
                    .cloned(),
            );
        }
    }
    as_written.retain(|(file, _)| builds.iter().all(|(_, build)| !build.files.contains(*file)));
    all.extend(as_written.into_iter().map(|(_, each)| each));
    Ok(all)
}

fn at_path(
    place: &str,
    layout: &Layout,
    package: &Package<'_>,
) -> Result<Vec<FollowedObject>, Diagnostic> {
    let followed = package.applied_at(place, layout)?;
    if let Some(Unfollowed { folder, parts }) = followed.unfollowed.first() {
        let cause =
            format!("only kustomize can follow {parts} here, which may add or rename a cluster");
        let remedy = "name a folder below it, or list the clusters under `clusters`";
        return Err(Diagnostic::new(Code::UNSUPPORTED, cause, remedy).in_file(folder));
    }
    Ok(followed.objects.into_iter().filter(|each| declares_cluster(&each.identity())).collect())
}

fn is_wanted(object: &Node, rules: &Discover) -> bool {
    let is_of_kind = kind_of(&Identity::of(object))
        .is_some_and(|kind| rules.kinds.is_empty() || rules.kinds.contains(&kind));
    is_of_kind && rules.match_labels.iter().all(|(key, value)| object.label(key) == Some(value))
}

fn declared_by(FollowedObject { object, file, .. }: &FollowedObject) -> Option<Discovered> {
    let identity = Identity::of(object);
    let kind = kind_of(&identity)?;
    let name = match kind {
        ClusterKind::WorkloadCluster => workload_cluster_name(object),
        _ => identity.name.into(),
    };
    let labels = &object["metadata"]["labels"];
    if kind == ClusterKind::WorkloadCluster && name == BLUEPRINT_NAME {
        return None;
    }
    let namespace = if identity.namespace.is_empty() { "default" } else { &identity.namespace };
    let kubeconfig = match kind {
        ClusterKind::TenantControlPlane => KubeconfigLocation::kamaji(&name, namespace),
        _ => KubeconfigLocation::cluster_api(&name, namespace),
    };
    let port = object["spec"]["networkProfile"]["port"].text().parse().ok();
    Some(Discovered { name, file: file.clone(), kubeconfig, port, labels: labels.clone() })
}
