//! The package's `kustomization.yaml`. It lists the hub files, so that a hub which syncs the package
//! gets neither the configs nor what is meant for the clusters.

use std::collections::{BTreeSet, HashSet};

use super::cluster::Update;
use crate::config::Cluster;
use crate::krm::{Changes, Finding, NewItem, Package, Urgency, annotation, path};
use crate::model::Part;
use crate::yaml::{Node, map};

pub const FILE: &str = "kustomization.yaml";

pub fn update(
    package: &Package<'_>,
    clusters: &[Cluster],
    updates: &[Update],
    other_clusters: &[&str],
    changes: &mut Changes,
    findings: &mut Vec<Finding>,
) {
    let existing = path::KUSTOMIZATION_NAMES.iter().find_map(|name| package.in_file(name).next());
    if existing.is_some_and(|(_, item)| !item.is_listing) || package.unread_files.contains(FILE) {
        return;
    }
    let mut object = existing.map_or_else(empty, |(_, item)| item.object());
    let listed: Vec<&str> = object["resources"].items().iter().map(Node::text).collect();

    // A line that the user added stays: the hub would prune what it brings.
    let vacated: HashSet<&str> =
        updates.iter().flat_map(|update| &update.vacated_files).map(String::as_str).collect();
    // The files of a retired cluster may have been deleted by hand before.
    let absent = clusters.iter().filter(|cluster| cluster.is_absent());
    let names = absent.flat_map(|cluster| {
        ["", "cluster-bootstrap-", "sops-age-"].map(|start| format!("{start}{}.yaml", cluster.name))
    });
    let retired: HashSet<String> = names.collect();
    let is_gone = |file: &str| {
        vacated.contains(file)
            || (retired.contains(path::file_name(file)) && package.in_file(file).next().is_none())
    };
    let mut files: BTreeSet<&str> = listed.iter().copied().filter(|file| !is_gone(file)).collect();
    let generated: HashSet<&str> =
        updates.iter().flat_map(|update| &update.hub_files).map(String::as_str).collect();
    let is_missing = |file: &&&str| {
        path::folder(file) == "hub"
            && !generated.contains(**file)
            && !package.unread_files.contains(**file)
            && package.in_file(file).next().is_none()
    };
    findings.extend(files.iter().filter(is_missing).map(|file| {
        let cause = format!(
            "{file} is listed but not among the items, and the hub fails on a missing file"
        );
        Finding::warning("", cause, "remove its line, unless .krmignore lists it").in_file(FILE)
    }));
    files.extend(generated);
    for cluster in other_clusters {
        let on_hub =
            package.generated_for(cluster).filter(|(_, item)| Part::Hub.includes(item.id()));
        files.extend(on_hub.map(|(_, item)| item.path.as_str()));
    }
    if files == listed.iter().copied().collect() {
        return;
    }
    let resources = Node::List(files.into_iter().map(Node::from).collect());
    object.set("resources", resources);
    annotation::all_mut(&mut object).retain(|key, _| !annotation::is_bookkeeping(key));
    let file = existing.map_or(FILE, |(_, item)| &item.path);
    let text = package.emit_at(object, file, 0);
    let item = NewItem {
        path: file.to_owned(),
        index: 0,
        text,
        is_secret: false,
        urgency: Urgency::Listing,
    };
    changes.put(existing.map(|(position, _)| position), item);
}

fn empty() -> Node {
    map! {
        "apiVersion" => "kustomize.config.k8s.io/v1beta1",
        "kind" => "Kustomization",
        "metadata" => map! {"annotations" => map! {annotation::ID => annotation::LISTING_ID}},
    }
}
