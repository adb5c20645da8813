//! Reads the `values` and `valuesFrom` of a chart.
//!
//! The entries of `valuesFrom` are merged in order, `values` over them, and each `targetPath` last.
//! helm-controller always merges a release's own values last, so those give way to a `targetPath`
//! here, and the ConfigMaps that come before a Secret are kept apart from them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::helm_passwords::{self, USE_VALUES_FROM};
use super::helm_secrets::{self, SecretReference, Store};
use super::section::Context;
use crate::config::checked::{
    ConfigMapName, DataKey, EnvironmentVariable, Line, Name, RepositoryPath, SecretSourceName,
    text_of,
};
use crate::config::types::Values;
use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};
use crate::krm::ObjectExt;
use crate::plan::budget::{Budget, Expense};
use crate::plan::values::{DEFAULT_KEY, TargetPath, ValuesSource};
use crate::plan::{Chart, Cluster, Contribution};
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
    /// In place of `name`: a file of values, in this package, or from the root of the repository if it starts with `/`.
    pub file: Option<RepositoryPath>,
    /// In place of `name`, for `apply`: an environment variable, by itself or as `{KEY: VARIABLE}`.
    pub env: Option<EnvValues>,
    /// Its key. Default: its only key, if it is in the package, or else `values.yaml`.
    pub key: Option<DataKey>,
    /// For a Secret whose key has one value and no file: where it goes, such as `auth.password`.
    pub target_path: Option<Line>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum EnvValues {
    Text(EnvironmentVariable),
    Map(IndexMap<DataKey, EnvironmentVariable>),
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

impl ValuesFields<'_> {
    /// Removes from `lower` what these fields are sure to replace.
    pub fn remove_replaced(&self, lower: &mut Node) {
        let paths = self
            .values_from
            .iter()
            .filter_map(|entry| TargetPath::parse(entry.target_path.as_deref()?));
        for path in paths {
            path.clear(lower);
        }
        if let Some(Values(values)) = self.values {
            remove_replaced(lower, values);
        }
    }
}

fn remove_replaced(lower: &mut Node, upper: &Node) {
    for (key, value) in upper.entries() {
        if value.is_map() && lower[key].is_map() {
            remove_replaced(lower.entry(key.clone()), value);
        } else {
            lower.remove(key);
        }
    }
}

pub struct ChartValues {
    pub sources: Vec<ValuesSource>,
    /// What is merged over `sources`.
    pub own: Option<Node>,
    /// The steps that deliver its Secrets.
    pub after: Vec<String>,
}

