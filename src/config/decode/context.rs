//! What the decoder knows and collects while it walks one tree.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;

use serde::de;

use crate::config::placeholders::Placeholders;
use crate::config::rules::Rule;
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::krm::Host;
use crate::plan::InputNames;

#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub host: Host,
    pub placeholders: Placeholders<'a>,
    /// Whether another layer may add the values that the tree lacks.
    pub is_partial: bool,
    pub section_rule: fn(&str) -> Option<Rule>,
    /// For an unknown key of the map at a path: the field of that map under which it belongs.
    pub parent_of: fn(&FieldPath, &str) -> Option<String>,
}

pub struct Context<'a> {
    pub environment: Environment<'a>,
    /// Pairs of struct and field. serde reveals that a field is required only by failing on it.
    pub required: Vec<(&'static str, &'static str)>,
    pub errors: RefCell<Errors>,
    pub inputs: RefCell<InputNames>,
    pub has_placeholders: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(environment: Environment<'a>) -> Self {
        Context {
            environment,
            required: Vec::new(),
            errors: RefCell::default(),
            inputs: RefCell::default(),
            has_placeholders: Cell::new(false),
        }
    }
}

/// Errors without their consequences: each field has at most one, and the fields below it none.
#[derive(Default)]
pub struct Errors {
    list: Vec<Diagnostic>,
    covered: HashSet<FieldPath>,
}

impl Errors {
    pub fn add(&mut self, error: Diagnostic) {
        if !self.covers(&error.field) {
            self.cover(error.field.clone());
            self.list.push(error);
        }
    }

    /// Suppresses errors about `field`, such as one that is missing because its name is misspelt.
    pub fn cover(&mut self, field: FieldPath) {
        self.covered.insert(field);
    }

    pub fn covers(&self, field: &FieldPath) -> bool {
        (0..=field.len()).any(|length| self.covered.contains(&field[..length]))
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}

/// Why decoding ended early.
#[derive(Debug)]
pub enum Stop {
    Missing {
        owner: Option<&'static str>,
        field: &'static str,
    },
    /// A type asked for something that the decoder does not offer. This is a bug.
    Unsupported,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Stop::Unsupported
    }

    fn missing_field(field: &'static str) -> Self {
        Stop::Missing { owner: None, field }
    }
}
