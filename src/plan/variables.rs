//! A cluster's variables, and how `{vars.NAME}` is filled in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::api::meta::StringMap;
use crate::diagnostic::{Diagnostic, nearest};
use crate::yaml::{self, Node};

const OPENING: &str = "{vars.";
/// The variable that is always set.
pub const CLUSTER_VARIABLE: &str = "cluster";

#[derive(Clone, Default)]
pub struct Variable {
    pub text: String,
    /// Whether the config has it without quotes, as a number or a boolean.
    pub is_typed: bool,
}

#[derive(Clone, Default)]
pub struct Variables(pub BTreeMap<String, Variable>);

/// The next `{vars.NAME}` as the text before it, the name, and the text after it. `${vars.a}` and
/// `{{vars.a}}` belong to other languages.
pub fn next_reference(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices(OPENING).find_map(|(at, _)| {
        let (name, after) = text[at + OPENING.len()..].split_once('}')?;
        (!text[..at].ends_with(['$', '{'])).then(|| (&text[..at], name, after))
    })
}

impl Variables {
    pub fn are_in(text: &str) -> bool {
        next_reference(text).is_some()
    }

    /// Whether the config sets any.
    pub fn are_set(&self) -> bool {
        self.0.len() > 1
    }

    pub fn to_map(&self) -> StringMap {
        self.0.iter().map(|(name, variable)| (name.clone(), variable.text.clone())).collect()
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
            Diagnostic::error(format!("{cluster} has no variable `{name}`"), remedy)
        })?;
        Ok(&variable.text)
    }

    /// A value is inserted as it is, and never read for placeholders of its own.
    pub fn fill<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Diagnostic> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, name, after)) = next_reference(rest) {
            filled.extend([before, self.get(name)?]);
            rest = after;
        }
        if rest.len() == text.len() {
            return Ok(text.into());
        }
        filled += rest;
        if filled.matches("${").count() > text.matches("${").count() {
            let cause = "with its variables filled in, this has a `${`, which Flux could take for a variable";
            return Err(Diagnostic::error(cause, "change the variable's value"));
        }
        Ok(filled.into())
    }

    /// Fills in the strings of a tree, and returns whether any had a variable.
    pub fn fill_tree(&self, node: &mut Node) -> Result<bool, Diagnostic> {
        // Without quotes, `{vars.a}` is a map to YAML.
        if let [(key, Node::Null)] = node.entries()
            && key.starts_with(&OPENING[1..])
        {
            *node = format!("{{{key}}}").into();
        }
        let mut children: Vec<&mut Node> = Vec::new();
        match node {
            Node::Str(text) if Variables::are_in(text) => {
                *text = self.fill(text)?.into_owned().into();
                return Ok(true);
            }
            Node::Map(entries) if entries.iter().any(|(key, _)| Variables::are_in(key)) => {
                return Err(Diagnostic::error(
                    "a variable cannot be part of a key",
                    "write the key out",
                ));
            }
            Node::Map(entries) => children.extend(entries.iter_mut().map(|(_, value)| value)),
            Node::List(items) => children.extend(items),
            _ => {}
        }
        children.into_iter().try_fold(false, |any, child| Ok(self.fill_tree(child)? | any))
    }

    /// The same for YAML text, which is written again only if it has a variable.
    pub fn fill_yaml<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Diagnostic> {
        if !Variables::are_in(text) {
            return Ok(text.into());
        }
        let invalid = |error| {
            Diagnostic::error(
                format!("invalid YAML: {error}"),
                "put each value that has a variable in quotes",
            )
        };
        let mut documents = Vec::new();
        for (_, mut document) in yaml::documents(text).map_err(invalid)? {
            self.fill_tree(&mut document)?;
            documents.push(yaml::to_yaml(&document));
        }
        Ok(documents.join("---\n").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(text: &str) -> Variables {
        Variables([("a".to_owned(), Variable { text: text.to_owned(), is_typed: false })].into())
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
    }

    #[test]
    fn a_value_cannot_start_a_flux_variable_or_be_a_key() {
        assert!(with("$").fill("{vars.a}{b}").is_err());
        assert!(with("x").fill_yaml("'{vars.a}': b").is_err());
    }
}
