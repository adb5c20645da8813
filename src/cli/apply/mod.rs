//! `apply DIR`: runs the steps of a cluster that has no hub.

mod build;
mod guard;
mod job;
mod options;
mod runner;

use anyhow::{Context, Result};

use self::job::Job;
pub use self::options::Options;
use self::runner::Runner;
use super::claim::Claim;
use super::console::{Console, Exit};
use super::programs::{Flux, Helm, Kubectl};
use crate::diagnostic::{Code, Diagnostic, has_error};
use crate::plan::Payload;

struct Programs {
    kubectl: Kubectl,
    flux: Option<Flux>,
    helm: Option<Helm>,
}

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let Some(mut job) = Job::read(options, console)? else { return Ok(Exit::Failure) };
    let Some(programs) = find_programs(&job, options, console) else { return Ok(Exit::Failure) };

    // What was found is reported even if a later check cannot run.
    let mut diagnostics = Vec::new();
    let claim = prepare(&mut job, &programs, console, &mut diagnostics);
    console.report(&diagnostics);
    let claim = claim?;
    if has_error(&diagnostics) {
        return Ok(Exit::Failure);
    }

    let Programs { kubectl, helm, .. } = programs;
    Runner { job: &job, options, kubectl, helm, claim, console }.run()?;
    Ok(Exit::Success)
}

/// Builds the steps and runs every guard. It changes nothing.
fn prepare(
    job: &mut Job,
    Programs { kubectl, flux, .. }: &Programs,
    console: &Console<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Claim> {
    diagnostics.extend(guard::check_checkout(job)?);
    let claim = Claim::read(kubectl).context("cannot reach the cluster")?;
    let keyring = console.keyring_with_command();
    let lacks_key = |error: &Diagnostic| error.code == Some(Code::NEEDS_PRIVATE_KEY);
    for task in &mut job.tasks {
        let Err(error) = task.build(kubectl, flux.as_ref(), &keyring) else { continue };
        // A missing private key is one mistake, however many steps need it.
        if !(lacks_key(&error) && diagnostics.iter().any(lacks_key)) {
            diagnostics.push(error);
        }
    }
    diagnostics.extend(guard::check_cluster(job, &claim, kubectl)?);
    Ok(claim)
}

/// Returns `None` if it has reported those that are missing or too old.
fn find_programs(job: &Job, options: &Options, console: &mut Console<'_>) -> Option<Programs> {
    let steps = || job.tasks.iter().map(|task| &task.step);
    let needs_flux = steps()
        .any(|step| matches!(step.payload, Payload::Artifact(_)) || step.variables.is_some());
    let needs_helm = steps().any(|step| matches!(step.payload, Payload::Chart(_)));
    let kubectl = Kubectl::new(&options.server);
    let flux = needs_flux.then(Flux::new).transpose();
    let helm = needs_helm.then(|| Helm::new(&options.server)).transpose();
    match (kubectl, flux, helm) {
        (Ok(kubectl), Ok(flux), Ok(helm)) => Some(Programs { kubectl, flux, helm }),
        (kubectl, flux, helm) => {
            let errors = [kubectl.err(), flux.err(), helm.err()];
            console.eprint(errors.iter().flatten().map(|error| format!("error: {error:#}")));
            None
        }
    }
}
