//! Each section is a pure function from a cluster's config to steps. None imports another.

mod aks;
mod argocd;
mod flux;
mod kubeconfigs;
mod packages;

use crate::config::Cluster;
use crate::krm::Package;
use crate::model::Plan;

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
    plan
}
