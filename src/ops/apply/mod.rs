//! `apply DIR`: runs the steps of clusters that have no hub. Each is chosen, prepared and then run.

mod build;
mod change;
mod choice;
mod guard;
mod job;
mod options;
mod profiles;
mod programs;
mod runner;
mod schedule;
mod secret_values;

use std::slice;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use self::job::Job;
use self::programs::Programs;
use self::runner::Runner;
use self::secret_values::SecretValues;
use super::build::{Builder, Strictness};
use super::check::check_all;
use super::context::Context;
use super::live::record::ApplyRecord;
use super::live::remedy;
use crate::diagnostic::{Code, Diagnostic, has_error};

pub use self::change::Change;
pub use self::choice::{Target, choose};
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

pub fn prepare(Target { mut job, server }: Target, context: &Context) -> Preparation {
    let mut found = Preparation::default();
    let programs =
        match Programs::find(&Vec::from_iter(job.tasks.iter().map(|task| &task.step)), &server) {
            Ok(programs) => programs,
            Err(failures) => return Preparation { failures, ..found },
        };
    match build_and_guard(&mut job, &programs, context, &mut found.diagnostics) {
        Err(failure) => found.failures.push(failure),
        Ok(None) => {}
        Ok(Some(record)) => found.ready = Some(Ready { job, programs, record }),
    }
    found
}

impl Ready {
    /// An error from `on_event` stops it.
    pub fn run(
        self,
        options: &Options,
        on_event: &mut dyn FnMut(Event<'_>) -> Result<()>,
    ) -> Result<()> {
        let Ready { job, programs: Programs { kubectl, helm, .. }, mut record } = self;
        let before = record.clone();
        if !options.dry_run {
            record.take(&job.cluster.name, &job.owner, &kubectl)?;
        }
        let runner = Runner { job: &job, options, kubectl, helm, record: Mutex::new(record) };
        let changes: Vec<Change> = job
            .tasks
            .par_iter()
            .map(|task| runner.change_by(task, &before))
            .collect::<Result<_>>()?;
        schedule::run(&runner, &changes, on_event)?;
        if options.dry_run || options.no_wait {
            return Ok(());
        }
        // A source stays ready on a wrong login until its next fetch.
        if job
            .tasks
            .iter()
            .zip(&changes)
            .any(|(task, change)| *change == Change::Changed && !task.step.secrets().is_empty())
        {
            job.profiles.request_fetch(&runner.kubectl)?;
        }
        profiles::wait(&runner, on_event)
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
    let record =
        programs.kubectl.log_in(context.prompt).and_then(|()| ApplyRecord::read(&programs.kubectl));
    let record = record.map_err(|error| remedy::unreachable("cannot reach the cluster", &error))?;
    diagnostics.extend(guard::check_cluster(job, &record, &programs.kubectl)?);
    Ok((!has_error(diagnostics)).then_some(record))
}