/// They are merged over those that `chart` has already.
pub fn plan(
    chart: &Chart,
    fields: &ValuesFields<'_>,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> ChartValues {
    let mut secrets =
        helm_secrets::Delivery::new(fields.step, chart.is_installed_once, context.cluster);
    let mut sources = Vec::new();
    let mut placed: Vec<(TargetPath, SecretReference)> = Vec::new();
    let mut clear = chart.values.clone().unwrap_or(Node::Map(Vec::new()));
    for (field, entry) in fields.field.key(VALUES_FROM).entries(fields.values_from) {
        match contribution.accept(read(entry, &field, context)) {
            Some(Entry::Clear { values, file }) => {
                helm_passwords::check_file(&values, &field, &file, context.cluster, contribution);
                clear.merge(&values);
                if entry.file.is_some() {
                    contribution.input_files.insert(file);
                }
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
    Clear { values: Node, file: String },
    File(SecretReference),
    Value(TargetPath, SecretReference),
}

fn read(entry: &ValuesFrom, field: &FieldPath, context: Context<'_>) -> Result<Entry, Diagnostic> {
    context.cluster.variables.budget().check()?;
    let invalid = |cause: &str, remedy: &str| Diagnostic::new(Code::INVALID_FIELD, cause, remedy);
    let key = entry.key.as_deref();
    let ValuesFrom { name, file, seal, copy, env, .. } = entry;
    let kinds = [name.is_some(), file.is_some(), seal.is_some(), copy.is_some(), env.is_some()];
    if kinds.into_iter().filter(|is_given| *is_given).count() != 1 {
        let remedy = "write `{file: PATH}`, `{name: NAME}` for a ConfigMap in the package, `{seal: NAME}` for a Secret there, `{copy: NAME}` for one on the hub, or `{env: VARIABLE}` for `apply`";
        return Err(invalid(
            "an entry has one of `file`, `name`, `seal`, `copy` and `env`",
            remedy,
        )
        .at(field));
    }
    if (name.is_some() || file.is_some()) && entry.target_path.is_some() {
        let error = invalid("only a Secret has a `targetPath`", "put the value in `values`");
        return Err(error.at(field.key("targetPath")));
    }
    let (store, name) = match (name, file, seal, env) {
        (Some(name), ..) => {
            return read_config_map(name, key, context).map_err(|error| error.at(field));
        }
        (_, Some(_), ..) if key.is_some() => {
            return Err(invalid("a file has no keys", "remove it").at(field.key("key")));
        }
        (_, Some(file), ..) => {
            return read_file(file, context).map_err(|error| error.at(field.key("file")));
        }
        (_, _, Some(name), _) => (Store::Package, name.to_string()),
        (.., Some(env)) => {
            (Store::Environment, variable_of(env, key).map_err(|error| error.at(field.key("env")))?)
        }
        _ => (Store::Hub, text_of(copy).unwrap_or_default()),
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
    let Some(text) = object["data"][key].as_str() else {
        let cause = format!("`{key}` must be a string with a YAML map");
        return error(Code::INVALID_INPUT, cause, "put a values file under it, after `|`");
    };
    clear_entry(text, &format!("`{key}`"), &item.path, cluster)
}

fn read_file(
    path: &str,
    Context { cluster, package, .. }: Context<'_>,
) -> Result<Entry, Diagnostic> {
    let file = cluster.layout.in_package(path);
    clear_entry(&package.read_file(&file)?, "this file", &file, cluster)
}

fn clear_entry(text: &str, what: &str, file: &str, cluster: &Cluster) -> Result<Entry, Diagnostic> {
    let mut values =
        parse(text, what, cluster.variables.budget()).map_err(|error| error.in_file(file))?;
    cluster.variables.reserve(&values, "")?;
    cluster.variables.fill_values(&mut values)?;
    Ok(Entry::Clear { values, file: file.to_owned() })
}

/// A file of values that is not secret. `what` names it for a message.
pub fn parse(text: &str, what: &str, budget: &Budget) -> Result<Node, Diagnostic> {
    let values = match yaml::parse(text) {
        Ok(Node::Null) => Node::Map(Vec::new()),
        Ok(values) if values.is_sealed() => {
            let remedy = "put the values in a Secret, and name that with `seal`";
            return Err(Diagnostic::new(
                Code::INVALID_INPUT,
                format!("{what} is encrypted"),
                remedy,
            ));
        }
        Ok(values @ Node::Map(_)) => values,
        Ok(_) => {
            let cause = format!("{what} must have a YAML map");
            return Err(Diagnostic::new(Code::INVALID_INPUT, cause, "write `key: value` pairs"));
        }
        Err(cause) => {
            budget.spend(Expense::ValuesFrom, cause.bytes_expanded)?;
            return Err(Diagnostic::new(
                Code::INVALID_YAML,
                format!("invalid YAML in {what}: {cause}"),
                "fix the values",
            ));
        }
    };
    budget.spend(Expense::ValuesFrom, values.measure().0)?;
    Ok(values)
}

fn variable_of(env: &EnvValues, key: Option<&str>) -> Result<String, Diagnostic> {
    let variables = match env {
        EnvValues::Text(variable) => return Ok(variable.to_string()),
        EnvValues::Map(variables) => variables,
    };
    match Vec::from_iter(variables.iter().filter(|(own, _)| key.is_none_or(|key| ***own == *key)))[..]
    {
        [(_, variable)] => Ok(variable.to_string()),
        _ => Err(Diagnostic::new(
            Code::INVALID_FIELD,
            "an entry reads one variable",
            "write `env: VARIABLE`",
        )),
    }
}
