//! The mistakes of a config, kept so that one mistake makes one message.

use std::collections::HashSet;

use crate::krm::{Finding, Severity};

#[derive(Default)]
pub struct Mistakes {
    pub findings: Vec<Finding>,
    /// Fields that read as blank, or as missing because their name is misspelt.
    spoilt: HashSet<String>,
    parents: HashSet<String>,
}

impl Mistakes {
    pub fn add(&mut self, finding: Finding) {
        if !self.is_spoilt(&finding.field) {
            self.spoil(finding.field.clone());
            self.findings.push(finding);
        }
    }

    pub fn spoil(&mut self, field: String) {
        if let Some(end) = field.rfind(['.', '[']) {
            self.parents.insert(field[..end].to_owned());
        }
        self.spoilt.insert(field);
    }

    fn is_spoilt(&self, field: &str) -> bool {
        let mut ends = field.match_indices(['.', '[']).map(|(end, _)| end).chain([field.len()]);
        ends.any(|end| self.spoilt.contains(&field[..end]))
    }

    /// Whether a later check only stumbled over the blank that a mistake left.
    pub fn explains(&self, finding: &Finding) -> bool {
        // A cycle or a name that stands twice holds whatever else is wrong with the list's entry.
        let is_about_entry = finding.field.ends_with(']');
        finding.severity == Severity::Error
            && (self.is_spoilt(&finding.field)
                || (self.parents.contains(&finding.field) && !is_about_entry))
    }

    /// Takes in `other`, whose fields `locate` turns into paths within the whole config.
    pub fn absorb(&mut self, other: Mistakes, locate: impl Fn(Finding) -> Finding) {
        for field in other.spoilt {
            self.spoil(locate(Finding::error(field, "", "")).field);
        }
        self.findings.extend(other.findings.into_iter().map(locate));
    }
}
