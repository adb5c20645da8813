//! Applies the steps in order, and waits for each.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::build::Task;
use super::job::Job;
use super::options::Options;
use crate::api::flux::{RECREATE, has_marker};
use crate::config::rules;
use crate::krm::{Identity, ObjectExt};
use crate::layout::{RELEASE_LABEL, REVISION_LABEL};
use crate::ops::live::record::ApplyRecord;
use crate::ops::live::release::{Action, Release};
use crate::ops::live::{self, label};
use crate::plan::values::OpenValues;
use crate::plan::{Chart, Payload, Step};
use crate::secrets;
use crate::tools::{Helm, Kubectl, stub};
use crate::yaml::Node;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A hub gives some steps less, since it tries them again.
const MIN_TIMEOUT: &str = "5m";

pub enum Event<'e> {
    /// `number` counts from 1.
    Starts { number: usize, total: usize, step: &'e Step, objects: Vec<Identity> },
    /// The first reason why the step is not ready has changed.
    WaitsFor(&'e str),
    /// Something else has taken the step's release over.
    LeavesAlone(&'e str),
}

pub struct Runner<'r> {
    pub job: &'r Job,
    pub options: &'r Options,
    pub kubectl: Kubectl,
    pub helm: Option<Helm>,
    pub record: ApplyRecord,
    pub on_event: &'r mut dyn FnMut(Event<'_>) -> Result<()>,
}

impl Runner<'_> {
    pub fn run(&mut self) -> Result<()> {
        let Job { cluster, owner, tasks, .. } = self.job;
        if !self.options.dry_run {
            self.record.take(&cluster.name, owner, &self.kubectl)?;
        }
        for (number, task) in (1..).zip(tasks) {
            let objects = task.objects.iter().map(Identity::of).collect();
            (self.on_event)(Event::Starts {
                number,
                total: tasks.len(),
                step: &task.step,
                objects,
            })?;
            self.run_task(task).with_context(|| format!("the step `{}` failed", task.step.name))?;
        }
        Ok(())
    }

    fn timeout<'s>(&'s self, step: &'s Step) -> &'s str {
        let is_short =
            !step.is_user_ordered && rules::seconds(&step.timeout) < rules::seconds(MIN_TIMEOUT);
        self.options.timeout.as_deref().unwrap_or(if is_short {
            MIN_TIMEOUT
        } else {
            &step.timeout
        })
    }

    fn run_task(&mut self, Task { step, objects, digest, values, .. }: &Task) -> Result<()> {
        if let Payload::Chart(chart) = &step.payload {
            return self.run_chart(chart, values.as_ref(), step);
        }
        if self.options.dry_run {
            return Ok(());
        }
        let is_first =
            |object: &&Node| ["CustomResourceDefinition", "Namespace"].contains(&object.kind());
        let (first, rest): (Vec<&Node>, _) = objects.iter().partition(is_first);
        self.apply(&first, step)?;
        self.wait(&first.into_iter().cloned().collect::<Vec<_>>(), step)?;
        self.apply(&rest, step)?;
        if let Some(digest) = digest {
            self.record.note_applied(step, digest, &self.kubectl)?;
        }
        if self.options.no_wait { Ok(()) } else { self.wait(&live::awaited(step, objects), step) }
    }

    fn apply(&self, objects: &[&Node], step: &Step) -> Result<()> {
        let (created, mut due): (Vec<&Node>, Vec<&Node>) =
            objects.iter().partition(|object| self.job.only_creates(object));
        due.splice(..0, live::missing(&created, &self.kubectl.get(&created)?));
        let (secrets, others): (Vec<&Node>, Vec<&Node>) =
            due.into_iter().partition(|object| Identity::of(object).is("", "Secret"));
        for secret in secrets {
            let result = match self.kubectl.apply(&[secret]) {
                // A Secret's type cannot be changed in place.
                Err(_)
                    if (step.force || has_marker(secret, RECREATE))
                        && self.has_other_type(secret)? =>
                {
                    self.kubectl.delete(&[secret]).and_then(|()| self.kubectl.apply(&[secret]))
                }
                result => result,
            };
            result.map_err(|error| anyhow!(secrets::redact(&error.to_string(), [secret])))?;
        }
        self.kubectl.apply(&others)
    }

    fn has_other_type(&self, secret: &Node) -> Result<bool> {
        let wanted = secret["type"].as_str().unwrap_or("Opaque");
        Ok(self.kubectl.get(&[secret])?.iter().any(|live| live["type"].text() != wanted))
    }

    fn wait(&mut self, objects: &[Node], step: &Step) -> Result<()> {
        let timeout = self.timeout(step).to_owned();
        let deadline =
            Instant::now() + Duration::from_secs_f64(rules::seconds(&timeout).unwrap_or_default());
        let mut shown = String::new();
        loop {
            // A CNI or a new webhook may make the API server unreachable for a moment.
            let problems = live::problems(objects, &self.kubectl)
                .unwrap_or_else(|error| vec![error.to_string()]);
            let Some(first) = problems.first() else { return Ok(()) };
            if Instant::now() >= deadline {
                bail!(
                    "after {timeout}, it is still waiting for:\n  {}\nFix the cause, and run `apply` again.",
                    problems.join("\n  ")
                );
            }
            if *first != shown {
                (self.on_event)(Event::WaitsFor(first))?;
                shown.clone_from(first);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn run_chart(&mut self, chart: &Chart, values: Option<&OpenValues>, step: &Step) -> Result<()> {
        // It is read again, since an earlier step may have started a Flux that installs it.
        let Release { mut revisions, action } = Release::read(chart, &self.kubectl)?;
        let helm = self.helm.as_ref().context("helm is missing")?;
        let timeout = (chart.wait && !self.options.no_wait).then(|| self.timeout(step));
        match action {
            Action::Nothing => Ok(()),
            Action::Leave { found } => (self.on_event)(Event::LeavesAlone(&found)),
            Action::Refuse { found, remedy } => bail!("{found}; {remedy}"),
            Action::Install | Action::Uninstall if self.options.dry_run => Ok(()),
            Action::Uninstall => helm.uninstall(chart, timeout),
            Action::Install => {
                // An interrupted run leaves a pending revision, with which helm refuses to go on.
                // Deleting its record uninstalls nothing.
                while let Some(pending) = revisions.pop_if(|last| last.is_pending()) {
                    let secret = stub("v1", "Secret", &chart.namespace, &pending.secret);
                    self.kubectl.delete(&[&secret])?;
                }
                let number = revisions.last().map_or(1, |last| last.number + 1);
                let digest = label::digest(chart);
                let labels = format!("{RELEASE_LABEL}={digest},{REVISION_LABEL}={number}");
                let OpenValues { values, secret } =
                    values.context("the chart has not been built")?;
                helm.install(chart, values, &labels, timeout)
                    .map_err(|error| anyhow!(secrets::redact(&error.to_string(), [secret])))
            }
        }
    }
}
