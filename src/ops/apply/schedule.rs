//! Starts each step as soon as those that it waits for are ready, as a hub does.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Error, Result, anyhow};

use super::build::Task;
use super::runner::{Notice, Runner};
use crate::krm::Identity;
use crate::plan::Step;

pub enum Event<'e> {
    /// `number` counts from 1.
    Starts {
        number: usize,
        total: usize,
        step: &'e Step,
        objects: Vec<Identity>,
    },
    Notice {
        step: &'e Step,
        notice: Notice,
    },
}

enum Message {
    Notice(Notice),
    Finished(Result<()>),
}

/// After a failure, no further step starts, and those that run are given their time.
pub fn run(runner: &Runner<'_>, on_event: &mut dyn FnMut(Event<'_>) -> Result<()>) -> Result<()> {
    let total = runner.job.tasks.len();
    // A dry run only lists the steps, and does so in their order.
    let limit = if runner.options.dry_run { 1 } else { total };
    let mut waiting: Vec<&Task> = runner.job.tasks.iter().collect();
    let mut ready: HashSet<&String> = HashSet::new();
    let mut running = 0;
    let mut failures: Vec<Error> = Vec::new();
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            let is_due = |task: &&Task| task.step.after.iter().all(|name| ready.contains(name));
            if let Some(position) = waiting.iter().position(is_due)
                && running < limit
                && failures.is_empty()
            {
                let task = waiting.remove(position);
                let objects = task.objects.iter().map(Identity::of).collect();
                on_event(Event::Starts {
                    number: total - waiting.len(),
                    total,
                    step: &task.step,
                    objects,
                })?;
                running += 1;
                let sender = sender.clone();
                scope.spawn(move || {
                    let notify = |notice| _ = sender.send((task, Message::Notice(notice)));
                    _ = sender.send((task, Message::Finished(runner.run(task, &notify))));
                });
                continue;
            }
            if running == 0 {
                return anyhow::Ok(());
            }
            let (Task { step, .. }, message) = messages.recv()?;
            match message {
                Message::Notice(notice) => on_event(Event::Notice { step, notice })?,
                Message::Finished(result) => {
                    running -= 1;
                    match result.with_context(|| format!("the step `{}` failed", step.name)) {
                        Ok(()) => _ = ready.insert(&step.name),
                        Err(failure) => failures.push(failure),
                    }
                }
            }
        }
    })?;
    let lines: Vec<String> = failures.iter().map(|failure| format!("{failure:#}")).collect();
    if lines.is_empty() { Ok(()) } else { Err(anyhow!(lines.join("\n"))) }
}
