//! Turns every step into a Flux Kustomization on the hub and a folder of objects.

mod copy;
mod hub;
mod needs;
mod order;

use std::collections::HashMap;

pub use self::needs::{Need, needs, summary};
pub use self::order::order;
use crate::config::Cluster;
use crate::krm::{Finding, did_you_mean};
use crate::model::{
    Body, Content, Manifest, Origin, Output, Part, Plan, Step, SyncedFolder, Target,
};
use crate::yaml::{Node, map};

/// One cluster's items, some of them still to be sealed.
pub struct Delivery {
    pub outputs: Vec<Output>,
    /// Whether the plan has a generated key, in this part or another.
    pub generates_key: bool,
    pub synced_folders: Vec<SyncedFolder>,
    pub needs: Vec<Need>,
    pub findings: Vec<Finding>,
}

pub fn deliver(cluster: &Cluster, mut plan: Plan) -> Delivery {
    order(&mut plan);
    check_part(cluster, &mut plan);
    let needs = needs(cluster, &plan);
    let mut outputs = hub::outputs(cluster, &plan);
    for step in plan.steps {
        outputs.extend(step_outputs(step, cluster, &mut plan.findings));
    }
    outputs.append(&mut plan.outputs);
    check_one_owner(&outputs, &mut plan.findings);
    let generates_key = outputs.iter().any(|output| output.body.is_generated_key());
    outputs.retain(|output| cluster.part.includes(&output.id));
    Delivery {
        outputs,
        generates_key,
        synced_folders: plan.synced_folders,
        needs,
        findings: plan.findings,
    }
}

fn step_folder(cluster: &Cluster, step: &str) -> String {
    format!("bootstrap/{}/{step}", cluster.name)
}

fn step_outputs(step: Step, cluster: &Cluster, findings: &mut Vec<Finding>) -> Vec<Output> {
    let suspends_objects = hub::suspends_through_objects(&step, cluster);
    let Content::Manifests(manifests) = step.content else {
        return Vec::new();
    };
    let folder = step_folder(cluster, &step.name);
    if manifests.is_empty() {
        // Flux fails on a missing folder, and prunes all from an empty one.
        let empty = map! {"apiVersion" => "kustomize.config.k8s.io/v1beta1", "kind" => "Kustomization", "resources" => Node::List(Vec::new())};
        return vec![Output {
            id: format!("step/{}/empty", step.name),
            path: format!("{folder}/kustomization.yaml"),
            target: None,
            field: step.field,
            body: Body::Object(empty),
        }];
    }
    let output = |Manifest { file, body }: Manifest| {
        let identity = body.identity();
        let field = body.secret().map_or(&step.field, |secret| &secret.field).clone();
        let body = match body {
            Body::Secret(secret)
                if matches!(secret.origin, Origin::Copy { .. } | Origin::Public) =>
            {
                Body::Object(copy::template(&secret, findings))
            }
            Body::Object(mut object) if suspends_objects => {
                object.entry("spec").set("suspend", true);
                Body::Object(object)
            }
            body => body,
        };
        Output {
            id: format!(
                "step/{}/{}/{}/{}",
                step.name, identity.kind, identity.namespace, identity.name
            ),
            path: format!("{folder}/{file}"),
            target: Some(step.target),
            field,
            body,
        }
    };
    manifests.into_iter().map(output).collect()
}

fn check_part(cluster: &Cluster, plan: &mut Plan) {
    let Part::Step(wanted) = &cluster.part else {
        return;
    };
    let has_folder = |step: &&Step| matches!(step.content, Content::Manifests(_));
    let names: Vec<&str> =
        plan.steps.iter().filter(has_folder).map(|step| step.name.as_str()).collect();
    if !cluster.is_absent() && !names.contains(&wanted.as_str()) {
        let cause = "no step of this name has a folder of objects";
        plan.findings.push(Finding::error("part", cause, did_you_mean(wanted, names)));
    }
}

/// Two Kustomizations that apply one object overwrite each other on every pass.
fn check_one_owner(outputs: &[Output], findings: &mut Vec<Finding>) {
    let mut owners = HashMap::with_capacity(outputs.len());
    for output in outputs {
        let (Some(target), identity) = (output.target, output.body.identity()) else {
            continue;
        };
        let is_reported = findings.iter().any(|finding| finding.field == output.field);
        if let Some(first) = owners.insert((target, identity), output).filter(|_| !is_reported) {
            let place = if target == Target::Hub { "hub" } else { "cluster" };
            let cause = format!(
                "{} would reach the {place} twice, here and from `{}`",
                output.body.identity(),
                first.field
            );
            findings.push(Finding::error(&output.field, cause, "rename or remove one of them"));
        }
    }
}
