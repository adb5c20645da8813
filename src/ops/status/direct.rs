//! The first step that is not ready, on a cluster that has no hub.

use std::time::SystemTime;

use anyhow::Result;

use crate::api::health;
use crate::krm::{Header, Identity, ObjectExt};
use crate::ops::live::fault::{Fault, Waiting};
use crate::ops::live::key::{self, Mismatch};
use crate::ops::live::record::{self, ApplyRecord};
use crate::ops::live::release::{Action, Release};
use crate::ops::live::{self, remedy, routine};
use crate::package::{FollowedObject, Package};
use crate::plan::{Chart, Cluster, Payload, Plan, PlannedCluster, Step};
use crate::tools::Kubectl;
use crate::yaml::Node;

const APPLY: &str = "run `bootstrap-cluster apply`";

/// What `apply` would have left of one step.
pub struct Expected {
    objects: Vec<Node>,
    digest: Option<String>,
}

pub fn expected(planned: &PlannedCluster, package: &Package<'_>) -> Vec<Expected> {
    let plan = &planned.plan;
    if plan.cluster.layout.delivery.has_hub {
        return Vec::new();
    }
    let of_step = |step: &Step| match &step.payload {
        Payload::Folder(folder) => objects_in(&folder.path, step, package),
        _ => live::objects_of(step, planned, package),
    };
    plan.steps
        .iter()
        .map(|step| Expected {
            objects: of_step(step),
            digest: record::digest(step, planned, package),
        })
        .collect()
}

pub fn check(
    plan: &Plan,
    expected: &[Expected],
    record: &ApplyRecord,
    kubectl: &Kubectl,
) -> Result<Option<Waiting>> {
    if let Some(other) = record.cluster().filter(|other| *other != plan.cluster.name) {
        return Ok(Some(other_cluster(other)));
    }
    // It comes first, since `apply` is no remedy for anything while it would refuse the key.
    if let Some(waiting) = foreign_key(plan, expected, kubectl)? {
        return Ok(Some(waiting));
    }
    if record.cluster().is_none() {
        return Ok(Some(
            Fault::new("nothing has been applied to this context's cluster", APPLY).of_cluster(),
        ));
    }
    for (step, Expected { objects, digest }) in plan.steps.iter().zip(expected) {
        let fault = match digest.as_ref().filter(|digest| !record.has_applied(step, digest)) {
            Some(_) => Some(Fault::new("it has not been applied as the package has it now", APPLY)),
            None => fault(step, objects, &plan.cluster, kubectl)?,
        };
        if let Some(fault) = fault {
            return Ok(Some(fault.of_step(&step.name)));
        }
    }
    Ok(None)
}

/// A key on the cluster that is not in the generated ring. The ring of a provided key is sealed.
fn foreign_key(plan: &Plan, expected: &[Expected], kubectl: &Kubectl) -> Result<Option<Waiting>> {
    for (step, Expected { objects, .. }) in plan.steps.iter().zip(expected) {
        let secret = objects.iter().find(|object| key::is_cluster_key(object, &plan.cluster));
        let Some(secret) = secret else { continue };
        let ring = key::ring(secret);
        if ring.is_empty() {
            continue;
        }
        let Some(live) = kubectl.get(&[secret])?.pop() else { continue };
        if let Some(Mismatch { cause, remedy }) = key::mismatch(&ring, &live) {
            let fault = Fault::new(cause, remedy);
            return Ok(Some(fault.of_step(&step.name)));
        }
    }
    Ok(None)
}

/// A key of the package that is not on the cluster.
fn missing_key(objects: &[Node], present: &[Node], cluster: &Cluster) -> Option<Fault> {
    let is_key = |object: &&Node| key::is_cluster_key(object, cluster);
    let mut wanted = key::ring(objects.iter().find(is_key)?);
    wanted.extend(cluster.provided_key.clone());
    let live = present.iter().find(is_key)?;
    let ring = key::ring(live);
    let missing = wanted.iter().find(|key| !ring.contains(key))?;
    let message = format!("{} on the cluster lacks the key {missing}", Identity::of(live));
    Some(Fault::new(message, APPLY))
}

