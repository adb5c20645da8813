//! One node of the config: reading it as text or a number, and saying what is wrong with it.

use std::borrow::Cow;

use super::context::Context;
use crate::config::placeholders::{reject_misspelt, reject_unknown};
use crate::config::rules::{self, Rule};
use crate::diagnostic::{Code, Diagnostic, FieldPath, HIDDEN, did_you_mean, nearest};
use crate::plan::Variables;
use crate::yaml::Node;

const SECRET_SOURCE_REMEDY: &str = "a config never contains a secret: write `{copy: NAME}` for a \
    Secret on the hub, or `{seal: NAME}` for one in the package";

pub struct Value<'a> {
    pub node: &'a Node,
    pub field: FieldPath,
    pub context: &'a Context<'a>,
}

impl<'a> Value<'a> {
    pub fn with<'b>(&'b self, node: &'b Node, field: FieldPath) -> Value<'b> {
        Value { node, field, context: self.context }
    }

    pub fn reject(&self, cause: &str, remedy: &str) {
        self.context
            .errors
            .borrow_mut()
            .add(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(&self.field));
    }

    pub fn reject_shape(&self, expected: &str, remedy: &str) {
        match self.node {
            Node::Null if self.context.environment.is_partial => {
                self.context.errors.borrow_mut().cover(self.field.clone());
            }
            Node::Null => self.reject("a value is required", remedy),
            Node::List(_) => self.reject(&format!("must be {expected}, not a list"), remedy),
            Node::Map(_) => self.reject(&format!("must be {expected}, not a map"), remedy),
            _ => self.reject(&format!("must be {expected}"), remedy),
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        let Some(text) = self.node.as_str() else {
            let remedy = match self.node {
                Node::Null => "add one, and note that `#` starts a comment",
                _ => {
                    "write one value, in quotes if it contains `: ` or `#` or starts with `{` or `[`"
                }
            };
            self.reject_shape("a string", remedy);
            return None;
        };
        if is_private_key(text) {
            self.reject(
                "this is a private key, which a config must not contain",
                "remove it, and replace the key if it was committed; a recipient is the public \
                 key, from `age-keygen -y KEYFILE`",
            );
            return None;
        }
        Some(text)
    }

    /// Text that has to be exactly what the user typed.
    pub fn exact_text(&self) -> Option<&'a str> {
        let text = self.text()?;
        if self.context.environment.host.rewrites_scalars && may_be_rewritten(self.node) {
            self.reject(
                "kustomize has read this as a number or a date, and may have changed it (1.10 becomes 1.1)",
                "quote it",
            );
            return None;
        }
        Some(text)
    }

    /// The text with its placeholders expanded, if it then satisfies `rule`.
    pub fn checked_text(&self, rule: Rule) -> Option<String> {
        let typed = self.exact_text()?;
        let typed = if matches!(rule, Rule::Yaml | Rule::Pattern) { typed } else { typed.trim() };
        let placeholders = self.context.environment.placeholders;
        if placeholders.scope.variables.is_none() && Variables::are_in(typed) {
            return Some(typed.to_owned());
        }
        let expanded = match (rule, placeholders.scope.variables) {
            (Rule::Yaml, Some(variables)) => variables.fill_yaml(typed),
            (Rule::Yaml, None) => Ok(typed.into()),
            _ => placeholders.expand(typed),
        };
        let text = self.accept_expansion(expanded, |text| matches!(text, Cow::Owned(_)))?;
        let checked = match rule {
            Rule::Text(check) => reject_unknown(&text).and_then(|()| check(&text)),
            Rule::GitRef => reject_misspelt(&text).and_then(|()| rules::git_ref(&text)),
            Rule::SecretSourceName | Rule::ConfigMapName => {
                reject_unknown(&text).and_then(|()| rules::name(&text))
            }
            Rule::Recipient => reject_unknown(&text).and_then(|()| rules::recipient(&text)),
            Rule::FreeText | Rule::Number { .. } => rules::line(&text),
            Rule::Yaml | Rule::Pattern => Ok(text.into_owned()),
        };
        let text = checked.map_err(|problem| self.reject(problem.cause, problem.remedy)).ok()?;
        let mut inputs = self.context.inputs.borrow_mut();
        match rule {
            Rule::SecretSourceName => {
                inputs.secret_sources.insert(text.clone());
            }
            Rule::ConfigMapName => {
                inputs.config_maps.insert(text.clone());
            }
            _ => {}
        }
        Some(text)
    }

