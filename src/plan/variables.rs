//! A cluster's variables, and how `{vars.NAME}` is filled in.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::budget::{Budget, Expense};
use crate::api::meta::StringMap;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::yaml::{self, Node};

const OPENING: &str = "{vars.";
/// The variable that is always set.
pub const CLUSTER_VARIABLE: &str = "cluster";
const CLUSTER_PLACEHOLDER: &str = "{cluster}";
/// The keys of a config whose text is YAML, which may have aliases of its own.
const YAML_TEXT_KEYS: [&str; 2] = ["patch", "values"];
/// Each stage of a run copies a cluster's values again, so one cluster cannot have the whole budget.
const MAX_GROWTH: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct Variable {
    pub text: String,
    /// Whether the config has it without quotes, as a number or a boolean.
    pub is_typed: bool,
}

impl Variable {
    /// Its boolean or number. One that would lose a digit, such as `1.10` or `007`, has none.
    pub fn typed_value(&self) -> Option<Node> {
        if !self.is_typed {
            return None;
        }
        match yaml::boolean(&self.text) {
            Some(value) => Some(value.into()),
            None => yaml::is_exact_number(&self.text).then(|| Node::unquoted(&*self.text)),
        }
    }
}

/// The variables by name, and the run's budget, which every use of them counts towards.
#[derive(Clone, Default)]
pub struct Variables(pub BTreeMap<String, Variable>, Arc<Budget>);

/// Which placeholders a text has.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Variables,
    /// `{cluster}` too.
    HelmValues,
}

pub fn is_variable_name(name: &str) -> bool {
    name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        && name.starts_with(|c: char| !c.is_ascii_digit())
}

/// The next `{vars.NAME}` as the text before it, the name, and the text after it.
pub fn next_reference(text: &str) -> Option<(&str, &str, &str)> {
    next_placeholder(text, Dialect::Variables)
}

/// `${vars.a}` and `{{vars.a}}` belong to other languages.
fn next_placeholder(text: &str, dialect: Dialect) -> Option<(&str, &str, &str)> {
    for (at, _) in text.match_indices('{') {
        let (before, rest) = text.split_at(at);
        if before.ends_with(['$', '{']) {
            continue;
        }
        if let Some(inside) = rest.strip_prefix(OPENING) {
            let (name, after) = inside.split_once('}')?;
            return Some((before, name, after));
        }
        if let Some(after) = rest.strip_prefix(CLUSTER_PLACEHOLDER)
            && dialect == Dialect::HelmValues
        {
            return Some((before, CLUSTER_VARIABLE, after));
        }
    }
    None
}

impl Variables {
    pub fn new(cluster: &str, budget: Arc<Budget>) -> Variables {
        let own = Variable { text: cluster.to_owned(), is_typed: false };
        Variables([(CLUSTER_VARIABLE.to_owned(), own)].into(), budget)
    }

    /// Those of a Kustomization, where every value is a string, whatever it is meant to become.
    /// `config` knows more about the ones that come from it.
    pub fn of_kustomization(values: &StringMap, config: Option<&Variables>) -> Variables {
        let mut variables = Variables::default();
        for (name, text) in values {
            let own = config.and_then(|config| config.0.get(name)).filter(|own| own.text == *text);
            let is_typed = own.is_none_or(|own| own.is_typed);
            variables.0.insert(name.clone(), Variable { text: text.clone(), is_typed });
        }
        variables
    }

    pub fn budget(&self) -> &Budget {
        &self.1
    }

    pub fn are_in(text: &str) -> bool {
        next_reference(text).is_some()
    }

    /// Whether the config sets any.
    pub fn are_set(&self) -> bool {
        self.0.len() > 1
    }

    /// It is empty once the budget is exceeded, which fails the run.
    pub fn to_map(&self) -> StringMap {
        let size = |(name, variable): (&String, &Variable)| {
            2 * size_of::<String>() + name.len() + variable.text.len()
        };
        if self.budget().spend(Expense::Placeholders, self.0.iter().map(size).sum()).is_err() {
            return StringMap::new();
        }
        self.0.iter().map(|(name, variable)| (name.clone(), variable.text.clone())).collect()
    }

