//! Says what a removal from Git does on the hub and on the cluster.

use indexmap::IndexSet;

use super::hazards::deletes_workloads;
use crate::config::Cluster;
use crate::krm::{Finding, Found, Identity, Item, annotation, shortened};
use crate::model::{KEY_ID, Part};
use crate::yaml::Node;

const MOST_NAMES: usize = 40;

/// `remaining` are the objects that the cluster still gets.
pub fn about(cluster: &Cluster, dropped: &[Found<'_>], remaining: &[Identity]) -> Vec<Finding> {
    let items: Vec<&Item<'_>> = dropped.iter().map(|(_, item)| *item).collect();
    if items.is_empty() {
        return Vec::new();
    }
    if cluster.is_absent() {
        return vec![retirement(cluster, &items)];
    }
    let mut notices = Vec::new();
    // Without its folder the root Kustomization fails, and prunes nothing.
    let still_syncs = cluster.config.flux.is_some();
    for item in &items {
        if let Some(step) = item.id().strip_prefix("hub/Kustomization/") {
            notices.extend(orphaned_step(step, item, &items, remaining, cluster));
        } else if item.id().starts_with("cluster/Kustomization/") && still_syncs {
            notices.push(detached(item, cluster));
        } else if cluster.config.aks.is_some() {
            notices.extend(left_azure(item, &Node::Null, cluster));
        }
    }
    notices
}

fn list(names: impl IntoIterator<Item = String>) -> String {
    let unique: IndexSet<String> = names.into_iter().collect();
    shortened(&Vec::from_iter(unique), MOST_NAMES).join(", ")
}

/// What a step applied: the objects of its folder, or else what it pointed at.
fn applied_by(
    step: &str,
    kustomization: &Item<'_>,
    items: &[&Item<'_>],
    remaining: &[Identity],
) -> Vec<String> {
    let object = kustomization.object();
    let (source, path) = (&object["spec"]["sourceRef"], object["spec"]["path"].text());
    if source["name"].text() == kustomization.identity.name {
        return vec!["Flux".to_owned()];
    }
    let own: Vec<&&Item<'_>> =
        items.iter().filter(|item| Part::step_of(item.id()) == Some(step)).collect();
    if own.is_empty() && !path.contains("/bootstrap/") {
        return vec![format!("all from {path}")];
    }
    let stays = |identity: &&Identity| !identity.name.is_empty() && !remaining.contains(identity);
    own.iter().map(|item| &item.identity).filter(stays).map(ToString::to_string).collect()
}

fn orphaned_step(
    step: &str,
    kustomization: &Item<'_>,
    items: &[&Item<'_>],
    remaining: &[Identity],
    cluster: &Cluster,
) -> Option<Finding> {
    let objects = applied_by(step, kustomization, items, remaining);
    let cause = format!(
        "the step `{step}` of {} is gone, and what it applied stays: {}",
        cluster.name,
        list(objects.clone())
    );
    (!objects.is_empty())
        .then(|| Finding::warning("", cause, "delete by hand what you no longer want"))
}

fn detached(item: &Item<'_>, cluster: &Cluster) -> Finding {
    let object = item.object();
    let spec = &object["spec"];
    let subject = format!("{} is gone from {}", item.identity, cluster.name);
    if deletes_workloads(&object) {
        let cause =
            format!("{subject}, so its workloads from {} will be deleted", spec["path"].text());
        return Finding::warning(
            "",
            cause,
            "to keep them, commit `prune: false` on a `flux.kustomizations` entry of this name first",
        );
    }
    Finding::warning(
        "",
        format!("{subject}, and its objects stay"),
        "delete by hand what you no longer want",
    )
}

/// Azure deletes a Kustomization that leaves its configuration, or whose configuration is renamed.
pub fn left_azure(old: &Item<'_>, new: &Node, cluster: &Cluster) -> Option<Finding> {
    let old = old
        .identity
        .is("kubernetesconfiguration.azure.com", "FluxConfiguration")
        .then(|| old.object())?;
    let entries = old["spec"]["kustomizations"].entries().iter();
    let gone = entries.filter(|(name, entry)| {
        entry["prune"].text() == "true" && new["spec"]["kustomizations"][name].is_null()
    });
    let names = list(gone.map(|(name, _)| name.to_string()));
    let cause = format!("the workloads of {names} will be deleted from {}", cluster.name);
    (!names.is_empty()).then(|| {
        Finding::warning("aks.kustomizations", cause, "to keep them, commit `prune: false` first")
    })
}

fn retirement(cluster: &Cluster, items: &[&Item<'_>]) -> Finding {
    let mut stays = Vec::new();
    let mut revoke = Vec::new();
    for item in items {
        if let Some(step) = item.id().strip_prefix("hub/Kustomization/") {
            stays.extend(applied_by(step, item, items, &[]));
            let kubeconfig = item.object()["spec"]["kubeConfig"]["secretRef"]["name"]
                .as_str()
                .map(str::to_owned);
            revoke.extend(
                kubeconfig
                    .map(|name| format!("the kubeconfig in {}/{name}", item.identity.namespace)),
            );
        } else if item.id() == KEY_ID {
            stays.push(item.identity.to_string());
            revoke.push("whatever is sealed to its age key".to_owned());
        } else if Part::Cluster.includes(item.id()) {
            stays.push(item.identity.to_string());
        } else if item.is_secret() {
            let object = item.object();
            let built =
                annotation::get(&object, annotation::INPUTS).map(|_| item.identity.name.as_str());
            revoke.extend(
                annotation::get(&object, annotation::SOURCE)
                    .or(built)
                    .map(|name| format!("the credentials in {name}")),
            );
        }
    }
    let cause = format!(
        "all that was generated for {} is removed from Git, and all keeps running: {}",
        cluster.name,
        list(stays)
    );
    let remedy = match revoke.is_empty() {
        true => "it held no credentials of ours".to_owned(),
        false => format!("revoke or rotate {}", list(revoke)),
    };
    Finding::warning("cluster.state", cause, remedy)
}
