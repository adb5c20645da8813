//! Puts generated items in the place of their earlier selves, and touches nothing else.

mod cluster;
mod hazards;
mod listing;
mod notices;
mod user_listings;

use std::collections::{HashMap, HashSet};

pub use self::cluster::{Update, compare};
pub use self::user_listings::UserListings;
use crate::config::{Cluster, clusters_named_among};
use crate::krm::{Changes, Fate, Finding, Host, Identity, NewItem, Package, shortened};
use crate::model::Part;

/// Joins the updates of all clusters, and the sources that were sealed in place.
pub fn combine(
    package: &Package<'_>,
    clusters: &[Cluster],
    updates: Vec<Update>,
    sealed_sources: Vec<(usize, NewItem)>,
    findings: &mut Vec<Finding>,
) -> Changes {
    let named: HashSet<&str> = clusters.iter().map(|cluster| cluster.name.as_str()).collect();
    let others: Vec<&str> = package.clusters().filter(|name| !named.contains(name)).collect();
    check_collisions(package, clusters, &updates, &others, findings);
    findings.extend(hazards::shared_kubeconfigs(package, clusters, &others));
    findings.extend(forgotten(package, &others));

    let mut changes = Changes::none(package.items.len());
    if package.host == Host::Files && clusters.iter().any(|cluster| cluster.part.includes("hub/")) {
        listing::update(package, clusters, &updates, &others, &mut changes, findings);
    }
    for (position, item) in sealed_sources {
        changes.put(Some(position), item);
    }
    for update in updates {
        update.dropped.into_iter().for_each(|position| changes.fates[position] = Fate::Drop);
        update.written.into_iter().for_each(|(position, item)| changes.put(position, item));
    }
    if let Some(new) =
        changes.added.first().filter(|_| package.items.iter().any(|item| item.is_selected))
    {
        let cause = format!(
            "kpt has filtered the items, so {} may exist unseen and would be made twice",
            new.path
        );
        let remedy =
            "run this function without `selectors`, `exclude`, `--match-*` or `--exclude-*`";
        findings.push(Finding::error("", cause, remedy));
    }
    changes
}

/// Names are joined with `-`, so the step `b-c` of the cluster `a` is the step `c` of `a-b`.
fn check_collisions(
    package: &Package<'_>,
    clusters: &[Cluster],
    updates: &[Update],
    others: &[&str],
    findings: &mut Vec<Finding>,
) {
    let mut objects: HashMap<&Identity, &str> = HashMap::new();
    let mut files: HashMap<&str, &str> = HashMap::new();
    for other in others {
        let on_hub = package.generated_for(other).filter(|(_, item)| Part::Hub.includes(item.id()));
        objects.extend(on_hub.map(|(_, item)| (&item.identity, *other)));
    }
    for (cluster, update) in
        clusters.iter().zip(updates).filter(|(cluster, _)| !cluster.name.is_empty())
    {
        let name = cluster.name.as_str();
        let mut clash = None;
        for object in &update.shared_objects {
            let other = objects.insert(object, name).filter(|other| *other != name);
            clash = clash.or(other.map(|other| (object.to_string(), other)));
        }
        for file in &update.files {
            let other = files.insert(file, name).filter(|other| *other != name);
            clash = clash.or(other.map(|other| (file.clone(), other)));
        }
        let Some((what, other)) = clash else {
            continue;
        };
        let finding = match (package.host, &cluster.part) {
            (Host::Kustomize, Part::Cluster | Part::Step(_)) => Finding::error(
                "part",
                format!("this part would hold {what} once for each cluster"),
                "write the fleet with `bootstrap-cluster render DIR`, or give each cluster a config of its own",
            ),
            _ => Finding::error(
                "cluster.name",
                format!("{name} and {other} would both have {what}"),
                "rename one of the clusters",
            ),
        };
        findings.push(cluster.locate(finding));
    }
}

/// A cluster that no config names keeps its files: it may have been renamed by mistake.
fn forgotten(package: &Package<'_>, others: &[&str]) -> Option<Finding> {
    if others.is_empty() || package.host == Host::Kustomize {
        return None;
    }
    let named_elsewhere = clusters_named_among(package);
    let names: Vec<&&str> =
        others.iter().filter(|name| !named_elsewhere.contains(**name)).collect();
    let cause = format!(
        "the package has files for {}, which no config here names, and they stay",
        shortened(&names, 20).join(", ")
    );
    let remedy = "to remove a retired or renamed cluster's files, render once with its name and `state: absent`";
    (!names.is_empty()).then(|| Finding::warning("", cause, remedy))
}
