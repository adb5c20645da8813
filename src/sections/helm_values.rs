//! Reads the `values` and `valuesFrom` of a chart.
//!
//! The entries of `valuesFrom` are merged in order, `values` over them, and each `targetPath` last.
//! helm-controller always merges a release's own values last, so those give way to a `targetPath`
//! here, and the ConfigMaps that come before a Secret are kept apart from them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::helm_passwords::{self, USE_VALUES_FROM};
use super::helm_secrets::{self, SecretReference, Store};
use super::section::Context;
use crate::config::checked::{ConfigMapName, DataKey, Line, Name, SecretSourceName};
use crate::config::types::Values;
use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};
use crate::plan::Contribution;
use crate::plan::budget::Expense;
use crate::plan::values::{DEFAULT_KEY, TargetPath, ValuesSource};
use crate::yaml::{self, Node};

pub const VALUES_FROM: &str = "valuesFrom";
/// The limit of a HelmRelease's own `targetPath`.
const MAX_PATH_LENGTH: usize = 250;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ValuesFrom {
    /// A ConfigMap in the package.
    pub name: Option<ConfigMapName>,
    /// In place of `name`: a Secret in the package, which is sealed.
    pub seal: Option<SecretSourceName>,
    /// In place of `name`: a Secret on the hub.
    pub copy: Option<Name>,
    /// Its key. Default: its only key, if it is in the package, or else `values.yaml`.
    pub key: Option<DataKey>,
    /// For a Secret whose key has one value and no file: where it goes, such as `auth.password`.
    pub target_path: Option<Line>,
}

/// The fields of one chart that give it values.
pub struct ValuesFields<'f> {
    /// The name of the chart's step.
    pub step: &'f str,
    /// The map that has the two fields.
    pub field: &'f FieldPath,
    pub values_from: &'f [ValuesFrom],
    pub values: Option<&'f Values>,
}

pub struct ChartValues {
    pub sources: Vec<ValuesSource>,
    /// What is merged over `sources`.
    pub own: Option<Node>,
    /// The steps that deliver its Secrets.
    pub after: Vec<String>,
}

pub fn plan(
    fields: &ValuesFields<'_>,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> ChartValues {
    let mut secrets = helm_secrets::Delivery::new(fields.step, context.cluster);
    let mut sources = Vec::new();
    let mut placed: Vec<(TargetPath, SecretReference)> = Vec::new();
    let mut clear = Node::Map(Vec::new());
    for (field, entry) in fields.field.key(VALUES_FROM).entries(fields.values_from) {
        match contribution.accept(read(entry, &field, context)) {
            Some(Entry::ConfigMap { values, file }) => {
                helm_passwords::check_file(&values, &field, &file, context.cluster, contribution);
                clear.merge(&values);
            }
            Some(Entry::File(reference)) => {
                if !clear.entries().is_empty() {
                    let earlier = std::mem::replace(&mut clear, Node::Map(Vec::new()));
                    sources.push(ValuesSource::Clear(earlier));
                }
                sources.push(secrets.add_file(reference));
            }
            Some(Entry::Value(path, reference)) => {
                placed.retain(|(earlier, _)| !earlier.overlaps(&path));
                placed.push((path, reference));
            }
            None => {}
        }
    }
    if let Some(Values(values)) = fields.values {
        let field = fields.field.key("values");
        helm_passwords::check(values, &field, USE_VALUES_FROM, context.cluster, contribution);
        clear.merge(values);
    }
    for (path, _) in &placed {
        path.clear(&mut clear);
    }
    sources.extend(secrets.add_values(placed));
    let own = (!clear.entries().is_empty()).then_some(clear);
    ChartValues { sources, own, after: secrets.finish(contribution) }
}

enum Entry {
    ConfigMap { values: Node, file: String },
    File(SecretReference),
    Value(TargetPath, SecretReference),
}

fn read(entry: &ValuesFrom, field: &FieldPath, context: Context<'_>) -> Result<Entry, Diagnostic> {
    context.cluster.variables.budget().check()?;
    let invalid = |cause: &str, remedy: &str| Diagnostic::new(Code::INVALID_FIELD, cause, remedy);
    let key = entry.key.as_deref();
    let (store, name) = match (&entry.name, &entry.seal, &entry.copy) {
        (Some(_), None, None) if entry.target_path.is_some() => {
            let error = invalid("only a Secret has a `targetPath`", "put the value in `values`");
            return Err(error.at(field.key("targetPath")));
        }
        (Some(name), None, None) => {
            return read_config_map(name, key, context).map_err(|error| error.at(field));
        }
        (None, Some(name), None) => (Store::Package, name.to_string()),
        (None, None, Some(name)) => (Store::Hub, name.to_string()),
        _ => {
            let remedy = "write `{name: NAME}` for a ConfigMap in the package, `{seal: NAME}` for a Secret there, or `{copy: NAME}` for one on the hub";
            return Err(invalid("an entry has one of `name`, `seal` and `copy`", remedy).at(field));
        }
    };
    let reference = SecretReference::new(store, name, key, field, context)?;
    let Some(text) = &entry.target_path else {
        reference.check_file()?;
        return Ok(Entry::File(reference));
    };
    let parsed = if text.len() <= MAX_PATH_LENGTH { TargetPath::parse(text) } else { None };
    let Some(path) = parsed else {
        let remedy = "write it like `auth.password`, with `\\.` for a dot inside a key; for a value inside a list, put the whole list in a file of values in the Secret";
        return Err(invalid("must be a path of keys", remedy).at(field.key("targetPath")));
    };
    reference.check_value(context.cluster)?;
    Ok(Entry::Value(path, reference))
}

fn read_config_map(
    name: &str,
    key: Option<&str>,
    Context { cluster, package, .. }: Context<'_>,
) -> Result<Entry, Diagnostic> {
    let item = package.find_input("ConfigMap", name)?.1;
    let object = item.object();
    let keys: Vec<&str> = object["data"].entries().iter().map(|(key, _)| key.as_ref()).collect();
    let key = match (key, &keys[..]) {
        (Some(key), _) | (None, &[key]) => key,
        _ => DEFAULT_KEY,
    };
    let error = |code: Code, cause: String, remedy: &str| {
        Err(Diagnostic::new(code, cause, remedy).in_file(&item.path))
    };
    if !keys.contains(&key) {
        let remedy = did_you_mean(key, keys.iter().copied());
        return error(Code::MISSING_INPUT, format!("the ConfigMap has no key `{key}`"), &remedy);
    }
    let budget = cluster.variables.budget();
    let mut values = match object["data"][key].as_str().map(yaml::parse) {
        Some(Ok(Node::Null)) => Node::Map(Vec::new()),
        Some(Ok(values @ Node::Map(_))) => values,
        Some(Err(cause)) => {
            budget.spend(Expense::ValuesFrom, cause.bytes_expanded)?;
            let cause = format!("invalid YAML in `{key}`: {cause}");
            return error(Code::INVALID_YAML, cause, "fix the values");
        }
        _ => {
            let cause = format!("`{key}` must be a string with a YAML map");
            return error(Code::INVALID_INPUT, cause, "put a values file under it, after `|`");
        }
    };
    budget.spend(Expense::ValuesFrom, values.measure().0)?;
    cluster.variables.reserve(&values, "")?;
    cluster.variables.fill_values(&mut values)?;
    Ok(Entry::ConfigMap { values, file: item.path.clone() })
}
