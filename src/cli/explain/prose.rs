//! The steps in words.

use std::collections::HashSet;

use super::self_sync;
use crate::api::flux::source_path;
use crate::diagnostic::{Diagnostic, abbreviate, fold, list_of};
use crate::plan::{
    Cluster, Folder, Origin, Payload, Plan, PlannedCluster, Prerequisite, Secret, Step,
};

pub fn describe(
    clusters: &[PlannedCluster],
    has_settings: bool,
    diagnostics: &[Diagnostic],
) -> String {
    let notes = diagnostics.iter().filter(|note| note.is_note());
    let mut lines: Vec<String> = notes.map(ToString::to_string).collect();
    if has_settings {
        lines.extend(clusters.iter().flat_map(|cluster| describe_settings(&cluster.plan.cluster)));
    }
    let descriptions = clusters
        .iter()
        .map(|each| ((), vec![&*each.plan.cluster.name], describe_cluster(each).join("\n")));
    for ((), names, text) in fold(descriptions) {
        if names.len() > 1 {
            let shown = abbreviate(&names, 8).join(", ");
            lines.push(format!("{} clusters have the same steps: {shown}", names.len()));
        }
        lines.push(text + "\n");
    }
    for (heading, is_on_hub) in [("The hub must already have:", true), ("Git must have:", false)] {
        let mut seen = HashSet::new();
        let all = clusters.iter().flat_map(|each| {
            each.pending.prerequisites.iter().map(move |entry| (&each.plan.cluster, entry))
        });
        let own = all.filter(|(_, entry)| entry.is_on_hub() == is_on_hub && seen.insert(*entry));
        let describe = |entry: &Prerequisite| {
            format!(
                "  - {entry}{}",
                entry.command().map(|command| format!("\n      {command}")).unwrap_or_default()
            )
        };
        let entries = fold(own.map(|(cluster, entry)| ((), vec![&*cluster.name], describe(entry))));
        if !entries.is_empty() {
            lines.push(heading.to_owned());
        }
        lines.extend(entries.into_iter().map(|(.., text)| text));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn describe_settings(Cluster { groups, variables, .. }: &Cluster) -> Vec<String> {
    let groups = if groups.is_empty() { "none".to_owned() } else { groups.join(", ") };
    let mut lines = vec![format!("Groups, in order: {groups}"), "Variables:".to_owned()];
    lines
        .extend(variables.0.iter().map(|(name, variable)| format!("  {name} = {}", variable.text)));
    lines.push(String::new());
    lines
}

fn describe_cluster(planned: &PlannedCluster) -> Vec<String> {
    let Plan { cluster, steps, .. } = &planned.plan;
    let name = &cluster.name;
    if cluster.is_absent() {
        return vec![format!(
            "Cluster {name} is absent: a render removes its steps, and everything keeps running."
        )];
    }
    let state = if cluster.is_suspended() { " (suspended)" } else { "" };
    let runner = if cluster.layout.delivery.has_hub {
        format!("The hub runs these steps from its namespace {}", cluster.hub.namespace)
    } else {
        "`bootstrap-cluster apply` runs these steps".to_owned()
    };
    let mut lines = vec![format!("Cluster {name}{state}. {runner}:")];
    for (number, step) in (1..).zip(steps) {
        let after = after(step.after.iter().map(String::as_str));
        lines.push(format!("  {number}. {}{after}, on the {}", step.name, step.target.label()));
        lines.extend(describe_payload(step, cluster).iter().map(|what| format!("       {what}")));
    }
    if !planned.plan.existing_secrets.is_empty() {
        lines.push(format!(
            "Something else has to create {} on the cluster.",
            list_of(&planned.plan.existing_secrets)
        ));
    }
    for (position, (name, sync)) in self_sync::kustomizations(planned).enumerate() {
        if position == 0 {
            lines.push("Then the cluster syncs by itself:".to_owned());
        }
        let after = after(sync.after.iter().map(String::as_str));
        let what = if name == cluster.layout.self_managed_flux() {
            "upgrades Flux itself".to_owned()
        } else {
            format!("{} from {}", source_path(&sync.path), sync.repository.source)
        };
        lines.push(format!("  - {name}{after}: {what}"));
    }
    lines
}

fn after<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let names: Vec<&str> = names.collect();
    if names.is_empty() { String::new() } else { format!(" (after {})", names.join(", ")) }
}

fn describe_payload(step: &Step, cluster: &Cluster) -> Vec<String> {
    vec![match &step.payload {
        Payload::Objects(objects)
            if objects.is_empty() && step.name == cluster.layout.sync_step() =>
        {
            "waits until the cluster has synced".to_owned()
        }
        Payload::Folder(Folder { path, .. }) if step.applies_flux() => format!(
            "Flux from {}, if it is missing",
            source_path(&cluster.layout.in_repository(path))
        ),
        Payload::Objects(objects) if objects.is_empty() => "deletes what it has applied".to_owned(),
        Payload::Chart(chart) if chart.uninstall => {
            format!("uninstalls the release {}", chart.release)
        }
        Payload::Objects(objects) => {
            return objects.iter().map(|object| object.identity().to_string()).collect();
        }
        Payload::Secrets(secrets) => {
            return secrets.iter().map(|secret| describe_secret(secret)).collect();
        }
        Payload::Chart(chart) => {
            let what = if chart.is_only_crds { "the CRDs of the chart" } else { "the chart" };
            let when = if chart.is_installed_once { ", once" } else { "" };
            format!("{what} {} {} from {}{when}", chart.name, chart.version, chart.repository)
        }
        Payload::Artifact(artifact) => format!(
            "{} {} from {}",
            if artifact.folder.is_empty() { "Flux" } else { artifact.folder },
            artifact.reference,
            artifact.url
        ),
        Payload::Folder(Folder { source: None, path, .. }) => {
            format!("the folder {}", source_path(&cluster.layout.in_repository(path)))
        }
        Payload::Folder(Folder { source: Some(source), path, .. }) => {
            format!("the folder {} of {}", source_path(path), source.name)
        }
    }]
}

fn describe_secret(secret: &Secret) -> String {
    let origin = match &secret.origin {
        Origin::Copy { from, .. } => format!(", copied from the hub's {from}"),
        Origin::Seal { from, .. } => format!(", sealed, from {from}"),
        Origin::Generate { .. } => ", a generated age key, sealed".to_owned(),
        Origin::Build(recipe) => {
            let inputs: Vec<&str> =
                recipe.inputs.iter().map(|input| input.secret.as_str()).collect();
            format!(", sealed, built from {}", inputs.join(" and "))
        }
        Origin::Env(variables) => {
            let names = Vec::from_iter(variables.iter().map(|(_, name)| format!("${name}")));
            format!(", from {}", names.join(" and "))
        }
        Origin::Public | Origin::Existing => String::new(),
    };
    format!("{}{origin}", secret.identity())
}
