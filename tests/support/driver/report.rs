//! What one run of the driver did.

use std::collections::BTreeMap;

/// A Kustomization is named `server:namespace/name`, as in `hub:flux-system/apps`.
#[derive(Debug, Default)]
#[must_use = "a failed Kustomization does not fail the test by itself"]
pub struct Report {
    /// In order, without those that had nothing new.
    pub applied: Vec<String>,
    pub ready: Vec<String>,
    pub suspended: Vec<String>,
    pub failures: BTreeMap<String, String>,
    /// Objects, as `server:Kind.group/namespace/name`.
    pub deleted: Vec<String>,
    /// Objects that several Kustomizations keep applying, with those Kustomizations.
    pub contested: BTreeMap<String, Vec<String>>,
}

impl Report {
    /// Nothing failed, and no object has two owners.
    #[track_caller]
    pub fn assert_ok(&self) -> &Self {
        assert!(self.failures.is_empty() && self.contested.is_empty(), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_failed(&self, kustomization: &str, cause: &str) -> &Self {
        let failed = self.failures.get(kustomization).is_some_and(|error| error.contains(cause));
        assert!(failed, "{kustomization} should have failed with {cause:?}: {self:#?}");
        self
    }
}
