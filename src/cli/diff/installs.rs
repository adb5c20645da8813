//! Changes to Flux and to charts.

use indexmap::IndexMap;

use super::change::{Changes, Risk};
use super::fields;
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::meta::Object;
use crate::plan::values::ValuesSource;
use crate::plan::{Chart, Payload, Plan};
use crate::yaml::Node;

const FLUX: &str = "Flux";

/// By name, each program and chart with its version and its other settings.
fn installs(plan: &Plan) -> IndexMap<String, (String, Node)> {
    let mut all = IndexMap::new();
    for step in &plan.steps {
        match &step.payload {
            Payload::Artifact(artifact) => {
                let name = if artifact.folder.is_empty() { FLUX } else { artifact.folder };
                let settings = [
                    ("artifact", Node::from(&artifact.url)),
                    ("components or patches", Node::of(&step.patches)),
                    ("images", Node::of(&step.images)),
                ];
                all.insert(
                    name.to_owned(),
                    (artifact.reference.to_string(), Node::pairs(settings)),
                );
            }
            Payload::Chart(chart) if !chart.uninstall => {
                let settings = [
                    ("repo", Node::from(&chart.repository)),
                    ("chart", Node::from(&chart.name)),
                    ("values", chart.values.clone().unwrap_or_default()),
                    (
                        "valuesFrom",
                        Node::List(chart.values_from.iter().map(ValuesSource::summary).collect()),
                    ),
                ];
                all.insert(release_name(chart), (chart.version.clone(), Node::pairs(settings)));
            }
            _ => {}
        }
        for instance in
            step.objects().iter().filter_map(|object| object.downcast::<Object<FluxInstanceSpec>>())
        {
            all.insert(
                FLUX.to_owned(),
                (format!("v{}", instance.spec.distribution.version), Node::Null),
            );
        }
    }
    all
}

fn release_name(chart: &Chart) -> String {
    format!("the release {}/{}", chart.namespace, chart.release)
}

pub fn between(old: &Plan, new: &Plan) -> Changes {
    let uninstalled: Vec<String> = new
        .steps
        .iter()
        .filter_map(|step| match &step.payload {
            Payload::Chart(chart) if chart.uninstall => Some(release_name(chart)),
            _ => None,
        })
        .collect();
    let (old, new, mut changes) = (installs(old), installs(new), Changes::new());
    for (name, (version, settings)) in &new {
        let Some((old_version, old_settings)) = old.get(name) else {
            changes.push((Risk::Notable, format!("installs {name} {version}")));
            continue;
        };
        changes.extend(
            (old_version != version)
                .then(|| (Risk::Notable, format!("{name} {old_version} to {version}"))),
        );
        changes.extend(
            fields::changed(old_settings, settings)
                .map(|fields| (Risk::Routine, format!("changes {fields} of {name}"))),
        );
    }
    for name in old.keys().filter(|name| !new.contains_key(*name)) {
        if uninstalled.contains(name) {
            changes.push((Risk::Deletes, format!("uninstalls {name}")));
        } else {
            changes.push((Risk::Notable, format!("stops upgrading {name}, which stays installed")));
        }
    }
    changes
}
