//! Applies one step, tries again within its timeout, and waits until it is healthy.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use humantime::format_duration;

use super::build::Task;
use super::job::Job;
use super::options::Options;
use crate::api::flux::{RECREATE, has_marker};
use crate::api::meta::stub;
use crate::config::rules;
use crate::diagnostic::abbreviate;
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

pub const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A hub waits longer between tries, since it has many clusters.
const MAX_RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// A hub gives some steps less, since it never gives up.
pub const MIN_TIMEOUT: Duration = Duration::from_secs(300);

/// What a step has to say while it runs.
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
    timeout: Duration,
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
        let attempt = &Attempt { timeout, deadline: Instant::now() + timeout, notify };
        if let Some(chart) = step.release() {
            return self.run_chart(chart, values.as_ref(), step, attempt);
        }
        if self.options.dry_run {
            return Ok(());
        }
        let is_first =
            |object: &&Node| ["CustomResourceDefinition", "Namespace"].contains(&object.kind());
        let (first, rest): (Vec<&Node>, _) = objects.iter().partition(is_first);
        let pause = rules::length_of(step.retry_interval()).min(MAX_RETRY_INTERVAL);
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

    fn timeout(&self, step: &Step) -> Duration {
        let own = rules::length_of(&step.timeout);
        self.options.timeout.unwrap_or(if step.is_user_ordered {
            own
        } else {
            own.max(MIN_TIMEOUT)
        })
    }

    /// An operator may register its CRDs, or start its webhook, after its own step is ready.
    fn retry(
        &self,
        pause: Duration,
        attempt: &Attempt<'_>,
        work: impl Fn() -> Result<()>,
    ) -> Result<()> {
        loop {
            let Err(error) = work() else { return Ok(()) };
            if self.options.no_wait || Instant::now() + pause >= attempt.deadline {
                return Err(error);
            }
            // helm reports its progress first.
            let reason = error.to_string().lines().last().unwrap_or_default().to_owned();
            (attempt.notify)(Notice::Retries(reason));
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
        loop {
            let problems = match self.kubectl.get(&Vec::from_iter(objects)) {
                Ok(live) => live::problems(objects, &live),
                // A CNI or a new webhook may make the API server unreachable for a moment.
                Err(error) => vec![error.to_string()],
            };
            let Some(first) = problems.first() else { return Ok(()) };
            if Instant::now() >= attempt.deadline {
                bail!(
                    "after {}, it is still waiting for {}",
                    format_duration(attempt.timeout),
                    abbreviate(&problems, 5).join(", and ")
                );
            }
            (attempt.notify)(Notice::WaitsFor(first.clone()));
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
        match self.release(chart, values)?.action {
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
                self.retry(rules::length_of(step.retry_interval()), attempt, || {
                    (attempt.notify)(Notice::WaitsFor("helm to install it".to_owned()));
                    let installed = self.install(chart, values, helm, attempt);
                    installed
                        .map_err(|error| anyhow!(secrets::redact(&format!("{error:#}"), [secret])))
                })?;
            }
        }
        Ok(())
    }

    pub fn release(&self, chart: &Chart, values: Option<&OpenValues>) -> Result<Release> {
        let mut release = Release::read(chart, &self.kubectl)?;
        // A digest of a variable's value would let anyone test guesses, so the release is asked.
        if let (Action::Nothing, Some(values), Some(helm)) = (&release.action, values, &self.helm)
            && chart.follows_environment()
            && !values.has_secrets_in(&helm.values(chart)?)
        {
            release.action = Action::Install;
        }
        Ok(release)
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