fn release_fault(chart: &Chart, kubectl: &Kubectl) -> Result<Option<Fault>> {
    let Release { revisions, action } = Release::read(chart, kubectl)?;
    let release = &chart.release;
    Ok(match action {
        Action::Nothing | Action::HandedOver { .. } => None,
        Action::Leave { .. } if revisions.last().is_some_and(|last| last.is_deployed()) => None,
        Action::Leave { found } => {
            let remedy = format!("look at `helm -n {} history {release}`", chart.namespace);
            Some(Fault::new(found, remedy))
        }
        Action::Refuse { found, remedy } => Some(Fault::new(found, remedy)),
        Action::Install => {
            let message = format!("the release {release} is not deployed as the config has it");
            Some(Fault::new(message, APPLY))
        }
        Action::Uninstall => {
            Some(Fault::new(format!("the release {release} is still installed"), APPLY))
        }
    })
}

fn fault(
    step: &Step,
    objects: &[Node],
    cluster: &Cluster,
    kubectl: &Kubectl,
) -> Result<Option<Fault>> {
    let problems = match &step.payload {
        Payload::Chart(chart) if chart.is_only_crds => return Ok(None),
        Payload::Chart(chart) => return release_fault(chart, kubectl),
        _ if step.applies_flux() => {
            let deployments =
                kubectl.list(&["deployments", "--namespace", cluster.layout.flux_namespace()])?;
            if deployments.is_empty() {
                return Ok(Some(Fault::new("it is not installed", APPLY)));
            }
            deployments.iter().filter_map(health::describe).collect()
        }
        _ => {
            let all: Vec<&Node> = objects.iter().collect();
            // kubectl also fails on a kind whose CRD has not been applied.
            let present = match kubectl.get(&all) {
                Ok(present) => present,
                Err(error) => {
                    return Ok(Some(Fault::new(
                        error.to_string().lines().next().unwrap_or_default(),
                        format!("check your access, or {APPLY}"),
                    )));
                }
            };
            if let Some(object) = live::lost(objects, &present).first() {
                return Ok(Some(Fault::new(
                    format!("{} does not exist", Identity::of(object)),
                    APPLY,
                )));
            }
            if let Some(fault) = missing_key(objects, &present, cluster) {
                return Ok(Some(fault));
            }
            let awaited = live::awaited(step, objects);
            let mut found = kubectl.get(&Vec::from_iter(&awaited))?;
            for object in &mut found {
                routine::look_past(object, SystemTime::now());
            }
            live::problems(&awaited, &found)
        }
    };
    Ok(problems.first().map(|message| Fault::new(message, remedy::of_step(message, step, cluster))))
}

pub fn other_cluster(other: &str) -> Waiting {
    let remedy = "set its `context` in the config, or check it with --cluster and --context";
    Fault::new(format!("this context is the cluster {other}"), remedy).lasting().of_cluster()
}

/// Those of a folder's objects whose names are known without a build.
fn objects_in(folder: &str, step: &Step, package: &Package<'_>) -> Vec<Node> {
    let Ok(followed) = package.follow(folder) else { return Vec::new() };
    let mut objects =
        Vec::from_iter(followed.objects.iter().filter_map(|each| each.exact().ok()).cloned());
    objects.retain(|object| {
        !Header::of(object).is_local_config && !Identity::of(object).to_string().contains("${")
    });
    if !package.build(folder).kustomizations.is_empty() {
        // A generator adds a hash to the name.
        objects.retain(|object| !["ConfigMap", "Secret"].contains(&object.kind()));
    }
    let patches = Node::pairs([("patches", Node::of(&step.patches))]);
    let all = objects.into_iter().map(|object| FollowedObject::new(object, folder)).collect();
    package
        .change(all, &patches, folder)
        .unwrap_or_default()
        .into_iter()
        .map(|each| each.object)
        .collect()
}
