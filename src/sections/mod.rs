//! Each section is a pure function from a cluster's config to steps. None imports another.

mod aks;
mod argocd;
mod flux;
mod kubeconfigs;
mod packages;

use crate::config::Cluster;
use crate::krm::{Finding, Host, Package, path};
use crate::model::{Opener, Plan, SyncedFolder};

pub fn plan(cluster: &Cluster, package: &Package<'_>) -> Plan {
    let mut plan = Plan::new(&cluster.name);
    if cluster.is_absent() {
        return plan;
    }
    let config = &cluster.config;
    if let Some(entries) = &config.kubeconfigs {
        kubeconfigs::plan(entries, cluster, &mut plan);
    }
    match &config.flux {
        Some(section) => flux::plan(section, cluster, &mut plan),
        // `flux` brings these along with its own Secrets.
        None => {
            let secrets = cluster.extra_secrets(&mut plan.findings);
            plan.add_secrets("", &[], None, secrets);
        }
    }
    if let Some(section) = &config.aks {
        aks::plan(section, cluster, &mut plan);
    }
    if let Some(section) = &config.argocd {
        argocd::plan(section, cluster, package, &mut plan);
    }
    if let Some(section) = &config.packages {
        packages::plan(section, cluster, package, &mut plan);
    }
    let folders = &plan.synced_folders;
    plan.findings
        .extend(folders.iter().filter_map(|folder| check_folder(folder, folders, package)));
    // The whole package was refused as a folder, and is not searched as if it were synced.
    plan.synced_folders.retain(|folder| !["", "."].contains(&folder.path.as_str()));
    let steps = format!("bootstrap/{}", cluster.name);
    plan.synced_folders.push(SyncedFolder { path: steps, opener: Opener::Hub, named_by: None });
    plan
}

/// A folder that the user names has to be there, and must not bring our own files to the cluster.
fn check_folder(
    folder: &SyncedFolder,
    all: &[SyncedFolder],
    package: &Package<'_>,
) -> Option<Finding> {
    let field = format!("{}.path", folder.named_by.as_ref()?);
    let folder = folder.path.as_str();
    let is_ours = [".", "hub", "bootstrap", "clusters", "profiles", "keys"].contains(&folder)
        || path::below(folder, "bootstrap").is_some()
        || all
            .iter()
            .filter(|ours| ours.named_by.is_none())
            .any(|ours| ours.path == folder || path::below(&ours.path, folder).is_some());
    if is_ours {
        let cause = "this folder holds files that this function generates";
        return Some(Finding::error(field, cause, "name a folder of your own manifests"));
    }
    let is_missing = package.host == Host::Files
        && !package.items.is_empty()
        && package.below(folder).next().is_none();
    let cause = format!("no item lies in `{folder}`, and Flux fails on a missing folder");
    is_missing.then(|| Finding::warning(field, cause, "check the path, unless .krmignore lists it"))
}
