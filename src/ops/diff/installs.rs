//! Changes to Flux and to charts.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::change::{Change, Changes};
use super::fields;
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::meta::Object;
use crate::plan::values::ValuesSource;
use crate::plan::{Chart, Payload, Plan, Step};
use crate::yaml::Node;

const FLUX: &str = "Flux";
/// The fields of an install's objects that follow from its version, and those from its settings.
const VERSION_FIELDS: [&str; 3] =
    ["spec.ref", "spec.chart.spec.version", "spec.distribution.version"];
const SETTINGS_FIELDS: [&str; 6] = [
    "spec.url",
    "spec.chart.spec.chart",
    "spec.values",
    "spec.valuesFrom",
    "spec.patches",
    "spec.images",
];

/// By the name of an object, the fields whose changes have a line here.
pub type Explained = HashMap<String, Vec<&'static str>>;

struct Install {
    version: String,
    /// `None` for a FluxInstance, which is compared like any other object.
    settings: Option<Node>,
    /// The names of the objects that install it.
    objects: Vec<String>,
    /// Whether a change reaches no running cluster.
    is_only_created: bool,
}

/// Each program and chart, by name.
fn installs(plan: &Plan) -> IndexMap<String, Install> {
    let layout = &plan.cluster.layout;
    let is_flux_only_created = plan.flux.as_ref().is_some_and(|flux| !flux.is_managed);
    let mut all = IndexMap::new();
    for step in &plan.steps {
        match &step.payload {
            Payload::Artifact(artifact) => {
                let name = if artifact.folder.is_empty() { FLUX } else { artifact.folder };
                let settings = Node::pairs([
                    ("artifact", Node::from(&artifact.url)),
                    ("components or patches", Node::of(&step.patches)),
                    ("images", Node::of(&step.images)),
                ]);
                let objects = vec![
                    layout.step_kustomization(&step.name),
                    layout.self_managed_flux().to_owned(),
                ];
                all.insert(
                    name.to_owned(),
                    Install {
                        version: artifact.reference.to_string(),
                        settings: Some(settings),
                        objects,
                        is_only_created: is_flux_only_created,
                    },
                );
            }
            Payload::Chart(chart) if !chart.uninstall => {
                let settings = Node::pairs([
                    ("repo", Node::from(&chart.repository)),
                    ("chart", Node::from(&chart.name)),
                    ("values", chart.values.clone().unwrap_or_default()),
                    (
                        "valuesFrom",
                        Node::List(chart.values_from.iter().map(ValuesSource::summary).collect()),
                    ),
                ]);
                let objects = vec![chart.hub_name(layout)];
                all.insert(
                    release_name(chart),
                    Install {
                        version: chart.version.clone(),
                        settings: Some(settings),
                        objects,
                        is_only_created: chart.is_installed_once,
                    },
                );
            }
            _ => {}
        }
        for instance in
            step.objects().iter().filter_map(|object| object.downcast::<Object<FluxInstanceSpec>>())
        {
            let version = format!("v{}", instance.spec.distribution.version);
            let objects =
                vec![instance.metadata.name.clone(), layout.step_kustomization(&step.name)];
            all.insert(
                FLUX.to_owned(),
                Install { version, settings: None, objects, is_only_created: is_flux_only_created },
            );
        }
    }
    all
}

fn release_name(chart: &Chart) -> String {
    format!("the release {}/{}", chart.namespace, chart.release)
}

pub fn between(old: &Plan, new: &Plan) -> (Changes, Explained) {
    let before = installs(old);
    let after = installs(new);
    let mut changes = Changes::new();
    let mut explained = Explained::new();
    for (name, install) in &after {
        let Some(earlier) = before.get(name) else {
            changes.push(Change::notable(format!("installs {name} {}", install.version)));
            continue;
        };
        let fields = compare(name, earlier, install, &mut changes);
        for object in &install.objects {
            explained.entry(object.clone()).or_default().extend(&fields);
        }
    }

    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        let uninstalls = |step: &Step| matches!(&step.payload, Payload::Chart(chart) if release_name(chart) == *name);
        if new.steps.iter().any(uninstalls) {
            changes.push(Change::deletes(format!("uninstalls {name}")));
        } else {
            changes.push(Change::notable(format!("stops upgrading {name}, which stays installed")));
        }
        for object in &before[name].objects {
            explained.entry(object.clone()).or_default().extend(["metadata", "spec"]);
        }
    }
    (changes, explained)
}

/// Returns the fields of its objects that the added lines explain.
fn compare(name: &str, old: &Install, new: &Install, changes: &mut Changes) -> Vec<&'static str> {
    let mut explained = Vec::new();
    let scope = if new.is_only_created { ", for a first install only" } else { "" };
    if old.version != new.version {
        changes.push(Change::notable(format!("{name} {} to {}{scope}", old.version, new.version)));
        explained.extend(VERSION_FIELDS);
    }
    match (&old.settings, &new.settings) {
        (None, None) => {}
        (Some(old), Some(new)) => {
            if let Some(fields) = fields::changed(old, new, &[]) {
                changes.push(Change::routine(format!("changes {fields} of {name}{scope}")));
                explained.extend(SETTINGS_FIELDS);
            }
        }
        (_, new) => {
            let installer =
                if new.is_none() { "through Flux Operator" } else { "from its manifests" };
            changes.push(Change::notable(format!("installs {name} {installer} from now on")));
            explained.push("spec");
        }
    }
    explained
}
