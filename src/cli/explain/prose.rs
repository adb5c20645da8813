//! The steps in words.

use indexmap::IndexSet;

use super::{dependencies, own_kustomizations};
use crate::config::Cluster;
use crate::deliver::{self, Need};
use crate::krm::{Finding, Severity};
use crate::model::{Content, Manifest, Origin, Plan, Step, Target, flux};

pub fn describe(plans: &[(&Cluster, Plan)], findings: &[Finding]) -> String {
    let notes = findings.iter().filter(|finding| finding.severity == Severity::Info);
    let mut lines: Vec<String> = notes.map(ToString::to_string).collect();
    let mut needs: IndexSet<Need> = IndexSet::new();
    for (cluster, plan) in plans {
        lines.extend(describe_cluster(cluster, plan));
        lines.push(String::new());
        needs.extend(deliver::needs(cluster, plan));
    }
    if !needs.is_empty() {
        lines.push("The hub runs Flux, and must already have:".to_owned());
    }
    for need in needs {
        lines.push(format!("  - {}", need.what));
        lines.extend(need.command.map(|command| format!("      {command}")));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn describe_cluster(cluster: &Cluster, plan: &Plan) -> Vec<String> {
    if cluster.is_absent() {
        return vec![format!(
            "Cluster {} is absent: a render removes its files, and all keeps running.",
            cluster.name
        )];
    }
    let state = if cluster.is_suspended() { " (suspended)" } else { "" };
    let mut lines = vec![format!(
        "Cluster {}{state}. The hub runs these steps from its namespace {}:",
        cluster.name, cluster.namespace
    )];
    for (number, step) in (1..).zip(&plan.steps) {
        let place = if step.target == Target::Hub { "hub" } else { "cluster" };
        lines.push(format!(
            "  {number}. {}{}, on the {place}",
            step.name,
            after(step.after.iter().map(String::as_str))
        ));
        lines.extend(applied(step, cluster).into_iter().map(|what| format!("       {what}")));
    }
    for (position, own) in own_kustomizations(plan).enumerate() {
        lines.extend((position == 0).then(|| "Then the cluster syncs by itself:".to_owned()));
        let (name, spec) = (own["metadata"]["name"].text(), &own["spec"]);
        lines.push(format!(
            "  - {name}{}: {} from {}",
            after(dependencies(own)),
            spec["path"].text(),
            spec["sourceRef"]["name"].text()
        ));
    }
    lines
}

fn after<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let names: Vec<&str> = names.collect();
    if names.is_empty() { String::new() } else { format!(" (after {})", names.join(", ")) }
}

fn applied(step: &Step, cluster: &Cluster) -> Vec<String> {
    match &step.content {
        Content::Manifests(manifests) => manifests.iter().map(describe_manifest).collect(),
        Content::Artifact(artifact) => vec![format!("Flux {} from {}", artifact.tag, artifact.url)],
        Content::Folder { source: None, path, .. } => {
            vec![format!("the folder {}", flux::source_path(&cluster.in_repository(path)))]
        }
        Content::Folder { source: Some(source), path, .. } => {
            vec![format!("the folder {} of {}", flux::source_path(path), source["name"].text())]
        }
    }
}

fn describe_manifest(manifest: &Manifest) -> String {
    let origin = match manifest.body.secret().map(|secret| &secret.origin) {
        Some(Origin::Copy { from, .. }) => format!(", copied from the hub's {from}"),
        Some(Origin::Seal { from, .. }) => format!(", sealed, from {from}"),
        Some(Origin::Generate(_)) => ", a generated age key, sealed".to_owned(),
        Some(Origin::Build(recipe)) => {
            let inputs: Vec<&str> =
                recipe.inputs.iter().map(|input| input.secret.as_str()).collect();
            format!(", sealed, built from {}", inputs.join(" and "))
        }
        Some(Origin::Public) | None => String::new(),
    };
    format!("{}{origin}", manifest.body.identity())
}
