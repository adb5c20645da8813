//! Refuses a cluster that is not this one's to change.

use anyhow::{Result, bail};

use crate::api::flux::{KUSTOMIZATION_CRD, NAMESPACE, OWNER_LABELS};
use crate::cli::claim::Claim;
use crate::cli::programs::Kubectl;
use crate::krm;
use crate::layout::{CLAIM, ItemId, annotation};
use crate::plan::Cluster;

pub fn check(cluster: &Cluster, owner: &str, claim: &Claim, kubectl: &Kubectl) -> Result<()> {
    let has_flux =
        !kubectl.labels(&["crd", KUSTOMIZATION_CRD, "--ignore-not-found"], "none")?.is_empty();
    let mut roots = if has_flux {
        kubectl.list(&[KUSTOMIZATION_CRD, "--namespace", NAMESPACE])?
    } else {
        Vec::new()
    };
    roots.retain(|object| {
        krm::annotation::get(object, annotation::ID)
            .is_some_and(|id| ItemId::stored(id).is_in_sync_step())
    });

    for root in &roots {
        let (name, owner) =
            (root["metadata"]["name"].text(), root["metadata"]["labels"][OWNER_LABELS[1]].text());
        // A root that its own folder keeps up to date is its own owner.
        if !owner.is_empty() && roots.iter().all(|other| other["metadata"]["name"].text() != owner)
        {
            bail!(
                "a hub owns this cluster, through its Kustomization {owner}; once the hub has dropped that, run `kubectl -n {NAMESPACE} label kustomization {name} {}-` on the cluster",
                OWNER_LABELS[1]
            );
        }
    }
    let rooted = roots.iter().find_map(|root| krm::annotation::get(root, annotation::CLUSTER));
    if let Some(other) = claim.cluster().or(rooted).filter(|other| *other != cluster.name) {
        bail!(
            "this cluster was bootstrapped as {other}, and not as {}; check the context, or to rename it, set `data.cluster` of its ConfigMap {}/{}",
            cluster.name,
            CLAIM.0,
            CLAIM.1
        );
    }
    if claim.owner().is_some_and(|other| other != owner) {
        bail!(
            "this cluster was bootstrapped from another package, or with another key, and this one would replace its key and prune its workloads; check the context, or to go on, run `kubectl -n {} delete configmap {}`",
            CLAIM.0,
            CLAIM.1
        );
    }
    Ok(())
}
