//! A Helm chart as a step, for every section that installs one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::section::Context;
use crate::api::version::VersionRange;
use crate::config::checked::{DataKey, Name};
use crate::config::types::Values;
use crate::diagnostic::{Diagnostic, FieldPath, did_you_mean};
use crate::krm::path;
use crate::package::Package;
use crate::plan::{Chart, Payload, Planner, Readiness, Step};
use crate::yaml::{self, Node};

pub const VALUES_FROM: &str = "valuesFrom";

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ValuesFrom {
    /// The ConfigMap's name.
    pub name: Name,
    /// Its key. Default: its only key, or else `values.yaml`.
    pub key: Option<DataKey>,
}

/// `field` is the map that has `repo` and `version`.
pub fn step(
    name: &str,
    field: FieldPath,
    after: &[String],
    chart: Chart,
    planner: &mut Planner,
) -> Step {
    if VersionRange::parse(&chart.version).is_none() {
        planner.error(
            field.key("version"),
            "invalid chart version",
            "write it like `1.2.3` or `1.2.x`",
        );
    }
    if path::file_name(&chart.repository) == "index.yaml" || chart.repository.ends_with(".tgz") {
        planner.error(
            field.key("repo"),
            "this is a file, and not a Helm repository",
            "give the URL that `helm repo add` takes",
        );
    }
    let step = Step::new(name, field, after, Payload::Chart(Box::new(chart)));
    Step { readiness: Readiness::AllHealthy, timeout: "10m".into(), ..step }
}

/// `field` is the map that has `valuesFrom` and `values`. Returns `None` if there are no values.
pub fn values(
    values_from: &[ValuesFrom],
    values: &Option<Values>,
    field: &FieldPath,
    Context { cluster, package, .. }: Context<'_>,
    planner: &mut Planner,
) -> Option<Node> {
    let mut merged = Node::Map(Vec::new());
    for (field, from) in field.key(VALUES_FROM).entries(values_from) {
        let filled = read(from, package)
            .and_then(|mut values| cluster.variables.fill_tree(&mut values).map(|_| values));
        if let Some(values) =
            planner.accept(filled.map_err(|error| error.at(field))).filter(Node::is_map)
        {
            merged.merge(&values);
        }
    }
    if let Some(values) = values {
        merged.merge(&values.0);
    }
    if has_cluster_placeholder(&merged) {
        let warning = Diagnostic::warning(
            "`{cluster}` is not replaced in Helm values",
            "write `{vars.cluster}`",
        );
        planner.diagnostics.push(warning.at(field.key("values")));
    }
    (!merged.entries().is_empty()).then_some(merged)
}

fn has_cluster_placeholder(node: &Node) -> bool {
    let text = node.text();
    text.match_indices("{cluster}").any(|(at, _)| !text[..at].ends_with(['$', '{']))
        || node
            .items()
            .iter()
            .chain(node.entries().iter().map(|(_, value)| value))
            .any(has_cluster_placeholder)
}

fn read(from: &ValuesFrom, package: &Package<'_>) -> Result<Node, Diagnostic> {
    let item = package.find_input("ConfigMap", &from.name)?.1;
    let object = item.object();
    let keys: Vec<&str> = object["data"].entries().iter().map(|(key, _)| key.as_ref()).collect();
    let key = match (from.key.as_deref(), &keys[..]) {
        (Some(key), _) | (None, &[key]) => key,
        _ => "values.yaml",
    };
    let error =
        |cause: String, remedy: &str| Err(Diagnostic::error(cause, remedy).in_file(&item.path));
    if !keys.contains(&key) {
        return error(
            format!("the ConfigMap has no key `{key}`"),
            &did_you_mean(key, keys.iter().copied()),
        );
    }
    match object["data"][key].as_str().map(yaml::parse) {
        Some(Ok(values)) if values.is_map() || values.is_null() => Ok(values),
        Some(Err(cause)) => error(format!("invalid YAML in `{key}`: {cause}"), "fix the values"),
        _ => error(
            format!("`{key}` must be a string with a YAML map"),
            "put a values file under it, after `|`",
        ),
    }
}
