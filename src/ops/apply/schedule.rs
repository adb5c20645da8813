//! Starts each step as soon as those that it waits for are ready, as a hub does.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;

use anyhow::{Error, Result, ensure};
use indexmap::IndexMap;

use super::change::Change;
use super::runner::{Notice, POLL_INTERVAL, Runner};
use crate::krm::Identity;
use crate::ops::live::remedy;
use crate::plan::{Cluster, Step};

pub enum Event<'e> {
    /// `number` counts from 1.
    Starts { number: usize, total: usize, step: &'e Step, objects: Vec<Identity>, change: Change },
    /// It is repeated every second for as long as it holds. `subject` is a step, or a profile.
    Notice { subject: &'e str, notice: &'e Notice },
}

enum Message {
    Notice(Notice),
    Finished(Result<()>),
}

/// After a failure, no further step starts, and those that run are given their time.
/// `changes` has one entry for each task.
pub fn run(
    runner: &Runner<'_>,
    changes: &[Change],
    on_event: &mut dyn FnMut(Event<'_>) -> Result<()>,
) -> Result<()> {
    let total = runner.job.tasks.len();
    // A dry run only lists the steps, and does so in their order.
    let limit = if runner.options.dry_run { 1 } else { total };
    let mut waiting = Vec::from_iter(runner.job.tasks.iter().zip(changes));
    let mut ready: HashSet<&String> = HashSet::new();
    let mut running: IndexMap<&str, Option<Notice>> = IndexMap::new();
    let mut failures: Vec<String> = Vec::new();
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            let due = waiting
                .iter()
                .position(|(task, _)| task.step.after.iter().all(|name| ready.contains(name)));
            if let Some(position) = due
                && running.len() < limit
                && failures.is_empty()
            {
                let (task, &change) = waiting.remove(position);
                let objects = task.objects.iter().map(Identity::of).collect();
                on_event(Event::Starts {
                    number: total - waiting.len(),
                    total,
                    step: &task.step,
                    objects,
                    change,
                })?;
                running.insert(&task.step.name, None);
                let sender = sender.clone();
                scope.spawn(move || {
                    let notify = |notice| _ = sender.send((&task.step, Message::Notice(notice)));
                    _ = sender.send((&task.step, Message::Finished(runner.run(task, &notify))));
                });
                continue;
            }
            if running.is_empty() {
                return anyhow::Ok(());
            }
            match messages.recv_timeout(POLL_INTERVAL) {
                Ok((step, Message::Notice(notice))) => _ = running.insert(&step.name, Some(notice)),
                Ok((step, Message::Finished(result))) => {
                    running.shift_remove(step.name.as_str());
                    match result {
                        Ok(()) => _ = ready.insert(&step.name),
                        Err(error) => failures.push(failure(step, &error, &runner.job.cluster)),
                    }
                }
                Err(_) => {}
            }
            for (subject, notice) in
                running.iter().filter_map(|(name, notice)| Some((name, notice.as_ref()?)))
            {
                on_event(Event::Notice { subject, notice })?;
            }
        }
    })?;
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn failure(step: &Step, error: &Error, cluster: &Cluster) -> String {
    let message = format!("{error:#}");
    let remedy = remedy::of_step(&message, step, cluster);
    format!("the step `{}` failed: {message}; {remedy}, and run `apply` again", step.name)
}
