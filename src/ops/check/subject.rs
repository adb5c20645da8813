//! Builds what clusters and hubs apply, and has the rules judge it.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;

use crate::check::built::{self, BuiltSite, Expectations};
use crate::diagnostic::{Diagnostic, consolidate, has_error};
use crate::ops::build::{Builder, Site, walk};
use crate::ops::load::PlannedPackage;
use crate::plan::PlannedCluster;
use crate::plan::applied::AppliedFolder;
use crate::workspace::text;

/// A cluster or a hub to check.
pub struct Subject {
    site: Site,
    expected: Expectations,
}

#[derive(Default)]
pub struct Findings {
    /// The errors and warnings.
    faults: Vec<Diagnostic>,
    pub unseen: Vec<Diagnostic>,
    /// The subjects of `allow` that have overruled an error.
    pub allowed: HashSet<String>,
}

impl Subject {
    pub fn of_cluster(planned: &PlannedCluster, at: &PlannedPackage<'_>) -> Subject {
        let mut syncs = planned.inventory.syncs.clone();
        if planned.cluster().is_absent() {
            syncs.clear();
        }
        Subject {
            site: Site::of_cluster(planned, syncs, at),
            expected: Expectations::of_cluster(planned, at.allowances, at.package),
        }
    }

    pub fn of_hub(at: &PlannedPackage<'_>) -> Option<Subject> {
        let site = Site::of_hub(at)?;
        Some(Subject { site, expected: Expectations::of_hub(&at.clusters, at.allowances) })
    }

    pub fn is_cluster(&self) -> bool {
        self.expected.cluster.is_some()
    }

    fn judge(&self, folders: &[AppliedFolder]) -> Vec<Diagnostic> {
        let Subject { site, expected } = self;
        let mut found = built::check(&BuiltSite {
            expected,
            folders,
            text_of: &|file| text::read_file(&site.on_disk(file)).unwrap_or_default(),
            in_package: &|file| site.in_package(file),
        });
        for each in &mut found {
            each.file = each.file.as_deref().map(|file| site.shown(file));
            each.cluster.clone_from(&expected.cluster);
            each.subject = Some(expected.cluster.as_deref().unwrap_or("the hub").to_owned());
        }
        found
    }
}

pub fn check_all(subjects: &[Subject], builder: &mut Builder<'_>) -> Result<Findings> {
    let sites: Vec<&Site> = subjects.iter().map(|subject| &subject.site).collect();
    let folders = walk(builder, &sites, |_, folder| folder.sync.settings.is_some())?;
    let judged = subjects
        .par_iter()
        .zip(&folders)
        .map(|(subject, folders)| (subject, subject.judge(folders)));

    let mut findings = Findings::default();
    for (subject, found) in judged.collect::<Vec<_>>() {
        for each in found {
            if subject.expected.allows(&each) {
                findings.allowed.extend(each.allowance.clone());
            } else if each.is_note() {
                findings.unseen.push(each);
            } else {
                findings.faults.push(each);
            }
        }
    }
    consolidate(&mut findings.faults);
    consolidate(&mut findings.unseen);
    Ok(findings)
}

impl Findings {
    /// Adds the errors and warnings to those of the render, which may have the same.
    pub fn add_to(&self, diagnostics: &mut Vec<Diagnostic>) {
        if has_error(&self.faults) {
            diagnostics.retain(Diagnostic::is_error);
        }
        let known: HashSet<_> =
            diagnostics.iter().map(|each| (each.code, each.file.clone())).collect();
        let is_new = |fault: &&Diagnostic| !known.contains(&(fault.code, fault.file.clone()));
        diagnostics.extend(self.faults.iter().filter(is_new).cloned());
    }
}
