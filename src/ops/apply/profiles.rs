//! Waits, after the last step, until the cluster has applied its profiles.

use std::collections::HashSet;
use std::thread;
use std::time::Instant;

use anyhow::{Result, bail};
use humantime::format_duration;

use super::runner::{MIN_TIMEOUT, Notice, POLL_INTERVAL, Runner};
use super::schedule::Event;
use crate::ops::live::fault::{Fault, Waiting};
use crate::ops::live::remedy;
use crate::ops::live::revision::Commits;

/// They run one after another, so each gets the whole timeout.
pub fn wait(
    Runner { job, options, kubectl, .. }: &Runner<'_>,
    on_event: &mut dyn FnMut(Event<'_>) -> Result<()>,
) -> Result<()> {
    let commits = Commits::of(job.git_paths.as_ref().map(|paths| paths.root.as_path()));
    let timeout = options.timeout.unwrap_or(MIN_TIMEOUT);
    let mut awaited = HashSet::new();
    let mut since = Instant::now();
    loop {
        let Waiting { step, fault: Fault { message, remedy, .. } } =
            match job.profiles.check(kubectl, &commits) {
                // The package has been pushed, so a commit that the checkout lacks is a later one.
                Ok(found) => match found.waiting {
                    Some(waiting) if !found.is_only_ahead => waiting,
                    _ => return Ok(()),
                },
                Err(error) => Fault::new(error.to_string(), remedy::of_access(&error.to_string()))
                    .of_cluster(),
            };
        let subject = step.unwrap_or(job.cluster.name.clone());
        if awaited.insert(subject.clone()) {
            since = Instant::now();
        }
        if since.elapsed() >= timeout {
            bail!(
                "the steps are done, but after {} the cluster is still waiting for {message}; {remedy}",
                format_duration(timeout)
            );
        }
        on_event(Event::Notice { subject: &subject, notice: &Notice::WaitsFor(message) })?;
        thread::sleep(POLL_INTERVAL);
    }
}
