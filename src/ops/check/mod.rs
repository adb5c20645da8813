//! `check DIR`: `render --check`, and then the rules for what Flux builds.

mod subject;

use std::path::PathBuf;

use anyhow::Result;

pub(super) use self::subject::{Subject, check_all};
use super::build::{Builder, Strictness};
use super::context::Context;
use super::kustomize::Kustomize;
use super::load::{Loaded, Loader};
use super::render;
use crate::diagnostic::{Diagnostic, has_error};
use crate::package::Invocation;
use crate::tools::Flux;
use crate::workspace::Workspace;

pub struct Options {
    pub dir: PathBuf,
}

pub struct Report {
    /// Its diagnostics include those of the builds.
    pub render: render::Report,
    /// A note for each thing that could not be checked.
    pub unseen: Vec<Diagnostic>,
    pub clusters: usize,
    /// How many distinct folders and settings were built.
    pub builds: usize,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    // A gate that passes only until the first manifest arrives would mislead.
    Flux::new()?;
    let workspace = Workspace::open(&options.dir)?;
    let loader = Loader {
        workspace: &workspace,
        invocation: &Invocation::render_in(&options.dir),
        keyring: Some(&context.users_keyring()),
        kustomize: Some(Kustomize::Run),
        progress: &context.progress,
    };
    let Loaded { planned, rendered: mut packages, mut diagnostics, unfollowed } =
        loader.load(|planned| {
            let clusters = planned.clusters.iter().map(|each| Subject::of_cluster(each, &planned));
            Vec::from_iter(clusters.chain(Subject::of_hub(&planned)))
        })?;
    let mut subjects: Vec<Subject> = planned.into_iter().flatten().flatten().collect();
    // The builds would repeat these errors in other words.
    if has_error(&diagnostics) {
        subjects.clear();
    }

    let mut builder = Builder::new(Strictness::Fails, &context.progress);
    let findings = check_all(&subjects, &mut builder)?;
    for package in &mut packages {
        let is_needed = |note: &Diagnostic| {
            note.allowance.as_ref().is_some_and(|each| findings.allowed.contains(each))
        };
        package.unused_allowances.retain(|note| !is_needed(note));
    }
    findings.add_to(&mut diagnostics);
    Ok(Report {
        render: render::Report { packages, diagnostics },
        unseen: [unfollowed, findings.unseen].concat(),
        clusters: subjects.iter().filter(|subject| subject.is_cluster()).count(),
        builds: builder.builds(),
    })
}
