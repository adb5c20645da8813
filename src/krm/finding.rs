//! Errors, warnings and the summary: the `results` of a ResourceList, and the lines of stderr.

use std::fmt;

use crate::yaml::{Node, map};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Info,
}

impl Severity {
    fn label(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Finding {
    pub severity: Severity,
    pub message: String,
    /// The config field that it is about; empty if none.
    pub field: String,
    /// The file to look at; empty if unknown.
    pub file: String,
    /// The config's `apiVersion`, `kind` and name.
    pub resource: Option<Box<[String; 3]>>,
}

impl Finding {
    /// No error goes out without its remedy.
    pub fn error(
        field: impl Into<String>,
        cause: impl fmt::Display,
        remedy: impl fmt::Display,
    ) -> Self {
        let field = field.into();
        Finding { severity: Severity::Error, field, ..Finding::info(format!("{cause}; {remedy}")) }
    }

    pub fn warning(
        field: impl Into<String>,
        cause: impl fmt::Display,
        remedy: impl fmt::Display,
    ) -> Self {
        Finding { severity: Severity::Warning, ..Finding::error(field, cause, remedy) }
    }

    pub fn info(message: String) -> Self {
        Finding {
            severity: Severity::Info,
            message,
            field: String::new(),
            file: String::new(),
            resource: None,
        }
    }

    pub fn in_file(self, file: &str) -> Self {
        Finding { file: file.to_owned(), ..self }
    }

    pub fn to_result(&self) -> Node {
        let path = |path: &str| (!path.is_empty()).then(|| map! {"path" => path});
        let resource = self.resource.as_deref().map(|[api_version, kind, name]| {
            map! {"apiVersion" => api_version, "kind" => kind, "name" => name}
        });
        map! {
            "message" => &self.message,
            "severity" => self.severity.label(),
            "resourceRef" => resource,
            "field" => path(&self.field),
            "file" => path(&self.file),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.severity == Severity::Info {
            return f.write_str(&self.message);
        }
        let parts = [self.severity.label(), &self.file, &self.field, &self.message];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        // One finding is one line, whatever a user's file or object is called.
        f.write_str(&parts.join(": ").replace(char::is_control, "?"))
    }
}

pub fn has_error(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}

/// The known word that `typed` most likely stands for.
pub fn nearest<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.len() / 3).max(1);
    let is_comparable = |word: &&str| word.len().abs_diff(typed.len()) <= allowed;
    let distance = |word: &'k str| (strsim::osa_distance(&typed, &word.to_lowercase()), word);
    let (distance, word) = known.into_iter().filter(is_comparable).map(distance).min()?;
    (distance <= allowed).then_some(word)
}

/// The remedy for an unknown word: the nearest known one, or else all of them.
pub fn did_you_mean<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "there is none to choose from, so remove it".to_owned(),
        None => format!("use one of {}", shortened(&known, 24).join(", ")),
    }
}

/// The first `most` entries, and then how many more there are.
pub fn shortened(entries: &[impl ToString], most: usize) -> Vec<String> {
    let mut lines: Vec<String> = entries.iter().take(most).map(ToString::to_string).collect();
    if entries.len() > most {
        lines.push(format!("and {} more", entries.len() - most));
    }
    lines
}
