//! Packages that would render well and then cost a cluster its workloads.

use std::collections::HashMap;

use crate::config::Cluster;
use crate::krm::{Finding, Found, Item, Package, path};
use crate::model::Part;
use crate::yaml::Node;

fn is_flux_kustomization(item: &Item<'_>) -> bool {
    item.identity.is("kustomize.toolkit.fluxcd.io", "Kustomization")
}

/// Whether removing this Kustomization from a cluster deletes what it applied.
pub fn deletes_workloads(kustomization: &Node) -> bool {
    kustomization["spec"]["prune"].text() == "true"
        && kustomization["spec"]["deletionPolicy"].is_null()
}

/// The root Kustomization fails on a missing folder, but prunes from one that is only left empty.
pub fn folder_outlives_part(
    cluster: &Cluster,
    dropped: &[Found<'_>],
    package: &Package<'_>,
) -> Option<Finding> {
    let is_at_stake = |(_, item): &Found<'_>| {
        Part::Cluster.includes(item.id())
            && is_flux_kustomization(item)
            && deletes_workloads(&item.object())
    };
    if (cluster.config.flux.is_some() && !cluster.is_absent()) || !dropped.iter().any(is_at_stake) {
        return None;
    }
    let folder = cluster.own_folder();
    let items = package.below(&folder).filter(|item| item.owner.is_none()).map(|item| &item.path);
    let unread = package.unread_files.iter().filter(|file| path::below(file, &folder).is_some());
    let file = items.chain(unread).min()?;
    let cause = format!(
        "this file would keep {folder} in Git, so the cluster would prune its Kustomizations and their workloads"
    );
    let field = if cluster.is_absent() { "cluster.state" } else { "flux" };
    Some(
        Finding::error(field, cause, "move it out of that folder in the same commit").in_file(file),
    )
}

/// `flux bootstrap` also likes `clusters/<name>`, and two roots on one folder fight over all in it.
pub fn folder_synced_twice(cluster: &Cluster, package: &Package<'_>) -> Option<Finding> {
    cluster.config.flux.as_ref().filter(|_| !cluster.is_absent())?;
    let folder = cluster.own_folder();
    let syncs_folder = |item: &&Item<'_>| {
        path::join("", item.object()["spec"]["path"].text()) == cluster.in_repository(&folder)
    };
    let rival = package
        .below(&folder)
        .filter(|item| item.owner.is_none() && is_flux_kustomization(item))
        .find(syncs_folder)?;
    let cause = format!(
        "{} already syncs {folder}, which the cluster's new root Kustomization would sync too",
        rival.identity
    );
    Some(
        Finding::error(
            "fleet.path",
            cause,
            "put the package in a folder of its own, and set this field to it",
        )
        .in_file(&rival.path),
    )
}

/// Two names for one cluster repoint its root Kustomization in turns, and each prunes the other's.
pub fn shared_kubeconfigs(
    package: &Package<'_>,
    clusters: &[Cluster],
    others: &[&str],
) -> Vec<Finding> {
    let describe = |namespace: &str, reference: &Node| {
        let (kind, target) = reference.entries().first()?;
        Some((
            format!("{namespace}/{}", target["name"].text()),
            format!("{kind} {}", target["key"].text()),
        ))
    };
    let mut users = HashMap::new();
    for other in others {
        let roots = ["hub/Kustomization/sync", "hub/Kustomization/fluxctrl"];
        let root = package.generated_for(other).find(|(_, item)| roots.contains(&item.id()));
        let access = root.and_then(|(_, item)| {
            describe(&item.identity.namespace, &item.object()["spec"]["kubeConfig"])
        });
        users.extend(access.map(|access| (access, *other)));
    }
    let mut findings = Vec::new();
    for cluster in
        clusters.iter().filter(|cluster| cluster.config.flux.is_some() && !cluster.is_absent())
    {
        let (name, Some(access)) =
            (cluster.name.as_str(), describe(&cluster.namespace, &cluster.kubeconfig_ref()))
        else {
            continue;
        };
        let Some(other) = users
            .insert(access.clone(), name)
            .filter(|other| !other.is_empty() && !name.is_empty())
        else {
            continue;
        };
        let cause = format!(
            "{name} and {other} both reach a cluster through {}, and would prune each other's workloads",
            access.0
        );
        let remedy = format!(
            "give each its own kubeconfig; to rename, render with {other} listed as `state: absent`, and then move profiles/{other}/* to profiles/{name}/ in the same commit"
        );
        findings.push(cluster.locate(Finding::error("cluster.kubeconfigSecret", cause, remedy)));
    }
    findings
}
