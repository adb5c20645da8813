//! What the first Application syncs, and whom `aws-auth` admits.

use super::aws_auth;
use crate::api::argocd::ApplicationSpec;
use crate::api::meta::Spec;
use crate::krm::path;
use crate::plan::{Cluster, Generated, Holder, Inventory, Repository, Sync};
use crate::yaml;

pub fn take(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
    for each in objects {
        if ApplicationSpec::describes(&each.identity) {
            inventory.syncs.push(application(each, cluster));
        } else if each.identity.is("", "ConfigMap") && each.identity.name == aws_auth::NAME {
            inventory.holders.push(roles(each));
        }
    }
}

fn application(Generated { identity, object, field, .. }: &Generated, cluster: &Cluster) -> Sync {
    let spec = &object["spec"];
    let source = &object["spec"]["source"];
    let url = source["repoURL"].text();
    let revision = source["targetRevision"].text();
    let automated = &spec["syncPolicy"]["automated"];
    // The names of a chart's objects follow from its release, and they are on the destination.
    let destination = &spec["destination"];
    let mut namespace = destination["namespace"].text().to_owned();
    if let Some(release) = source["helm"]["releaseName"].as_str() {
        namespace += &format!(" as {release}");
    }
    if let Some(server) = destination["name"].as_str().or(destination["server"].as_str()) {
        namespace += &format!(" on {server}");
    }
    Sync {
        id: identity.to_string(),
        name: identity.to_string(),
        repository: Repository::at(url, revision, cluster.fleet_url.as_deref()),
        path: path::join("", source["chart"].as_str().unwrap_or(source["path"].text())),
        namespace,
        prunes: automated["prune"].is_true() && automated["enabled"].text() != "false",
        field: field.clone(),
        ..Sync::default()
    }
}

fn roles(Generated { identity, object, field, .. }: &Generated) -> Holder {
    let roles = yaml::parse(object["data"]["mapRoles"].text()).unwrap_or_default();
    Holder {
        id: identity.to_string(),
        members: roles.items().iter().map(|role| role["rolearn"].text().to_owned()).collect(),
        is_protected: false,
        effect: "the nodes and people with that role would be cut off from the cluster",
        remedy: "keep it for as long as anything uses it",
        field: field.clone(),
    }
}
