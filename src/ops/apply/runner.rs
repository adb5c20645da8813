//! Applies one step, tries again within its timeout, and waits until it is healthy.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::build::Task;
use super::job::Job;
use super::options::Options;
use crate::api::flux::{RECREATE, has_marker};
use crate::api::meta::stub;
use crate::config::rules;
use crate::krm::{Identity, ObjectExt};
use crate::layout::{RELEASE_LABEL, REVISION_LABEL};
use crate::ops::live::record::ApplyRecord;
use crate::ops::live::release::{Action, Release};
use crate::ops::live::{self, history, label};
use crate::plan::values::OpenValues;
use crate::plan::{Chart, Step};
use crate::secrets;
use crate::tools::{Helm, Kubectl};
use crate::yaml::Node;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A hub waits longer between tries, since it has many clusters.
const MAX_RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// A hub gives some steps less, since it never gives up.
const MIN_TIMEOUT: &str = "5m";

/// What a step has to say while it runs. It says so again only if the reason changes.
pub enum Notice {
    WaitsFor(String),
    Retries(String),
    /// Something else has taken the step's release over.
    LeavesAlone(String),
}

pub struct Runner<'r> {
    pub job: &'r Job,
    pub options: &'r Options,
    pub kubectl: Kubectl,
    pub helm: Option<Helm>,
    pub record: Mutex<ApplyRecord>,
}

/// One step's time, and its way to the user.
struct Attempt<'a> {
    timeout: &'a str,
    deadline: Instant,
    notify: &'a dyn Fn(Notice),
}

