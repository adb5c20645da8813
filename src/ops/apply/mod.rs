//! `apply DIR`: runs the steps of a cluster that has no hub.

mod build;
mod guard;
mod job;
mod options;
mod programs;
mod runner;
mod schedule;
mod secret_values;

use std::slice;
use std::sync::Mutex;

use anyhow::{Context as _, Result};

use self::job::Job;
use self::programs::Programs;
use self::runner::Runner;
use self::secret_values::SecretValues;
use super::build::{Builder, Strictness};
use super::check::check_all;
use super::context::Context;
use super::live::record::ApplyRecord;
use crate::diagnostic::{Code, Diagnostic, has_error};

pub use self::options::Options;
pub use self::runner::Notice;
pub use self::schedule::Event;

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

pub fn prepare(options: &Options, context: &Context) -> Result<Preparation> {
    let mut found = Preparation::default();
    let Some(mut job) = Job::read(options, context, &mut found.diagnostics)? else {
        return Ok(found);
    };
    let programs = match Programs::find(
        &Vec::from_iter(job.tasks.iter().map(|task| &task.step)),
        &options.server,
    ) {
        Ok(programs) => programs,
        Err(failures) => return Ok(Preparation { failures, ..found }),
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
    programs: &Programs,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<ApplyRecord>> {
    let mut builder = Builder::new(Strictness::Fails, &context.progress);
    check_all(slice::from_ref(&job.subject), &mut builder)?.add_to(diagnostics);
    let is_sound = !has_error(diagnostics);
    diagnostics.extend(guard::check_checkout(job)?);
    let secrets = SecretValues::new(context);
    let missing =
        Vec::from_iter(job.tasks.iter().flat_map(|task| secrets.missing_variables(&task.step)));
    if !is_sound || !missing.is_empty() {
        diagnostics.extend(job.cluster.locate_all(missing));
        return Ok(None);
    }
    let lacks_key = |error: &Diagnostic| error.code == Some(Code::NEEDS_PRIVATE_KEY);
    for task in &mut job.tasks {
        let Err(error) = task.build(&mut builder, programs, &secrets) else { continue };
        // A missing private key is one mistake, however many steps need it.
        if !(lacks_key(&error) && diagnostics.iter().any(lacks_key)) {
            diagnostics.push(error);
        }
    }
    let record = ApplyRecord::read(&programs.kubectl).context("cannot reach the cluster")?;
    diagnostics.extend(guard::check_cluster(job, &record, &programs.kubectl)?);
    Ok((!has_error(diagnostics)).then_some(record))
}
