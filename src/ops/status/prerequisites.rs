//! Checks each prerequisite on the hub.

use indexmap::IndexMap;

use super::hub::Hub;
use super::report::PrerequisiteStatus;
use crate::api::flux::SourceReference;
use crate::api::views::KustomizationView;
use crate::api::{health, version};
use crate::krm::{Identity, ObjectExt};
use crate::ops::live::fault::Fault;
use crate::plan::{Cluster, KeyEntries, PlannedCluster, Prerequisite};
use crate::secrets;
use crate::yaml::Node;

pub fn check(clusters: &[&PlannedCluster], hub: &Hub) -> Vec<PrerequisiteStatus> {
    let mut unique: IndexMap<(&Prerequisite, &[String]), &Cluster> = IndexMap::new();
    for PlannedCluster { plan, pending, .. } in clusters {
        for entry in pending.prerequisites.iter().filter(|entry| entry.is_on_hub()) {
            // Clusters may seal to different keys.
            let recipients: &[String] = if matches!(entry, Prerequisite::HubKey { .. }) {
                &plan.cluster.hub.recipients
            } else {
                &[]
            };
            unique.entry((entry, recipients)).or_insert(&plan.cluster);
        }
    }
    let status = |((entry, _), cluster): ((&Prerequisite, _), &Cluster)| {
        let fault = fault(entry, cluster, hub);
        PrerequisiteStatus {
            resource: entry.resource(),
            description: entry.to_string(),
            ready: fault.is_none(),
            fault,
        }
    };
    unique.into_iter().map(status).collect()
}

fn fault(entry: &Prerequisite, cluster: &Cluster, hub: &Hub) -> Option<Fault> {
    let resource = entry.resource();
    let missing = |message: &str| {
        let remedy = match (entry, entry.command()) {
            (_, Some(command)) => format!("run `{command}`"),
            (Prerequisite::KubeconfigSecret { cluster, .. }, None) => {
                format!("wait until {cluster} is provisioned")
            }
            _ => "create it".to_owned(),
        };
        Some(Fault::new(message, remedy))
    };
    match entry {
        Prerequisite::Flux(feature) => match hub.flux_version() {
            None => {
                Some(Fault::new("the hub has no Flux", "check the context, or run `flux install`"))
            }
            Some(found) => (version::parse(found)? < feature.version)
                .then(|| Fault::new(format!("the hub runs Flux {found}"), "upgrade it")),
        },
        Prerequisite::Operator(operator) => (!hub.crds.contains_key(operator.crd))
            .then(|| Fault::new(format!("there is no CRD {}", operator.crd), "install it")),
        // Only the step's own message can tell whether the cluster has the binding.
        Prerequisite::ServiceAccount { .. } => None,
        Prerequisite::PackageSync { source, path, .. } => {
            // Some layouts have the hub sync only a folder with the hub file.
            let hub_file = cluster.layout.in_repository(&cluster.layout.hub_file());
            let mut syncing = hub
                .kustomizations_for(&[path, &hub_file])
                .filter(|each| applies_from(each, source))
                .peekable();
            let Some(first) = syncing.peek().copied() else {
                return missing("nothing syncs the package");
            };
            syncing.all(|each| unhealthy(each, hub).is_some()).then(|| unhealthy(first, hub))?
        }
        _ => match hub.get(
            &resource.kind,
            resource.namespace.as_deref().unwrap_or_default(),
            &resource.name,
        ) {
            Some(object) => flaw(entry, object, cluster, hub),
            None => missing("it does not exist"),
        },
    }
}

fn applies_from(kustomization: &Node, source: &SourceReference) -> bool {
    let view = KustomizationView::of(kustomization);
    view.kube_config.is_none() && view.source.equals(source, kustomization.namespace())
}

/// A Kustomization stays ready on its last artifact, so its source is checked too.
fn unhealthy(kustomization: &Node, hub: &Hub) -> Option<Fault> {
    let view = KustomizationView::of(kustomization);
    if view.is_suspended {
        return Some(Fault::new(
            format!("{} is suspended", Identity::of(kustomization)),
            "resume it",
        ));
    }
    let mut objects = hub.source_of(&view).into_iter().chain([kustomization]);
    objects.find_map(health::describe).map(|message| Fault::new(message, "fix that first"))
}

fn flaw(entry: &Prerequisite, object: &Node, cluster: &Cluster, hub: &Hub) -> Option<Fault> {
    let lacks = |keys: &[String]| {
        let key = keys.iter().find(|key| object["data"][key].text().is_empty())?;
        Some(Fault::new(format!("its key `{key}` is missing or empty"), "add it"))
    };
    match entry {
        Prerequisite::KubeconfigSecret { key, .. } => lacks(std::slice::from_ref(key)),
        Prerequisite::KubeconfigConfigMap { .. } => lacks(&["provider".to_owned()]),
        Prerequisite::PullSecret { .. } => lacks(&[".dockerconfigjson".to_owned()]),
        Prerequisite::CopiedSecret { keys, .. } => lacks(keys).or_else(|| {
            let (key, _) =
                object["data"].entries().iter().find(|(key, _)| key.contains(['.', '-']))?;
            Some(Fault::new(
                format!("its key `{key}` makes Flux's substitution fail"),
                "remove or rename that key",
            ))
        }),
        Prerequisite::HubKey { .. } => {
            let present = secrets::public_keys_in(object, KeyEntries::FLUX.ending);
            let wanted = &cluster.hub.recipients;
            let message = match present.first() {
                None => "it has no age key under a name that ends in `.agekey`".to_owned(),
                Some(_) if wanted.is_empty() || present.iter().any(|key| wanted.contains(key)) => {
                    return None;
                }
                Some(key) => format!("its key, {key}, is not among `hub.recipients`"),
            };
            Some(Fault::new(message, "add the private key of one of `hub.recipients` to it"))
        }
        Prerequisite::Provisioner { .. } => unhealthy(object, hub),
        _ => health::problem(object).map(|message| Fault::new(message, "fix that first")),
    }
}
