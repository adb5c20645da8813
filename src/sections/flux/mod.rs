//! Installs Flux, gives it credentials and a key, and points it at the cluster's folder.

mod cluster_part;
mod install;
mod key;
mod osm;

use self::cluster_part::{ClusterPart, Names};
use crate::config::types::Flux;
use crate::config::{Cluster, Repository};
use crate::model::flux::{self, Health, KUSTOMIZE_API, NAMESPACE};
use crate::model::{KeyEntries, Plan, Secret, Step, k8s};

pub fn plan(section: &Flux, cluster: &Cluster, plan: &mut Plan) {
    let first_step = plan.steps.len();
    let fleet = cluster.config.fleet.repository(&mut plan.findings);
    match &section.osm {
        Some(osm) => osm::plan(osm, section, &fleet, cluster, plan),
        None => standard(section, &fleet, cluster, plan),
    }
    for step in &mut plan.steps[first_step..] {
        step.interval = section.interval.as_deref().map(str::to_owned);
    }
}

fn standard(section: &Flux, fleet: &Repository<'_>, cluster: &Cluster, plan: &mut Plan) {
    let names = Names::standard(&cluster.name);
    let part = ClusterPart { section, cluster, names: &names };
    let installed = install::add_step("flux", &[], section, cluster, plan);

    let mut secrets =
        Vec::from_iter(key::secret(names.key_secret, KeyEntries::FLUX, cluster, plan));
    let auth = fleet.secret("fleet-auth", NAMESPACE, &mut plan.findings);
    let auth_name = auth.as_ref().map(|secret| secret.name.clone());
    secrets.extend(auth);
    secrets.extend(other_secrets(&part, plan));
    let delivered = plan.add_secrets("", &installed, Some(NAMESPACE), secrets);
    plan.add(sync_step("sync", &delivered, fleet, auth_name.as_deref(), &part));
}

/// Plans the cluster part, and gives the Secrets that every layout delivers alike.
fn other_secrets(part: &ClusterPart<'_>, plan: &mut Plan) -> Vec<Secret> {
    let mut secrets = part.add_to(plan);
    secrets.extend(part.cluster.extra_secrets(&mut plan.findings));
    secrets
}

/// The hub owns the root source and Kustomization, so that it can mend a wrong URL.
fn sync_step(
    name: &str,
    after: &[String],
    fleet: &Repository<'_>,
    auth: Option<&str>,
    part: &ClusterPart<'_>,
) -> Step {
    let root = part.names.root;
    let url = part.cluster.expand(&fleet.url);
    let source = flux::git_repository(root, &url, fleet.reference.clone(), auth);
    let health =
        Health::Objects(vec![k8s::reference(KUSTOMIZE_API, "Kustomization", root, NAMESPACE)]);
    Step { health, ..Step::applying(name, "flux", after, vec![source, part.root_kustomization()]) }
}
