//! One error, warning or note.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::Serialize;

use super::code::{Code, Severity};
use super::field::FieldPath;
use crate::yaml::{self, Position};

/// Why a value is invalid. Both parts are constants, so neither can repeat a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    pub cause: &'static str,
    pub remedy: &'static str,
}

/// The object that a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceRef {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
}

/// It is boxed, since many functions return one as their error.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Details {
    /// A note has none.
    pub code: Option<Code>,
    pub cause: String,
    /// Empty for a note.
    pub remedy: String,
    /// Empty if it is about no field.
    pub field: FieldPath,
    /// Whether the field belongs to a cluster's entry, which does not set it.
    pub is_field_unset: bool,
    pub file: Option<String>,
    pub position: Option<Position>,
    pub resource: Option<ResourceRef>,
    /// The cluster that it was found for. `None` if it is about the whole package.
    pub cluster: Option<String>,
    /// Who it applies to. Those that differ only in this are reported as one.
    pub subject: Option<String>,
    /// What `allow` has to list, under the code's name, to overrule it.
    pub allowance: Option<String>,
    /// Whether the run skips work because of it, so that its other errors may only follow from that.
    pub ends_run: bool,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Diagnostic {
    pub fn new(code: Code, cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        let remedy = remedy.to_string();
        Diagnostic(Box::new(Details { code: Some(code), cause, remedy, ..Details::default() }))
    }

    /// `text` is one or more whole sentences.
    pub fn note(text: impl Into<String>) -> Self {
        Diagnostic(Box::new(Details { cause: text.into(), ..Details::default() }))
    }

    pub fn at(mut self, field: impl Into<FieldPath>) -> Self {
        self.field = field.into();
        self
    }

    /// Some hosts give items no path, so an empty one means that the file is unknown.
    pub fn in_file(mut self, file: &str) -> Self {
        self.file = (!file.is_empty()).then(|| file.to_owned());
        self
    }

    pub fn about(mut self, subject: &str) -> Self {
        self.subject = Some(subject.to_owned());
        self
    }

    /// Lets the user overrule it by listing `subject` under `allow`.
    pub fn unless_allowed(mut self, subject: impl Into<String>) -> Self {
        self.allowance = Some(subject.into());
        self
    }

    pub fn severity(&self) -> Severity {
        self.code.map_or(Severity::Note, |code| code.severity)
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    pub fn is_note(&self) -> bool {
        self.severity() == Severity::Note
    }

    /// The cause and the remedy, with the line that overrules it if there is one.
    pub fn message(&self) -> String {
        let Some(code) = self.code else { return self.cause.clone() };
        let message = format!("{}; {}", self.cause, self.remedy);
        match &self.allowance {
            Some(subject) => {
                let quoted = yaml::to_json(&subject.into());
                format!("{message}; to overrule this, add `allow: {{{}: [{quoted}]}}`", code.name)
            }
            None => message,
        }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Diagnostic::new(Code::INVALID_FIELD, problem.cause, problem.remedy)
    }
}

/// `severity: file:line:column: field: message [code]`, without the parts that are unknown.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(code) = self.code else { return f.write_str(&self.cause) };
        let mut parts = vec![code.severity.label().to_owned()];
        parts.extend(self.file.as_ref().map(|file| match self.position {
            Some(Position { line, column }) => format!("{file}:{line}:{column}"),
            None => file.clone(),
        }));
        if !self.field.is_empty() {
            parts.push(self.field.to_string());
        }
        parts.push(format!("{} [{}]", self.message(), code.name));
        // A diagnostic stays on one line, whatever a user's file or object is called, since kpt
        // shows only four.
        f.write_str(&parts.join(": ").replace(char::is_control, "?"))
    }
}

/// Turns the field of a diagnostic into its place in the user's text.
pub trait Locate: Send + Sync {
    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic;
}

pub fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diagnostic_is_one_line_with_the_parts_that_are_known() {
        let error = Diagnostic::new(Code::BUG, "cause", "remedy");
        assert_eq!(error.to_string(), "error: cause; remedy [bug]");
        let mut placed = error.at("spec.a").in_file("a\nb.yaml");
        placed.position = Some(Position { line: 3, column: 5 });
        assert_eq!(placed.to_string(), "error: a?b.yaml:3:5: spec.a: cause; remedy [bug]");
    }

    #[test]
    fn the_line_that_overrules_an_error_keeps_its_subject_as_text() {
        let error = Diagnostic::new(Code::PRUNE, "a", "b").unless_allowed("x, \"y\"]");
        let expected = r#"a; b; to overrule this, add `allow: {prune: ["x, \"y\"]"]}`"#;
        assert_eq!(error.message(), expected);
    }
}
