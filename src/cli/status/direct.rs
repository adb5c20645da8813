//! The first step that is not ready, on a cluster that has no hub.

use anyhow::Result;

use super::report::{Fault, Waiting};
use super::steps::usual_remedy;
use crate::api::flux::NAMESPACE;
use crate::api::health;
use crate::cli::claim::{self, Claim};
use crate::cli::live;
use crate::cli::programs::Kubectl;
use crate::krm::Identity;
use crate::package::Package;
use crate::plan::{Cluster, Payload, Plan, Step};
use crate::yaml::Node;

const APPLY: &str = "run `bootstrap-cluster apply`";

/// A step's objects and its digest.
pub type Expected = (Vec<Node>, Option<String>);

pub fn expected(plan: &Plan, package: &Package<'_>) -> Vec<Expected> {
    let of_step = |step: &Step| match &step.payload {
        Payload::Folder(folder) => {
            let build = package.build(&folder.path);
            // A kustomization may rename its objects.
            let items = build.items.iter().filter(|item| {
                build.kustomizations.is_empty()
                    && !item.is_local_config
                    && !item.text.contains("${")
            });
            items.map(|item| item.object()).collect()
        }
        _ => live::objects_of(step, &plan.cluster, package),
    };
    plan.steps
        .iter()
        .map(|step| (of_step(step), claim::digest(step, &plan.cluster, package)))
        .collect()
}

pub fn check(
    plan: &Plan,
    expected: &[Expected],
    claim: &Claim,
    kubectl: &Kubectl,
) -> Result<Option<Waiting>> {
    let whole = |message: String, remedy: &str| {
        Ok(Some(Waiting { step: None, fault: Fault::new(message, remedy) }))
    };
    match claim.cluster() {
        None => {
            return whole("nothing has been applied to this context's cluster".to_owned(), APPLY);
        }
        Some(other) if other != plan.cluster.name => {
            return whole(
                format!("this context is the cluster {other}"),
                "check it with --cluster and its own context",
            );
        }
        Some(_) => {}
    }
    for (step, (objects, digest)) in plan.steps.iter().zip(expected) {
        let fault = match digest.as_ref().filter(|digest| !claim.has_applied(step, digest)) {
            Some(_) => Some(Fault::new("it has not been applied as the package has it now", APPLY)),
            None => fault(step, objects, &plan.cluster, kubectl)?,
        };
        if let Some(fault) = fault {
            return Ok(Some(Waiting { step: Some(step.name.clone()), fault }));
        }
    }
    Ok(None)
}

fn fault(
    step: &Step,
    objects: &[Node],
    cluster: &Cluster,
    kubectl: &Kubectl,
) -> Result<Option<Fault>> {
    let problems = match &step.payload {
        Payload::Chart(chart) if live::is_installed(chart, kubectl)? => Vec::new(),
        Payload::Chart(chart) => {
            return Ok(Some(Fault::new(
                format!("the release {} is not deployed as the config has it", chart.release),
                APPLY,
            )));
        }
        Payload::Artifact(_) => {
            let deployments = kubectl.list(&["deployments", "--namespace", NAMESPACE])?;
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
            if let Some(object) = live::missing(&all, &present).first() {
                return Ok(Some(Fault::new(
                    format!("{} does not exist", Identity::of(object)),
                    APPLY,
                )));
            }
            live::problems(&live::awaited(step, objects), kubectl)?
        }
    };
    Ok(problems.first().map(|message| Fault::new(message, usual_remedy(step, cluster))))
}
