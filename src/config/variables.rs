//! Checks a cluster's variables, and expands the placeholders in their values.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::location::Location;
use super::placeholders::{Placeholders, Scope, reject_misspelt};
use super::reader::Reader;
use super::rules;
use super::variable_sources::{VariableSources, WrittenVariables};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout::Layout;
use crate::package::Package;
use crate::plan::budget::Expense;
use crate::plan::graph::{self, Vertex};
use crate::plan::{CLUSTER_VARIABLE, Variable, Variables, is_variable_name, next_reference};
use crate::yaml::Node;

/// Variables that refer to each other could otherwise double in length at every step.
const MAX_LENGTH: usize = 4096;

/// Returns `None` if one is invalid.
pub fn read(
    cluster: &str,
    sources: &VariableSources<'_>,
    layout: &Layout,
    package: &Package<'_>,
    location: &Location,
    reader: &mut Reader<'_>,
) -> Option<Variables> {
    let mut variables = Variables::new(cluster, Arc::clone(&reader.budget));
    let WrittenVariables { mut tree, files } =
        sources.collect(layout, package, location, reader)?;
    if tree.is_null() {
        return Some(variables);
    }
    tree.retain(|_, value| !value.is_null());
    let scope = Scope { cluster, variables: None };
    let field = FieldPath::from("vars");
    let typed = reader.decode::<IndexMap<String, String>>(&tree, &field, scope).result;
    let typed = reader.accept(typed, location)?;
    let fields: Vec<FieldPath> = typed.keys().map(|name| field.key(name.clone())).collect();
    let vertices = typed.iter().zip(&fields).map(|((name, text), field)| Vertex {
        name,
        after: references(text).filter(|other| typed.contains_key(*other)).collect(),
        field,
        is_user_ordered: true,
    });
    let mut errors = Vec::new();
    let mut failed = HashSet::new();
    let order = graph::order(&vertices.collect::<Vec<_>>(), "variable", &mut errors);
    if !errors.is_empty() {
        reader.report(errors, location);
        return None;
    }
    for position in order {
        let (name, text) = typed.get_index(position)?;
        match value(name, text, &variables, reader.placeholders(scope)) {
            Ok(filled) => {
                let growth = filled.len().saturating_sub(text.len());
                if let Err(refusal) = reader.budget.spend(Expense::Placeholders, growth) {
                    errors.push(refusal);
                    break;
                }
                let is_typed = match variables.named_by(text) {
                    Some(other) => other.is_typed,
                    None => {
                        let is_from_config_map = location.document.is_short_form
                            || files.get(name.as_str()).is_some_and(|place| place.is_config_map);
                        is_typed(&tree.entries()[position].1, is_from_config_map)
                    }
                };
                variables.0.insert(name.clone(), Variable { text: filled, is_typed });
            }
            Err(error) => {
                let is_consequence = references(text).any(|other| failed.contains(other));
                if !is_consequence {
                    let file = files.get(name.as_str()).map_or("", |place| place.file.as_str());
                    errors.push(error.at(&fields[position]).in_file(file));
                }
                failed.insert(name.as_str());
            }
        }
    }
    let is_valid = errors.is_empty();
    reader.report(errors, location);
    is_valid.then_some(variables)
}

/// A ConfigMap has only strings. As with `helm --set`, its booleans and integers get their types.
fn is_typed(value: &Node, is_from_config_map: bool) -> bool {
    let text = value.text();
    matches!(value, Node::Plain(_))
        || (is_from_config_map && (text.parse::<bool>().is_ok() || text.parse::<i64>().is_ok()))
}

fn references(text: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(next_reference(text), |(.., rest)| next_reference(rest))
        .map(|(_, name, _)| name)
}

fn value(
    name: &str,
    text: &str,
    known: &Variables,
    placeholders: Placeholders<'_>,
) -> Result<String, Diagnostic> {
    if !is_variable_name(name) {
        return Err(Diagnostic::new(
            Code::INVALID_FIELD,
            "invalid variable name",
            "use letters, digits and `_`, and start with no digit",
        ));
    }
    if name == CLUSTER_VARIABLE {
        return Err(Diagnostic::new(
            Code::INVALID_FIELD,
            "this variable is always the cluster's name",
            "choose another name",
        ));
    }
    let too_long = || {
        let cause = "a variable is longer than the limit of 4,096 bytes";
        Diagnostic::new(Code::TOO_LARGE, cause, "shorten it")
    };
    if known.inserted_length(text, placeholders.package.unwrap_or_default()) > MAX_LENGTH {
        return Err(too_long());
    }
    let text = known.fill(&placeholders.expand_names(text)?)?.into_owned();
    if text.len() > MAX_LENGTH {
        return Err(too_long());
    }
    if !text.is_empty() {
        rules::line(&text)?;
    }
    reject_misspelt(&text)?;
    Ok(text)
}