    /// The variable that `text` consists of.
    pub fn named_by(&self, text: &str) -> Option<&Variable> {
        match next_reference(text)? {
            ("", name, "") => self.0.get(name),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Result<&str, Diagnostic> {
        let variable = self.0.get(name).ok_or_else(|| {
            let cluster =
                self.0.get(CLUSTER_VARIABLE).map_or("the config", |cluster| &cluster.text);
            let remedy = match nearest(name, self.0.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "set it under `vars`: in the spec, in a group or in the cluster's entry"
                    .to_owned(),
            };
            Diagnostic::new(
                Code::UNKNOWN_VARIABLE,
                format!("{cluster} has no variable `{name}`"),
                remedy,
            )
        })?;
        Ok(&variable.text)
    }

    /// Counts what filling in `tree` will add towards the budget. `package` is for `{package}`.
    pub fn reserve(&self, tree: &Node, package: &str) -> Result<(), Diagnostic> {
        let mut growth = 0;
        self.add_growth(tree, "", package, &mut growth);
        self.budget().spend(Expense::Placeholders, growth)?;
        if growth >= MAX_GROWTH {
            let cause = "for one cluster, variables and aliases expand past the limit of 64 MiB";
            let remedy = "use shorter values, or fewer uses of them";
            return Err(Diagnostic::new(Code::TOO_LARGE, cause, remedy));
        }
        Ok(())
    }

    /// `node` is under `key`.
    fn add_growth(&self, node: &Node, key: &str, package: &str, growth: &mut usize) {
        if *growth >= MAX_GROWTH {
            return;
        }
        let text = node.text();
        if YAML_TEXT_KEYS.contains(&key) && text.contains('&') && text.contains('*') {
            match yaml::documents(text) {
                Ok(documents) => {
                    for (_, document) in &documents {
                        *growth += document.measure().0;
                        self.add_growth(document, "", package, growth);
                    }
                }
                Err(error) => *growth += error.bytes_expanded,
            }
        }
        *growth += self.inserted_length(text, package);
        for item in node.items() {
            self.add_growth(item, "", package, growth);
        }
        for (key, value) in node.entries() {
            *growth += self.inserted_length(key, package);
            // Without quotes, `{vars.a}` is a map to YAML.
            let unquoted = key.strip_prefix(&OPENING[1..]).and_then(|name| self.0.get(name));
            *growth += unquoted.map_or(0, |variable| variable.text.len());
            self.add_growth(value, key, package, growth);
        }
    }

    /// The length of all that the placeholders in `text` stand for.
    pub fn inserted_length(&self, text: &str, package: &str) -> usize {
        if !text.contains('{') {
            return 0;
        }
        let mut length = text.matches("{package}").count() * package.len();
        let mut rest = text;
        while let Some((_, name, after)) = next_placeholder(rest, Dialect::HelmValues) {
            length += self.0.get(name).map_or(0, |variable| variable.text.len());
            rest = after;
        }
        length
    }

    pub fn fill<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Diagnostic> {
        self.fill_text(text, Dialect::Variables)
    }

    /// A value is inserted as it is, and never read for placeholders of its own.
    fn fill_text<'t>(&self, text: &'t str, dialect: Dialect) -> Result<Cow<'t, str>, Diagnostic> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, name, after)) = next_placeholder(rest, dialect) {
            filled.extend([before, self.get(name)?]);
            rest = after;
        }
        if rest.len() == text.len() {
            return Ok(text.into());
        }
        filled += rest;
        if filled.matches("${").count() > text.matches("${").count() {
            let cause = "with its variables filled in, this has a `${`, which Flux could take for a variable";
            return Err(Diagnostic::new(Code::CHANGED_VALUE, cause, "change the variable's value"));
        }
        Ok(filled.into())
    }

    /// Fills in Helm values, and returns whether any had a placeholder. A value that is exactly one
    /// variable keeps that variable's type.
    pub fn fill_values(&self, values: &mut Node) -> Result<bool, Diagnostic> {
        self.fill_tree(values, Dialect::HelmValues)
    }

    fn fill_tree(&self, node: &mut Node, dialect: Dialect) -> Result<bool, Diagnostic> {
        // Without quotes, `{vars.a}` is a map to YAML.
        if let [(key, Node::Null)] = node.entries()
            && key.starts_with(&OPENING[1..])
        {
            *node = format!("{{{key}}}").into();
        }
        let mut is_filled = false;
        match node {
            Node::Str(text) if next_placeholder(text, dialect).is_some() => {
                *node = match self.named_by(text).and_then(Variable::typed_value) {
                    Some(value) if dialect == Dialect::HelmValues => value,
                    _ => self.fill_text(text, dialect)?.into_owned().into(),
                };
                is_filled = true;
            }
            Node::Map(entries) => {
                is_filled = self.fill_keys(entries, dialect)?;
                for (_, value) in entries {
                    is_filled |= self.fill_tree(value, dialect)?;
                }
            }
            Node::List(items) => {
                for item in items {
                    is_filled |= self.fill_tree(item, dialect)?;
                }
            }
            _ => {}
        }
        Ok(is_filled)
    }

    /// Only `{cluster}` can be part of a key.
    fn fill_keys(
        &self,
        entries: &mut [(yaml::Text, Node)],
        dialect: Dialect,
    ) -> Result<bool, Diagnostic> {
        let invalid = |cause| Diagnostic::new(Code::INVALID_FIELD, cause, "write the key out");
        let mut is_filled = false;
        for (key, _) in entries.iter_mut() {
            if Variables::are_in(key) {
                return Err(invalid("a variable cannot be part of a key"));
            }
            if let Cow::Owned(filled) = self.fill_text(key, dialect)? {
                *key = filled.into();
                is_filled = true;
            }
        }
        let mut keys = HashSet::new();
        if is_filled && !entries.iter().all(|(key, _)| keys.insert(key)) {
            return Err(invalid("with `{cluster}` filled in, a map has the same key twice"));
        }
        Ok(is_filled)
    }

    /// Fills in the strings of YAML text, which is written again only if it has a variable.
    pub fn fill_yaml<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Diagnostic> {
        if !Variables::are_in(text) {
            return Ok(text.into());
        }
        let invalid = |error| {
            Diagnostic::new(
                Code::INVALID_YAML,
                format!("invalid YAML: {error}"),
                "put each value that has a variable in quotes",
            )
        };
        let mut documents = Vec::new();
        for (_, mut document) in yaml::documents(text).map_err(invalid)? {
            self.fill_tree(&mut document, Dialect::Variables)?;
            documents.push(yaml::to_yaml(&document));
        }
        Ok(documents.join("---\n").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(text: &str, is_typed: bool) -> Variables {
        let mut variables = Variables::new("edge", Arc::default());
        variables.0.insert("a".to_owned(), Variable { text: text.to_owned(), is_typed });
        variables
    }

    fn with(text: &str) -> Variables {
        typed(text, false)
    }

    fn values(variables: &Variables, text: &str) -> Node {
        let mut values = yaml::parse(text).unwrap();
        variables.fill_values(&mut values).unwrap();
        values
    }

    #[test]
    fn a_value_stays_one_string() {
        for value in ["x\", injected: \"1", "0123", "true", "{b: c}", "{vars.a}", "a #b", ""] {
            for template in ["key: \"{vars.a}\"", "key: {vars.a}"] {
                let filled = with(value).fill_yaml(template).unwrap();
                assert_eq!(yaml::parse(&filled).unwrap(), Node::pairs([("key", value)]));
            }
        }
    }

    #[test]
    fn other_languages_keep_their_braces() {
        let text = "${vars.a} {{vars.a}} {cluster} {a}";
        assert_eq!(with("x").fill(text).unwrap(), text);
        let filled =
            values(&with("{"), "'{cluster}': '{cluster} {{cluster}} ${cluster} {vars.a}cluster}'");
        assert_eq!(filled, Node::pairs([("edge", "edge {{cluster}} ${cluster} {cluster}")]));
    }

    #[test]
    fn a_helm_value_keeps_a_type_unless_that_changes_it() {
        for (text, expected) in [
            ("false", "false"),
            ("off", "false"),
            ("-3", "-3"),
            ("0.5", "0.5"),
            ("1.10", "'1.10'"),
            ("007", "'007'"),
            ("1.2.3", "'1.2.3'"),
            ("12345678901234567891", "'12345678901234567891'"),
        ] {
            let filled = values(&typed(text, true), "['{vars.a}', 'x{vars.a}']");
            assert_eq!(filled, yaml::parse(&format!("[{expected}, 'x{text}']")).unwrap());
        }
    }

    #[test]
    fn a_value_cannot_start_a_flux_variable_or_be_a_key() {
        assert!(with("$").fill("{vars.a}{b}").is_err());
        assert!(with("x").fill_yaml("'{vars.a}': b").is_err());
    }
}
