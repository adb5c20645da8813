//! The errors that the user has overruled.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::Line;
use crate::plan::Allowance;

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Allow {
    /// Folders, files and entries whose objects may be deleted.
    pub prune: Vec<Line>,
    /// Files and fields of the config that may have a secret in clear.
    pub clear_secret: Vec<Line>,
    /// Servers that may get credentials over plain HTTP.
    pub plain_http: Vec<Line>,
    /// Changes of Flux for which the clusters have been prepared.
    pub flux_upgrade: Vec<Line>,
}

impl Allow {
    pub fn allowances(&self) -> Vec<Allowance> {
        let lists = [
            ("prune", &self.prune),
            ("clear-secret", &self.clear_secret),
            ("plain-http", &self.plain_http),
            ("flux-upgrade", &self.flux_upgrade),
        ];
        let mut allowances = Vec::new();
        for (code, subjects) in lists {
            allowances.extend(subjects.iter().map(|subject| Allowance::new(code, subject)));
        }
        allowances
    }
}
