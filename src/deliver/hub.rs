//! The hub part: one Kustomization a step, and the sources that only steps use.

use super::{copy, step_folder};
use crate::config::Cluster;
use crate::model::flux::{self, Decryption, Health, Kustomization};
use crate::model::{Body, Content, Output, Plan, Secret, Step, Target, k8s};
use crate::yaml::{Node, map};

pub fn outputs(cluster: &Cluster, plan: &Plan) -> Vec<Output> {
    let mut outputs = Vec::with_capacity(4 * plan.steps.len() + plan.outputs.len());
    for step in &plan.steps {
        let mut add = |object: Node| {
            outputs.push(Output {
                id: format!("hub/{}/{}", object["kind"].text(), step.name),
                path: plan.layout.hub_file.clone(),
                target: Some(Target::Hub),
                field: step.field.clone(),
                body: Body::Object(object),
            });
        };
        let name = kustomization_name(&step.name, plan);
        let mut metadata = cluster.hub_metadata(&name);
        for (key, value) in &plan.layout.labels {
            metadata.entry("labels").set(*key, value);
        }
        if let Content::Artifact(artifact) = &step.content {
            let mut source = artifact.repository(metadata.clone());
            if cluster.is_suspended() {
                source.entry("spec").set("suspend", true);
            }
            add(source);
        }
        add(Kustomization { metadata, ..kustomization(step, &name, cluster, plan) }.into());
    }
    outputs
}

fn kustomization_name(step: &str, plan: &Plan) -> String {
    k8s::derived_name(format!("{}{step}", plan.layout.step_prefix))
}

/// A HelmRelease acts on the cluster by itself, and only its step can bring it the `suspend`.
/// That step stays awake, and does not wait for the suspended ones.
pub fn suspends_through_objects(step: &Step, cluster: &Cluster) -> bool {
    cluster.is_suspended() && holds_release(step)
}

fn holds_release(step: &Step) -> bool {
    let is_release = |body: &Body| matches!(body, Body::Object(object) if object["kind"].text() == "HelmRelease");
    step.manifests().iter().any(|manifest| is_release(&manifest.body))
}

pub fn uses_kubeconfig(step: &Step) -> bool {
    step.target == Target::Cluster || holds_release(step)
}

pub fn decrypts(step: &Step) -> bool {
    matches!(step.content, Content::Folder { is_sealed: true, .. })
        || step.secrets().any(Secret::is_sealed)
}

fn kustomization<'a>(
    step: &'a Step,
    name: &str,
    cluster: &'a Cluster,
    plan: &'a Plan,
) -> Kustomization<'a> {
    let hub = &cluster.config.hub;
    let (source, path) = match &step.content {
        Content::Manifests(_) => {
            (Node::from(&hub.source_ref), cluster.in_repository(&step_folder(cluster, &step.name)))
        }
        Content::Artifact(_) => (flux::source("OCIRepository", name), String::new()),
        Content::Folder { source: None, path, .. } => {
            (Node::from(&hub.source_ref), cluster.in_repository(path))
        }
        Content::Folder { source: Some(source), path, .. } => (source.clone(), path.clone()),
    };
    let stays_awake = suspends_through_objects(step, cluster);
    Kustomization {
        depends_on: if stays_awake { Vec::new() } else { dependencies(step, cluster, plan) },
        interval: step.interval.as_deref().unwrap_or(plan.layout.interval),
        retry_interval: Some("1m"),
        timeout: Some(step.timeout),
        suspend: cluster.is_suspended() && !stays_awake,
        prune: step.prune,
        force: step.force,
        source,
        path,
        kubeconfig: if step.target == Target::Cluster {
            cluster.kubeconfig_ref()
        } else {
            Node::Null
        },
        service_account: hub.service_account_name.as_deref(),
        health: if stays_awake { Health::Applied } else { step.health.clone() },
        decryption: match hub.key_secret() {
            _ if !decrypts(step) => Decryption::None,
            Some(secret) => Decryption::Secret(secret.to_owned()),
            None => Decryption::ControllerKey,
        },
        post_build: copy::source_of(step).map_or(Node::Null, copy::post_build),
        adjustments: step.adjustments.clone(),
        ..Kustomization::default()
    }
}

/// The name and namespace of each hub Kustomization that provisions the cluster.
pub fn provisioners<'a>(
    cluster: &'a Cluster,
    plan: &'a Plan,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let listed =
        cluster.spec.depends_on.iter().map(|entry| (&*entry.name, entry.namespace.as_deref()));
    plan.provisioned_by
        .iter()
        .map(|(name, namespace)| (name.as_str(), Some(namespace.as_str())))
        .chain(listed)
}

fn dependencies(step: &Step, cluster: &Cluster, plan: &Plan) -> Vec<Node> {
    let has_waited = |earlier: &Step| earlier.needs_cluster && step.after.contains(&earlier.name);
    let is_first = step.needs_cluster && !plan.steps.iter().any(has_waited);
    let outside = provisioners(cluster, plan).filter(|_| is_first);
    let outside = outside.map(|(name, namespace)| map! {"name" => name, "namespace" => namespace});
    outside
        .chain(step.after.iter().map(|earlier| flux::named(&kustomization_name(earlier, plan))))
        .collect()
}
