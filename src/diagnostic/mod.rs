//! Errors, warnings and notes, each with the file and field that it is about.

mod field;
mod source_map;
mod text;

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

pub use self::field::{FieldPath, Segment};
pub use self::source_map::SourceMap;
pub use self::text::{
    HIDDEN, abbreviate, did_you_mean, list_of, nearest, replace_word, shell_word,
};
use crate::yaml::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Info,
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        }
    }
}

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// Empty if it is about no field.
    pub field: FieldPath,
    pub file: Option<String>,
    pub position: Option<Position>,
    pub resource: Option<Box<ResourceRef>>,
    /// Whether a run that only checks treats this warning as an error.
    pub fails_check: bool,
    /// Who it applies to. Those that differ only in this are reported as one.
    pub subject: Option<Box<str>>,
}

impl Diagnostic {
    /// Every error has a remedy.
    pub fn error(cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        Diagnostic { severity: Severity::Error, ..Diagnostic::info(format!("{cause}; {remedy}")) }
    }

    pub fn warning(cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(cause, remedy) }
    }

    pub fn info(message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Info,
            message: message.into(),
            field: FieldPath::default(),
            file: None,
            position: None,
            resource: None,
            fails_check: false,
            subject: None,
        }
    }

    pub fn at(self, field: impl Into<FieldPath>) -> Self {
        Diagnostic { field: field.into(), ..self }
    }

    /// Some hosts give items no path, so an empty one means that the file is unknown.
    pub fn in_file(self, file: &str) -> Self {
        Diagnostic { file: (!file.is_empty()).then(|| file.to_owned()), ..self }
    }

    pub fn about(self, subject: &str) -> Self {
        Diagnostic { subject: Some(subject.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Diagnostic::error(problem.cause, problem.remedy)
    }
}

/// `severity: file:line:column: field: message`, without the parts that are unknown.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.severity == Severity::Info {
            return f.write_str(&self.message);
        }
        let mut parts = vec![self.severity.label().to_owned()];
        parts.extend(self.file.as_ref().map(|file| match self.position {
            Some(Position { line, column }) => format!("{file}:{line}:{column}"),
            None => file.clone(),
        }));
        parts.extend((!self.field.is_empty()).then(|| self.field.to_string()));
        parts.push(self.message.clone());
        // A diagnostic stays on one line, whatever a user's file or object is called.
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

/// Removes duplicates and sorts by severity and location. A failed run reports only its errors, since its
/// warnings and notes describe changes that it does not make.
pub fn consolidate(diagnostics: &mut Vec<Diagnostic>) {
    let mut unique: IndexMap<Diagnostic, IndexSet<Box<str>>> = IndexMap::new();
    for mut diagnostic in diagnostics.drain(..) {
        let subject = diagnostic.subject.take();
        unique.entry(diagnostic).or_default().extend(subject);
    }
    for (mut diagnostic, subjects) in unique {
        if !subjects.is_empty() {
            diagnostic.message +=
                &format!(" (for {})", abbreviate(&Vec::from_iter(subjects), 5).join(", "));
        }
        diagnostics.push(diagnostic);
    }
    diagnostics.sort_by_cached_key(|each| (each.severity, each.file.clone(), each.position));
    if has_error(diagnostics) {
        diagnostics.retain(Diagnostic::is_error);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diagnostic_is_one_line_with_the_parts_that_are_known() {
        let error = Diagnostic::error("cause", "remedy");
        assert_eq!(error.to_string(), "error: cause; remedy");
        let placed = Diagnostic {
            position: Some(Position { line: 3, column: 5 }),
            ..error.at("spec.a").in_file("a\nb.yaml")
        };
        assert_eq!(placed.to_string(), "error: a?b.yaml:3:5: spec.a: cause; remedy");
    }

    #[test]
    fn a_failed_run_reports_each_error_once_and_nothing_else() {
        let error = Diagnostic::error("a", "b");
        let mut all = vec![Diagnostic::warning("c", "d"), error.clone(), error.clone()];
        consolidate(&mut all);
        assert_eq!(all, [error]);
    }
}
