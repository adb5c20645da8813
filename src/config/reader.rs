//! Decodes the parts of a run's configs, and collects their errors.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::decode::{self, Decoded, Environment, Errors, field_names};
use super::placeholders::{Placeholders, Scope};
use super::schema;
use super::section_table::SectionTable;
use super::types::{ClusterList, Options, PatchSettings, Settings, Tree};
use crate::diagnostic::{Diagnostic, FieldPath, Locate};
use crate::krm::Host;
use crate::plan::budget::Budget;
use crate::plan::{Allowance, InputNames};
use crate::yaml::{Node, Position};

pub struct Reader<'a> {
    environment: Environment<'a>,
    /// Errors that make a config unusable.
    pub errors: Vec<Diagnostic>,
    /// The places of those errors.
    reported: HashSet<(Option<String>, Option<Position>, FieldPath)>,
    pub inputs: InputNames,
    last_id: usize,
    /// What the specs themselves allow, even if they name no cluster.
    pub allowances: Vec<Allowance>,
    pub budget: Arc<Budget>,
    /// Whether a cluster was left out, as only a clone will have its name or its values.
    pub has_placeholder: bool,
}

impl<'a> Reader<'a> {
    pub fn new<S: SectionTable>(host: Host, placeholders: Placeholders<'a>) -> Self {
        let environment = Environment {
            host,
            placeholders,
            is_partial: false,
            section_rule: S::rule,
            parent_of: parent_of::<S>,
        };
        Reader {
            environment,
            errors: Vec::new(),
            reported: HashSet::new(),
            inputs: InputNames::default(),
            last_id: 0,
            allowances: Vec::new(),
            budget: Arc::default(),
            has_placeholder: false,
        }
    }

    pub fn check_fields(&self, node: &Node, field: FieldPath, fields: &[&str]) -> Errors {
        decode::check_fields(node, field, fields, self.environment)
    }

    pub fn placeholders<'s>(&'s self, scope: Scope<'s>) -> Placeholders<'s> {
        Placeholders { scope, ..self.environment.placeholders }
    }

    /// A number that nothing else in the run has.
    pub fn new_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    /// What `{package}` stands for.
    pub fn package_name(&self) -> &str {
        self.environment.placeholders.package.unwrap_or_default()
    }

    /// Decodes `node`, which is at `field`.
    pub fn decode<T: DeserializeOwned>(
        &mut self,
        node: &Node,
        field: &FieldPath,
        scope: Scope<'_>,
    ) -> Decoded<T> {
        let placeholders = self.placeholders(scope);
        let mut decoded =
            decode::decode(node, field, Environment { placeholders, ..self.environment });
        self.inputs.extend(std::mem::take(&mut decoded.inputs));
        decoded
    }

    /// The errors in the values that `node` has. It may lack any, and belongs to no cluster.
    pub fn check_partial<T: DeserializeOwned>(&mut self, node: &Node) -> Vec<Diagnostic> {
        let environment = Environment { is_partial: true, ..self.environment };
        let decoded = decode::decode::<T>(node, &FieldPath::default(), environment);
        self.inputs.extend(decoded.inputs);
        decoded.result.err().map_or(Vec::new(), Errors::into_vec)
    }

    /// Returns the value, or records the errors.
    pub fn accept<T>(&mut self, result: Result<T, Errors>, location: &dyn Locate) -> Option<T> {
        result.map_err(|errors| self.record(errors, location)).ok()
    }

    pub fn record(&mut self, errors: Errors, location: &dyn Locate) {
        self.report(errors.into_vec(), location);
    }

    pub fn report(&mut self, errors: Vec<Diagnostic>, location: &dyn Locate) {
        for error in errors.into_iter().map(|error| location.locate(error)) {
            // One mistake in a shared field is reported for the first cluster only.
            if self.reported.insert((error.file.clone(), error.position, error.field.clone())) {
                self.errors.push(error);
            }
        }
    }
}

pub fn overridable_fields<S: SectionTable>() -> Vec<&'static str> {
    [field_names::<Settings>(), field_names::<PatchSettings>(), field_names::<S>()].concat()
}

pub fn spec_fields<S: SectionTable>() -> Vec<&'static str> {
    let selection = [field_names::<ClusterList<Tree>>(), field_names::<Options>()].concat();
    [selection, overridable_fields::<S>()].concat()
}

/// Recognises a field that is indented one level too little.
fn parent_of<S: SectionTable>(map: &FieldPath, key: &str) -> Option<String> {
    if map.is_empty() {
        return schema::parents_of::<S>(key).into_iter().next();
    }
    let is_cluster = *map == FieldPath::from("cluster");
    (is_cluster && overridable_fields::<S>().contains(&key)).then(|| "overrides".to_owned())
}
