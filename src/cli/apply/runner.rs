//! Applies the steps in order, and waits for each.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::build::Task;
use super::options::Options;
use crate::api::flux::{CREATE_ONLY, RECREATE, has_marker};
use crate::cli::claim::Claim;
use crate::cli::colour::Colour;
use crate::cli::console::Console;
use crate::cli::live;
use crate::cli::programs::{Helm, Kubectl, stub};
use crate::config::rules;
use crate::diagnostic::abbreviate;
use crate::krm::Identity;
use crate::layout::RELEASE_LABEL;
use crate::plan::{Chart, Cluster, Payload, Step};
use crate::secrets;
use crate::yaml::Node;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A hub gives some steps less, since it tries them again.
const MIN_TIMEOUT: &str = "5m";

pub struct Runner<'r, 'c> {
    pub options: &'r Options,
    pub kubectl: Kubectl,
    pub helm: Option<Helm>,
    pub claim: Claim,
    pub console: &'r mut Console<'c>,
}

impl Runner<'_, '_> {
    pub fn run(&mut self, cluster: &Cluster, owner: &str, tasks: &[Task]) -> Result<()> {
        if !self.options.dry_run {
            self.claim.take(&cluster.name, owner, &self.kubectl)?;
        }
        for (number, task) in (1..).zip(tasks) {
            let what = match (&task.step.payload, &task.objects[..]) {
                (Payload::Chart(chart), _) => format!("the chart {} {}", chart.name, chart.version),
                (_, objects) => {
                    abbreviate(&objects.iter().map(Identity::of).collect::<Vec<_>>(), 3).join(", ")
                }
            };
            self.console.print_line(format!(
                "[{number}/{}] {}: {what}",
                tasks.len(),
                task.step.name
            ))?;
            if !self.options.dry_run {
                self.run_task(task)
                    .with_context(|| format!("the step `{}` failed", task.step.name))?;
            }
        }
        let outcome = match (self.options.dry_run, self.options.no_wait) {
            (true, _) => "Nothing was changed.".to_owned(),
            (_, true) => "Everything is applied. `bootstrap-cluster status` says when it is ready."
                .to_owned(),
            _ => {
                self.console.palette().paint(Colour::Green, &format!("{} is ready.", cluster.name))
            }
        };
        self.console.print_line(outcome)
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

    fn run_task(&mut self, Task { step, objects, digest, .. }: &Task) -> Result<()> {
        if let Payload::Chart(chart) = &step.payload {
            self.install(chart, step)?;
        }
        let is_first = |object: &&Node| {
            ["CustomResourceDefinition", "Namespace"].contains(&object["kind"].text())
        };
        let (first, rest): (Vec<&Node>, _) = objects.iter().partition(is_first);
        self.apply(&first, step)?;
        self.wait(&first.into_iter().cloned().collect::<Vec<_>>(), step)?;
        self.apply(&rest, step)?;
        digest.iter().try_for_each(|digest| self.claim.record(step, digest, &self.kubectl))?;
        if self.options.no_wait { Ok(()) } else { self.wait(&live::awaited(step, objects), step) }
    }

    fn apply(&self, objects: &[&Node], step: &Step) -> Result<()> {
        let (created, mut due): (Vec<&Node>, Vec<&Node>) =
            objects.iter().partition(|object| has_marker(object, CREATE_ONLY));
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
                self.console.print_line(format!("      waiting for {first}"))?;
                shown.clone_from(first);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn install(&self, chart: &Chart, step: &Step) -> Result<()> {
        if live::is_installed(chart, &self.kubectl)? {
            return Ok(());
        }
        // An interrupted run leaves a pending revision, with which helm refuses to go on. Deleting
        // its record uninstalls nothing.
        for (name, status) in live::revisions(chart, RELEASE_LABEL, &self.kubectl)? {
            if status.starts_with("pending-") {
                self.kubectl.delete(&[&stub("v1", "Secret", &chart.namespace, &name)])?;
            }
        }
        let timeout = (chart.wait && !self.options.no_wait).then(|| self.timeout(step));
        self.helm
            .iter()
            .try_for_each(|helm| helm.install(chart, &live::release_label(chart), timeout))
    }
}