impl Runner<'_> {
    pub fn run(
        &self,
        Task { step, objects, digest, values, .. }: &Task,
        notify: &dyn Fn(Notice),
    ) -> Result<()> {
        let timeout = self.timeout(step);
        let attempt = &Attempt { timeout, deadline: Instant::now() + duration(timeout), notify };
        if let Some(chart) = step.chart().filter(|chart| !chart.is_only_crds) {
            return self.run_chart(chart, values.as_ref(), step, attempt);
        }
        if self.options.dry_run {
            return Ok(());
        }
        let is_first =
            |object: &&Node| ["CustomResourceDefinition", "Namespace"].contains(&object.kind());
        let (first, rest): (Vec<&Node>, _) = objects.iter().partition(is_first);
        let pause = duration(&step.retry_interval).min(MAX_RETRY_INTERVAL);
        self.retry(pause, attempt, || self.apply(&first, step))?;
        self.wait(&Vec::from_iter(first.into_iter().cloned()), attempt)?;
        self.retry(pause, attempt, || self.apply(&rest, step))?;
        if let Some(digest) = digest {
            let mut record = self.record.lock().unwrap_or_else(PoisonError::into_inner);
            record.note_applied(step, digest, &self.kubectl)?;
        }
        if self.options.no_wait {
            Ok(())
        } else {
            self.wait(&live::awaited(step, objects), attempt)
        }
    }

    fn timeout<'s>(&'s self, step: &'s Step) -> &'s str {
        let is_short = !step.is_user_ordered && duration(&step.timeout) < duration(MIN_TIMEOUT);
        self.options.timeout.as_deref().unwrap_or(if is_short {
            MIN_TIMEOUT
        } else {
            &step.timeout
        })
    }

    /// An operator may register its CRDs, or start its webhook, after its own step is ready.
    fn retry(
        &self,
        pause: Duration,
        attempt: &Attempt<'_>,
        work: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let mut shown = String::new();
        loop {
            let Err(error) = work() else { return Ok(()) };
            if self.options.no_wait || Instant::now() + pause >= attempt.deadline {
                return Err(error);
            }
            // helm reports its progress first.
            let reason = error.to_string().lines().last().unwrap_or_default().to_owned();
            if reason != shown {
                (attempt.notify)(Notice::Retries(reason.clone()));
                shown = reason;
            }
            thread::sleep(pause);
        }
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

    fn wait(&self, objects: &[Node], attempt: &Attempt<'_>) -> Result<()> {
        let mut shown = String::new();
        loop {
            let problems = match self.kubectl.get(&Vec::from_iter(objects)) {
                Ok(live) => live::problems(objects, &live),
                // A CNI or a new webhook may make the API server unreachable for a moment.
                Err(error) => vec![error.to_string()],
            };
            let Some(first) = problems.first() else { return Ok(()) };
            if Instant::now() >= attempt.deadline {
                bail!(
                    "after {}, it is still waiting for:\n  {}\nFix the cause, and run `apply` again.",
                    attempt.timeout,
                    problems.join("\n  ")
                );
            }
            if *first != shown {
                (attempt.notify)(Notice::WaitsFor(first.clone()));
                shown.clone_from(first);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn run_chart(
        &self,
        chart: &Chart,
        values: Option<&OpenValues>,
        step: &Step,
        attempt: &Attempt<'_>,
    ) -> Result<()> {
        let helm = self.helm.as_ref().context("helm is missing")?;
        // It is read again, since an earlier step may have started a Flux that installs it.
        let mut action = Release::read(chart, &self.kubectl)?.action;
        // A digest of a variable's value would let anyone test guesses, so the release is asked.
        if let (Action::Nothing, Some(values)) =
            (&action, values.filter(|_| chart.follows_environment()))
            && !values.has_secrets_in(&helm.values(chart)?)
        {
            action = Action::Install;
        }
        match action {
            Action::Nothing => {}
            Action::Leave { found } | Action::HandedOver { found } => {
                (attempt.notify)(Notice::LeavesAlone(found))
            }
            Action::Refuse { found, remedy } => bail!("{found}; {remedy}"),
            Action::Install | Action::Uninstall if self.options.dry_run => {}
            Action::Uninstall => {
                helm.uninstall(chart, self.helm_timeout(chart, attempt).as_deref())?
            }
            Action::Install => {
                let OpenValues { values, secret } =
                    values.context("the chart has not been built")?;
                self.retry(duration(&step.retry_interval), attempt, || {
                    let installed = self.install(chart, values, helm, attempt);
                    installed
                        .map_err(|error| anyhow!(secrets::redact(&format!("{error:#}"), [secret])))
                })?;
            }
        }
        Ok(())
    }

    fn install(
        &self,
        chart: &Chart,
        values: &Node,
        helm: &Helm,
        attempt: &Attempt<'_>,
    ) -> Result<()> {
        let mut revisions = history::read(chart, &self.kubectl)?;
        // An interrupted run leaves a pending revision, with which helm refuses to go on.
        // Deleting its record uninstalls nothing.
        while let Some(pending) = revisions.pop_if(|last| last.is_pending()) {
            self.kubectl.delete(&[&stub("v1", "Secret", &chart.namespace, &pending.secret)])?;
        }
        // helm creates a chart's CRDs, and never upgrades them.
        if !revisions.is_empty() && !chart.options.skips_crds {
            let crds = helm.crds(chart, values).context("cannot read the chart's CRDs")?;
            self.kubectl.apply(&Vec::from_iter(&crds))?;
            self.wait(&crds, attempt)?;
        }
        let number = revisions.last().map_or(1, |last| last.number + 1);
        let labels = format!("{RELEASE_LABEL}={},{REVISION_LABEL}={number}", label::digest(chart));
        helm.install(chart, values, &labels, self.helm_timeout(chart, attempt).as_deref())
    }

    /// What is left of the step's time. `None` in order not to wait.
    fn helm_timeout(&self, chart: &Chart, attempt: &Attempt<'_>) -> Option<String> {
        let left = attempt.deadline.saturating_duration_since(Instant::now());
        (chart.wait && !self.options.no_wait).then(|| format!("{}s", left.as_secs() + 1))
    }
}

fn duration(text: &str) -> Duration {
    Duration::from_secs_f64(rules::seconds(text).unwrap_or_default())
}
