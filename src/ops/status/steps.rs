//! The first step of a cluster that is not ready on the hub.

use super::hub::Hub;
use super::report::{Fault, Waiting};
use crate::api::flux::KustomizationSpec;
use crate::api::health;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, KustomizationView};
use crate::plan::{Cluster, Payload, PlannedCluster, Step};
use crate::secrets;
use crate::yaml::Node;

/// Words of a controller's message, and what to do about it. The first that fits is used.
const REMEDIES: [(&[&str], &str); 7] = [
    (&["dependency"], "wait for that Kustomization, or look at its own message"),
    (&["decrypt", "sops"], "give the hub the private key of one of `hub.recipients`"),
    (&["KubeConfig", "kubeconfig"], "check the cluster's kubeconfig on the hub"),
    (
        &["dial tcp", "i/o timeout", "x509", "Unauthorized"],
        "check that the hub can reach the cluster with its kubeconfig",
    ),
    (&["forbidden"], "give the account that Flux uses cluster-admin there"),
    (&["path not found"], "push the rendered package, and check `fleet.path`"),
    (&["post build", "envsubst", "substitut"], "check the keys of the Secret that the step copies"),
];

pub fn first_unready(PlannedCluster { plan, .. }: &PlannedCluster, hub: &Hub) -> Option<Waiting> {
    if plan.cluster.is_suspended() {
        return Some(Waiting {
            step: None,
            fault: Fault::new("it is suspended", "set `state: present` to resume it"),
        });
    }
    plan.steps.iter().find_map(|step| {
        Some(Waiting { step: Some(step.name.clone()), fault: fault(step, &plan.cluster, hub)? })
    })
}

fn fault(step: &Step, cluster: &Cluster, hub: &Hub) -> Option<Fault> {
    let namespace = &cluster.hub.namespace;
    let name = cluster.layout.step_kustomization(&step.name);
    let Some(kustomization) = hub.get(KustomizationSpec::KIND, namespace, &name) else {
        let remedy = if cluster.layout.delivery.has_listing {
            "render, commit and push, and wait for the hub to sync"
        } else {
            "apply the steps to the hub"
        };
        return Some(Fault::new(
            format!("the hub has no Kustomization {namespace}/{name}"),
            remedy,
        ));
    };
    let view = KustomizationView::of(kustomization);
    if view.is_suspended {
        return Some(Fault::new(
            "it is suspended",
            format!("run `flux -n {namespace} resume kustomization {name}`"),
        ));
    }

    let release = release_of(step, cluster, hub);
    let Some(own) = health::problem(kustomization) else {
        return pending_uninstall(step, release?);
    };
    if let Some(message) = hub.source_of(&view).and_then(health::describe) {
        return Some(Fault::new(message, "check that source's URL, version and credentials"));
    }
    let message = release.and_then(health::describe).unwrap_or(own);
    let known = REMEDIES.iter().find(|(words, _)| words.iter().any(|word| message.contains(word)));
    let remedy = known.map_or(usual_remedy(step, cluster), |(_, remedy)| (*remedy).to_owned());
    // A failed substitution may quote what it was filling in.
    let copied = step
        .secrets()
        .iter()
        .filter_map(|secret| hub.get("Secret", namespace, secret.copied_from()?));
    Some(Fault::new(secrets::redact(&message, copied), remedy))
}

fn release_of<'h>(step: &Step, cluster: &Cluster, hub: &'h Hub) -> Option<&'h Node> {
    let Payload::Chart(chart) = &step.payload else { return None };
    let name = chart.hub_name(&cluster.layout);
    hub.get(HelmReleaseSpec::KIND, &cluster.hub.namespace, &name)
}

/// A step that uninstalls a chart is ready before helm-controller has done so.
fn pending_uninstall(step: &Step, release: &Node) -> Option<Fault> {
    let uninstalls = matches!(&step.payload, Payload::Chart(chart) if chart.uninstall);
    if !uninstalls || HelmReleaseView::of(release).installed.is_none() {
        return None;
    }
    let mut message = "the release is still installed".to_owned();
    if let Some(problem) = health::describe(release) {
        message += &format!(" ({problem})");
    }
    Some(Fault::new(message, "wait for the hub's helm-controller, and keep the entry until then"))
}

pub fn usual_remedy(step: &Step, cluster: &Cluster) -> String {
    if let Some(chart) =
        step.chart().filter(|chart| chart.is_installed_once && cluster.layout.delivery.has_hub)
    {
        let name = chart.hub_name(&cluster.layout);
        return format!(
            "check the chart and its pods; the hub takes a change only after `kubectl -n {} delete --ignore-not-found helmrelease/{name} helmrepository/{name} configmap/{name}-values`, which uninstalls nothing",
            cluster.hub.namespace
        );
    }
    let remedy = match step.payload {
        _ if step.name == cluster.layout.sync_step() => {
            "run `flux get all` on the cluster, and check the repository's URL, credentials and path"
        }
        _ if step.applies_flux() => {
            "look at Flux's pods on the cluster, which need nodes, a CNI and their images"
        }
        Payload::Chart(_) => {
            "check the chart's repository, version and values, and its pods on the cluster"
        }
        _ => "see docs/troubleshooting.md",
    };
    remedy.to_owned()
}
