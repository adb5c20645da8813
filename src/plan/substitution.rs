//! What Flux's substitution will make of the values in an object.
//!
//! Flux writes each object as YAML, with quotes only where the text needs them, fills in the
//! variables, and reads the result again. So a value can end a string early, or change its type.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::variables::{Variable, Variables};
use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::krm::{Header, Identity, ObjectExt};
use crate::yaml::{self, Node};

/// Kubernetes takes only strings as the values of these maps and lists.
const TEXT_COLLECTIONS: [&str; 6] =
    ["labels", "annotations", "args", "command", "matchLabels", "nodeSelector"];
/// Below these keys, a chart decides what it takes.
const HELM_VALUES: [&str; 2] = ["values", "valuesObject"];
/// What may follow a variable's name.
const OPERATORS: [char; 7] = [':', '=', ',', '^', '/', '#', '%'];
const QUOTES: [&str; 2] = ["'", "\""];
pub(super) const QUOTE_IT: &str = "set the variable `quote` to a quotation mark that the value lacks, and write `${quote}${NAME}${quote}` in the manifest";
/// No API server takes an object of this size.
const MAX_FILLED_LENGTH: usize = 4 << 20;

/// A `${...}` that may be a variable, even if it is escaped.
pub struct Reference {
    pub name: String,
    pub has_default: bool,
}

/// `None` if substitution leaves the object as it is.
pub fn references_in(object: &Node) -> Option<Vec<Reference>> {
    let texts = texts_with_dollar(object);
    if texts.is_empty() || has_marker(object, NEVER_SUBSTITUTE) {
        return None;
    }
    let mut references = Vec::new();
    for opened in texts.iter().flat_map(|text| text.split("${").skip(1)) {
        let (name, rest) = split_name(opened.trim_start_matches('#'));
        references
            .push(Reference { name: name.to_owned(), has_default: default_in(rest).is_some() });
    }
    references.retain(|reference| is_variable_name(&reference.name));
    Some(references)
}

/// The keys and values that have `${` or `$$`.
pub fn texts_with_dollar(node: &Node) -> Vec<&str> {
    let keys = node.entries().iter().map(|(key, _)| key.as_str());
    let has_dollar = |text: &&str| text.contains("${") || text.contains("$$");
    let mut texts = Vec::from_iter(keys.chain(node.as_str()).filter(has_dollar));
    for child in node.entries().iter().map(|(_, value)| value).chain(node.items()) {
        texts.extend(texts_with_dollar(child));
    }
    texts
}

/// Whether Flux accepts a variable with this name.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The name at the start of `text`, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// A part of a string.
enum Piece<'t> {
    Text(&'t str),
    /// A `${...}`.
    Reference {
        name: &'t str,
        /// What follows the name, such as `:=default`.
        modifier: &'t str,
    },
}

fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        pieces.push(Piece::Text(before));
        let Some(opened) = after.strip_prefix('{') else {
            pieces.push(Piece::Text("$"));
            text = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let Some((inner, rest)) = opened.split_once('}') else { return pieces };
        let (name, modifier) = split_name(inner.strip_prefix('#').unwrap_or(inner));
        let modifier = if inner.starts_with('#') && modifier.is_empty() { "#" } else { modifier };
        pieces.push(Piece::Reference { name, modifier });
        // What follows a nested or an escaped brace may still be inside this one.
        if modifier.contains("${") || modifier.ends_with('\\') {
            return pieces;
        }
        text = rest;
    }
    pieces.push(Piece::Text(text));
    pieces
}

/// Flux takes what follows each of these for a default, unlike a shell.
fn default_in(modifier: &str) -> Option<&str> {
    [":=", ":-", ":+", ":?", "="].iter().find_map(|start| modifier.strip_prefix(start))
}

/// What Flux reads where `text` is a value. `None` if it is not valid there.
fn read_value(text: &str) -> Option<Node> {
    match yaml::parse(&format!("key: {text}")).ok()?.remove("key")? {
        Node::Plain(text) if yaml::boolean(&text).is_none() && !yaml::is_number(&text) => {
            Some(Node::Str(text))
        }
        value => Some(value),
    }
}

fn needs_no_quotes(text: &str) -> bool {
    read_value(text) == Some(text.into())
}

/// Quotes of its own are a common way to keep a variable text.
fn brings_quotes(text: &str) -> bool {
    QUOTES.iter().any(|quote| text.starts_with(quote) && text.ends_with(quote))
        && matches!(read_value(text), Some(Node::Str(_)))
}

