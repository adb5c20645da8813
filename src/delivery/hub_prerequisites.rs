//! What the hub must have before it can apply the steps.

use indexmap::{IndexMap, IndexSet};

use super::hub;
use crate::api::flux::{Feature, KubeConfigReference};
use crate::plan::values::ValuesSource;
use crate::plan::{
    Capability, Cluster, Origin, Payload, Plan, Prerequisite, Step, Target, is_post_quantum,
};

pub fn list(plan: &Plan) -> Vec<Prerequisite> {
    let Plan { cluster, steps, .. } = plan;
    if steps.is_empty() {
        return Vec::new();
    }
    let hub = &cluster.hub;
    let namespace = || cluster.hub.namespace.clone();
    let reaches_cluster = steps.iter().any(|step| step.target == Target::Cluster);
    let mut list = vec![Prerequisite::Flux(newest_feature(plan))];
    if reaches_cluster && !plan.provides(&Capability::Kubeconfig) {
        list.push(kubeconfig(cluster));
    }
    if let Some(key) = &hub.decryption.secret_ref
        && steps.iter().any(hub::decrypts)
    {
        list.push(Prerequisite::HubKey { namespace: namespace(), name: key.name.clone() });
    }
    list.extend(copied_secrets(plan));
    list.extend(
        plan.pull_secrets
            .iter()
            .cloned()
            .map(|name| Prerequisite::PullSecret { namespace: namespace(), name }),
    );
    if let Some(name) = &hub.service_account {
        // Flux impersonates the account wherever a step is applied, and to sync the package.
        let account = |cluster: Option<String>| Prerequisite::ServiceAccount {
            namespace: namespace(),
            name: name.clone(),
            cluster,
        };
        if reaches_cluster {
            list.push(account(Some(cluster.name.clone())));
        }
        list.push(account(None));
    }
    if steps.iter().any(Step::waits_for_provisioners) {
        list.extend(hub.provisioners.iter().map(|provisioner| Prerequisite::Provisioner {
            namespace: provisioner.namespace.clone().unwrap_or_else(namespace),
            name: provisioner.name.clone(),
            cluster: cluster.name.clone(),
        }));
    }
    list.extend(steps.iter().flat_map(|step| &step.requires).filter_map(
        |required| match required {
            Capability::HubOperator(operator) => Some(Prerequisite::Operator(*operator)),
            Capability::ManagedCluster(name) => {
                Some(Prerequisite::ManagedCluster { namespace: namespace(), name: name.clone() })
            }
            _ => None,
        },
    ));
    list.extend(steps.iter().filter_map(|step| match &step.payload {
        Payload::Folder(folder) => {
            // With generated folders, the Kustomization that syncs them needs that source anyway.
            let fleet = || (!cluster.layout.delivery.has_listing).then(|| hub.source.clone());
            folder.source.clone().or_else(fleet).map(Prerequisite::Source)
        }
        _ => None,
    }));
    list.extend(plan.root_folder.clone().map(Prerequisite::RootFolder));
    list
}

fn newest_feature(Plan { cluster, steps, items, .. }: &Plan) -> Feature {
    let hub = &cluster.hub;
    let decrypts =
        steps.iter().any(hub::decrypts) || items.iter().any(|item| item.content.secret().is_some());
    let of_hub = [
        (
            matches!(hub.kubeconfig, KubeConfigReference::ConfigMap { .. }),
            Feature::WORKLOAD_IDENTITY,
        ),
        (decrypts && hub.decryption.secret_ref.is_none(), Feature::CONTROLLER_KEY),
        // With other recipients too, the post-quantum key may be one that the hub does not have.
        (
            decrypts
                && !hub.recipients.is_empty()
                && hub.recipients.iter().all(|key| is_post_quantum(key)),
            Feature::POST_QUANTUM_KEY,
        ),
    ];
    let of_steps = steps.iter().filter_map(|step| match step.payload {
        Payload::Artifact(_) => Some(Feature::OCI_REPOSITORY),
        Payload::Chart(_) => Some(Feature::HELM_RETRY),
        _ if cluster.layout.delivery.needs_flux_artifact => Some(Feature::OCI_REPOSITORY),
        _ => None,
    });
    let used = of_hub.into_iter().filter_map(|(is_used, feature)| is_used.then_some(feature));
    used.chain(of_steps).fold(Feature::DELETION_POLICY, Feature::max)
}

fn kubeconfig(Cluster { name: cluster, hub, .. }: &Cluster) -> Prerequisite {
    let cluster = cluster.clone();
    let namespace = hub.namespace.clone();
    let name = hub.kubeconfig.name().to_owned();
    match &hub.kubeconfig {
        KubeConfigReference::Secret { secret_ref } => Prerequisite::KubeconfigSecret {
            namespace,
            name,
            key: secret_ref.key.clone(),
            cluster,
            is_provisioned: hub.is_kubeconfig_provisioned,
        },
        KubeConfigReference::ConfigMap { .. } => {
            Prerequisite::KubeconfigConfigMap { namespace, name, cluster }
        }
    }
}

/// The hub Secrets that steps copy or charts read, except those that are generated.
fn copied_secrets(plan: &Plan) -> impl Iterator<Item = Prerequisite> {
    let mut copied: IndexMap<&str, IndexSet<(&String, bool)>> = IndexMap::new();
    for secret in plan.steps.iter().flat_map(Step::secrets) {
        if let Origin::Copy { from, keys, is_encoded } = &secret.origin {
            copied.entry(from).or_default().extend(keys.iter().map(|(_, old)| (old, *is_encoded)));
        }
    }
    for step in &plan.steps {
        let Payload::Chart(chart) = &step.payload else { continue };
        for source in &chart.values_from {
            if let ValuesSource::HubSecret { name, key, is_provided: true } = source {
                copied.entry(name).or_default().insert((key, false));
            }
        }
    }
    let on_hub =
        plan.steps.iter().filter(|step| step.target == Target::Hub).flat_map(Step::secrets);
    let in_hub_part = plan.items.iter().filter_map(|item| item.content.secret());
    for secret in in_hub_part.chain(on_hub.map(|secret| &**secret)) {
        copied.shift_remove(secret.metadata.name.as_str());
    }
    copied.into_iter().map(|(name, keys)| Prerequisite::CopiedSecret {
        namespace: plan.cluster.hub.namespace.clone(),
        name: name.to_owned(),
        encoded: keys
            .iter()
            .filter(|(_, is_encoded)| *is_encoded)
            .map(|(key, _)| (*key).clone())
            .collect(),
        keys: keys.into_iter().map(|(key, _)| key.clone()).collect(),
    })
}
