//! `apply DIR`: runs the steps of a cluster that has no hub.

mod build;
mod guard;
mod job;
mod options;
mod runner;
mod schedule;

use std::slice;
use std::sync::Mutex;

use anyhow::{Context as _, Result};

use self::job::Job;
pub use self::options::Options;
pub use self::runner::Notice;
use self::runner::Runner;
pub use self::schedule::Event;
use super::build::{Builder, Strictness};
use super::check::check_all;
use super::context::Context;
use super::live::record::ApplyRecord;
use crate::diagnostic::{Code, Diagnostic, has_error};
use crate::plan::Payload;
use crate::tools::{Flux, Helm, Kubectl};

/// What is found before anything changes.
#[derive(Default)]
pub struct Preparation {
    pub diagnostics: Vec<Diagnostic>,
    /// Why a check could not run. What was found before it is reported all the same.
    pub failures: Vec<anyhow::Error>,
    /// `None` if there is an error or a failure.
    pub ready: Option<Ready>,
}

/// A job that has been built, and has passed every guard.
pub struct Ready {
    job: Job,
    programs: Programs,
    record: ApplyRecord,
}

struct Programs {
    kubectl: Kubectl,
    flux: Option<Flux>,
    helm: Option<Helm>,
}

pub fn prepare(options: &Options, context: &Context) -> Result<Preparation> {
    let mut found = Preparation::default();
    let Some(mut job) = Job::read(options, context, &mut found.diagnostics)? else {
        return Ok(found);
    };
    let Some(programs) = find_programs(&job, options, &mut found.failures) else {
        return Ok(found);
    };
    match build_and_guard(&mut job, &programs, context, &mut found.diagnostics) {
        Err(failure) => found.failures.push(failure),
        Ok(None) => {}
        Ok(Some(record)) => found.ready = Some(Ready { job, programs, record }),
    }
    Ok(found)
}

impl Ready {
    pub fn cluster(&self) -> &str {
        &self.job.cluster.name
    }

    /// An error from `on_event` stops it.
    pub fn run(
        mut self,
        options: &Options,
        on_event: &mut dyn FnMut(Event<'_>) -> Result<()>,
    ) -> Result<()> {
        let Programs { kubectl, helm, .. } = self.programs;
        if !options.dry_run {
            self.record.take(&self.job.cluster.name, &self.job.owner, &kubectl)?;
        }
        let record = Mutex::new(self.record);
        schedule::run(&Runner { job: &self.job, options, kubectl, helm, record }, on_event)
    }
}

/// Returns `None` if it has added an error.
fn build_and_guard(
    job: &mut Job,
    Programs { kubectl, flux, .. }: &Programs,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<ApplyRecord>> {
    let mut builder = Builder::new(Strictness::Fails, &context.progress);
    check_all(slice::from_ref(&job.subject), &mut builder)?.add_to(diagnostics);
    let is_sound = !has_error(diagnostics);
    diagnostics.extend(guard::check_checkout(job)?);
    if !is_sound {
        return Ok(None);
    }
    let record = ApplyRecord::read(kubectl).context("cannot reach the cluster")?;

    let keyring = context.keyring_with_command();
    let lacks_key = |error: &Diagnostic| error.code == Some(Code::NEEDS_PRIVATE_KEY);
    for task in &mut job.tasks {
        let Err(error) = task.build(&mut builder, flux.as_ref(), &keyring) else { continue };
        // A missing private key is one mistake, however many steps need it.
        if !(lacks_key(&error) && diagnostics.iter().any(lacks_key)) {
            diagnostics.push(error);
        }
    }
    diagnostics.extend(guard::check_cluster(job, &record, kubectl)?);
    Ok((!has_error(diagnostics)).then_some(record))
}

/// Returns `None` if it has added those that are missing or too old to `failures`.
fn find_programs(
    job: &Job,
    options: &Options,
    failures: &mut Vec<anyhow::Error>,
) -> Option<Programs> {
    let steps = || job.tasks.iter().map(|task| &task.step);
    let needs_flux =
        steps().any(|step| matches!(step.payload, Payload::Artifact(_) | Payload::Folder(_)));
    let needs_helm = steps().any(|step| matches!(step.payload, Payload::Chart(_)));
    let kubectl = Kubectl::new(&options.server);
    let flux = needs_flux.then(Flux::new).transpose();
    let helm = needs_helm.then(|| Helm::new(&options.server)).transpose();
    match (kubectl, flux, helm) {
        (Ok(kubectl), Ok(flux), Ok(helm)) => Some(Programs { kubectl, flux, helm }),
        (kubectl, flux, helm) => {
            failures.extend([kubectl.err(), flux.err(), helm.err()].into_iter().flatten());
            None
        }
    }
}