/// Whether the value could change in a manifest that has it as a whole value.
pub(super) fn is_at_risk(variable: &Variable) -> bool {
    let text = variable.text.as_str();
    !text.is_empty()
        && !QUOTES.contains(&text)
        && !needs_no_quotes(text)
        && !brings_quotes(text)
        && !yaml::is_exact_number(text)
        && variable.typed_value().is_none()
}

/// `text` is the object as the user wrote it. Only a [`Code::CHANGED_VALUE`] or a warning leaves
/// Flux able to build it.
pub fn check_object(object: &Node, text: &str, variables: &Variables) -> IndexSet<Diagnostic> {
    let mut check = Check { variables, text, found: IndexSet::new() };
    if Header::of(object).is_local_config || has_marker(object, NEVER_SUBSTITUTE) {
        return check.found;
    }
    check.visit(object, Place::Object);
    if object.is_sealed() && !object["stringData"].is_null() {
        let cause = format!(
            "Flux also substitutes in the decrypted `stringData` of {}, which changes any `${{` or `$$` in it",
            Identity::of(object)
        );
        let remedy = format!("annotate it with `{}: {}`", NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1);
        check.found.insert(Diagnostic::new(Code::UNVERIFIED_VALUE, cause, remedy));
    }
    check.found
}

/// Fills in the values of `node`, as Flux would.
pub fn fill(node: &mut Node, variables: &Variables) -> Result<(), Diagnostic> {
    match node {
        Node::Str(template) if template.contains('$') => *node = filled_value(template, variables)?,
        Node::List(items) => items.iter_mut().try_for_each(|item| fill(item, variables))?,
        Node::Map(entries) => {
            entries.iter_mut().try_for_each(|(_, value)| fill(value, variables))?
        }
        _ => {}
    }
    Ok(())
}

fn filled_value(template: &str, variables: &Variables) -> Result<Node, Diagnostic> {
    let mut check = Check { variables, text: "", found: IndexSet::new() };
    let Some(filled) = check.fill(template) else {
        let cause = "a `${...}` here is more than a variable with a plain default, and only Flux can fill that in";
        let unknown = Diagnostic::new(Code::UNSUPPORTED, cause, "set that value in the config");
        return Err(check.found.pop().unwrap_or(unknown));
    };
    if template.contains('\n') || !needs_no_quotes(template) {
        return Ok(filled.text.into());
    }
    read_value(&filled.text).ok_or_else(|| {
        let cause = "Flux reads a variable's value as YAML, and one of these is not valid there";
        Diagnostic::new(Code::CHANGED_VALUE, cause, QUOTE_IT)
    })
}

/// What is known about the type that a node must have.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Object,
    Unknown,
    HelmValues,
    /// A map or list of strings.
    TextCollection,
    /// A container's `env`, or one of its entries.
    Env,
    Text,
}

impl Place {
    fn of_entry(self, key: &str) -> Place {
        match (self, key) {
            (Place::HelmValues, _) => Place::HelmValues,
            (Place::TextCollection, _) | (Place::Env, "value") => Place::Text,
            (Place::Object, "data" | "stringData") => Place::TextCollection,
            (_, "env") => Place::Env,
            _ if HELM_VALUES.contains(&key) => Place::HelmValues,
            _ if TEXT_COLLECTIONS.contains(&key) => Place::TextCollection,
            _ => Place::Unknown,
        }
    }

    fn of_item(self, item: &Node) -> Place {
        match self {
            Place::TextCollection if item.is_map() => Place::Unknown,
            Place::TextCollection => Place::Text,
            Place::Object => Place::Unknown,
            _ => self,
        }
    }
}

/// A string with its variables filled in.
#[derive(Default)]
struct Filled<'f> {
    /// What the user expects.
    text: String,
    /// The same between the single quotes that Flux may have put around the string.
    in_quotes: String,
    used: Vec<(&'f str, &'f Variable)>,
}

struct Check<'a> {
    variables: &'a Variables,
    /// The manifest as the user wrote it.
    text: &'a str,
    found: IndexSet<Diagnostic>,
}

impl<'a> Check<'a> {
    fn visit(&mut self, node: &Node, place: Place) {
        if node.text().contains("${") {
            self.check_string(node.text(), place);
        }
        for item in node.items() {
            self.visit(item, place.of_item(item));
        }
        for (key, value) in node.entries() {
            if key.contains("${") {
                self.check_string(key, Place::Unknown);
            }
            self.visit(value, place.of_entry(key));
        }
    }