    /// Helm values, with their placeholders filled in.
    pub fn filled_tree(&self) -> Node {
        let mut tree = self.node.clone();
        if let Some(variables) = self.context.environment.placeholders.scope.variables {
            self.accept_expansion(variables.fill_values(&mut tree), |has_variable| *has_variable);
        }
        tree
    }

    /// Notes whether the result, or the error, depends on the cluster.
    fn accept_expansion<T>(
        &self,
        result: Result<T, Diagnostic>,
        is_expanded: fn(&T) -> bool,
    ) -> Option<T> {
        if result.as_ref().map_or(true, is_expanded) {
            self.context.has_placeholders.set(true);
        }
        result.map_err(|error| self.context.errors.borrow_mut().add(error.at(&self.field))).ok()
    }

    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        let number = self.node.text().trim().parse().ok();
        if number.is_none() {
            self.reject_shape("a whole number in range", "write it like `2`");
        }
        number
    }

    /// Checks that the node is a map with only these `fields`.
    pub fn check_fields(&self, fields: &[&str]) {
        if fields.contains(&"seal") && !self.node.is_map() {
            self.reject_shape("a secret source", SECRET_SOURCE_REMEDY);
        } else if !self.node.is_map() {
            let remedy = format!("leave it out, or write `{{}}` with any of {}", fields.join(", "));
            self.reject_shape("a map", &remedy);
        }
        let unknown = self.node.entries().iter().filter(|(key, _)| !fields.contains(&key.as_ref()));
        for (key, value) in unknown {
            self.reject_unknown_field(key, value, fields);
        }
    }

    fn reject_unknown_field(&self, key: &str, value: &Node, fields: &[&str]) {
        let similar = nearest(key, fields.iter().copied());
        let nested =
            || Some(format!("{}.{key}", (self.context.environment.parent_of)(&self.field, key)?));
        let meant = similar.map(str::to_owned).or_else(nested);
        let remedy = match &meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if fields.contains(&"seal") => SECRET_SOURCE_REMEDY.to_owned(),
            None => did_you_mean(key, fields.iter().copied()),
        };
        // `{hunter2}` is a map too, so only what looks like a field's name is repeated.
        let is_wordlike =
            key.len() <= 32 && key.bytes().all(|b| b.is_ascii_alphabetic() || b"_-.".contains(&b));
        let shown = if meant.is_some() || (is_wordlike && !value.is_null()) { key } else { HIDDEN };
        let mut errors = self.context.errors.borrow_mut();
        errors.add(
            Diagnostic::new(Code::UNKNOWN_FIELD, "unknown field", remedy)
                .at(self.field.key(shown.to_owned())),
        );
        if let Some(similar) = similar.filter(|similar| self.node[similar].is_null()) {
            errors.cover(self.field.key(similar.to_owned()));
        }
    }
}

pub fn is_private_key(text: &str) -> bool {
    let is_age_key = |(at, _): (usize, &str)| text.len() - at >= 70;
    text.match_indices("AGE-SECRET-KEY-").any(is_age_key) || text.contains(" PRIVATE KEY-----")
}

/// kustomize sends `1.10` as `1.1`, `1.0` as `1`, `010` as `8` and a date as a timestamp. A year or
/// a build number is accepted.
fn may_be_rewritten(node: &Node) -> bool {
    match node {
        Node::Plain(text) => {
            text.parse::<f64>().is_ok() && !text.parse::<u64>().is_ok_and(|n| n > 1000)
        }
        _ => node.text().len() == 20 && node.text().ends_with("T00:00:00Z"),
    }
}