    /// Returns `None` if the result is not known.
    fn fill<'t>(&mut self, template: &'t str) -> Option<Filled<'t>>
    where
        'a: 't,
    {
        let mut filled = Filled::default();
        let mut is_known = true;
        for piece in pieces(template) {
            let (name, modifier) = match piece {
                Piece::Text(text) => {
                    filled.text += text;
                    filled.in_quotes += &text.replace('\'', "''");
                    continue;
                }
                Piece::Reference { name, modifier } => (name, modifier),
            };
            if name.is_empty() || !(modifier.is_empty() || modifier.starts_with(OPERATORS)) {
                let cause = "Flux cannot parse a `${...}` here, since it is not a variable";
                let remedy = format!(
                    "write `$${{...}}` to keep the text, or annotate the object with `{}: {}`",
                    NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1
                );
                self.found.insert(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy));
                return None;
            }
            let variable = self.variables.0.get(name);
            let default = default_in(modifier);
            if variable.is_none() && default.is_none() {
                self.report_missing(name);
                return None;
            }
            is_known &=
                modifier.is_empty() || default.is_some_and(|text| !text.contains(['$', '\\']));
            match variable.filter(|variable| !variable.text.is_empty() || default.is_none()) {
                Some(variable) => {
                    filled.text += &variable.text;
                    filled.in_quotes += &variable.text;
                    filled.used.push((name, variable));
                }
                None => {
                    filled.text += default.unwrap_or_default();
                    filled.in_quotes += &default.unwrap_or_default().replace('\'', "''");
                }
            }
            if filled.text.len() > MAX_FILLED_LENGTH {
                let cause = "with its variables filled in, a value is past the limit of 4 MiB";
                self.found.insert(Diagnostic::new(Code::TOO_LARGE, cause, "shorten it"));
                return None;
            }
        }
        is_known.then_some(filled)
    }

    fn check_string(&mut self, template: &str, place: Place) {
        // Flux writes several lines as a block, in which nothing has a meaning.
        let Some(filled) = self.fill(template) else { return };
        if template.contains('\n') {
            return;
        }
        let is_quote = |variable: &Variable| QUOTES.contains(&variable.text.as_str());
        let Some((name, variable)) = filled.used.iter().find(|(_, variable)| !is_quote(variable))
        else {
            return;
        };
        let written: Cow<'_, str> = if needs_no_quotes(template) {
            filled.text.as_str().into()
        } else {
            format!("'{}'", filled.in_quotes).into()
        };
        let arrives = match read_value(&written) {
            Some(Node::Str(text)) => text == filled.text || is_quoted_text(&filled, &text),
            // Kubernetes takes null for an empty string.
            Some(Node::Null) => {
                filled.text.is_empty() && (place == Place::Text || !self.is_quoted(template))
            }
            Some(Node::Plain(text)) => {
                let is_intact = yaml::is_exact_number(&text) || variable.typed_value().is_some();
                // Quotes in the manifest may be there for a linter, unless the config has them too.
                let is_wanted = variable.is_typed || !self.is_quoted(template);
                text == filled.text && is_intact && is_wanted && place != Place::Text
            }
            _ => false,
        };
        if !arrives {
            let cause = format!(
                "Flux reads the value of `${{{name}}}` as YAML, even inside quotes, so it would not arrive as the same text"
            );
            let remedy = QUOTE_IT.replace("NAME", name);
            self.found.insert(Diagnostic::new(Code::CHANGED_VALUE, cause, remedy));
        }
    }

    /// Whether the manifest has `template` only in quotes.
    fn is_quoted(&self, template: &str) -> bool {
        let is_in_quotes = |(at, _): (usize, &str)| self.text[..at].ends_with(['"', '\'']);
        let stands_alone = |(at, _): &(usize, &str)| {
            self.text[..*at]
                .trim_end_matches(['"', '\'', ' '])
                .ends_with([':', '-', ',', '[', '\n'])
        };
        self.text.match_indices(template).filter(stands_alone).all(is_in_quotes)
    }

    fn report_missing(&mut self, name: &str) {
        let remedy = match nearest(name, self.variables.0.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean `${{{meant}}}`?"),
            None => format!(
                "set the variable, write `${{{name}:=default}}`, or write `$${{{name}}}` to keep the text"
            ),
        };
        let cause = format!("`${{{name}}}` has no variable and no default");
        self.found.insert(Diagnostic::new(Code::UNKNOWN_VARIABLE, cause, remedy));
    }
}

/// Whether variables put quotes around the string, and `arrived` is what they enclose.
fn is_quoted_text(filled: &Filled<'_>, arrived: &str) -> bool {
    let encloses = |quote: &&str| {
        filled.text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) == Some(arrived)
    };
    let is_one_variable = filled.used.len() == 1 && filled.used[0].1.text == filled.text;
    QUOTES.iter().any(encloses) || (is_one_variable && brings_quotes(&filled.text))
}
