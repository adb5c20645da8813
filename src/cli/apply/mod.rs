//! `apply DIR`: runs the steps of a cluster that has no hub.

mod build;
mod guard;
mod options;
mod runner;

use anyhow::{Context, Result, bail, ensure};

use self::build::Task;
pub use self::options::Options;
use self::runner::Runner;
use super::claim::{self, Claim};
use super::console::{Console, Exit};
use super::folder::Workspace;
use super::programs::{Flux, Helm, Kubectl};
use super::{packages, planned};
use crate::diagnostic::{abbreviate, has_error, shell_word};
use crate::pipeline::PlannedCluster;
use crate::plan::{Cluster, Payload, State};

struct Job {
    cluster: Cluster,
    owner: String,
    tasks: Vec<Task>,
}

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let Some(Job { cluster, owner, mut tasks }) = read(options, console)? else {
        return Ok(Exit::Failure);
    };
    let uses = |is_kind: fn(&Task) -> bool| tasks.iter().any(is_kind);
    let needs_flux = uses(|task| {
        matches!(task.step.payload, Payload::Artifact(_)) || task.step.variables.is_some()
    });
    let needs_helm = uses(|task| matches!(task.step.payload, Payload::Chart(_)));
    let programs = (
        Kubectl::new(&options.server),
        needs_flux.then(Flux::new).transpose(),
        needs_helm.then(|| Helm::new(&options.server)).transpose(),
    );
    let (kubectl, flux, helm) = match programs {
        (Ok(kubectl), Ok(flux), Ok(helm)) => (kubectl, flux, helm),
        (kubectl, flux, helm) => {
            console.eprint(
                [kubectl.err(), flux.err(), helm.err()]
                    .iter()
                    .flatten()
                    .map(|error| format!("error: {error:#}")),
            );
            return Ok(Exit::Failure);
        }
    };
    let claim = Claim::read(&kubectl).context("cannot reach the cluster")?;
    guard::check(&cluster, &owner, &claim, &kubectl)?;
    // Everything that can fail without the cluster does so before the first change.
    let keyring = console.users_keyring();
    tasks.iter_mut().try_for_each(|task| task.build(&kubectl, flux.as_ref(), &keyring))?;
    Runner { options, kubectl, helm, claim, console }.run(&cluster, &owner, &tasks)?;
    Ok(Exit::Success)
}

/// Returns `None` if it has reported errors. The package is not locked afterwards.
fn read(options: &Options, console: &mut Console<'_>) -> Result<Option<Job>> {
    let (workspace, mut diagnostics) = (Workspace::open(&options.dir)?, Vec::new());
    let rendered = packages::render_all(
        &workspace,
        &console.users_keyring(),
        &console.progress(),
        console.discard(),
        &mut diagnostics,
    )?;
    console.report(&diagnostics);
    if has_error(&diagnostics) {
        return Ok(None);
    }
    let (mut names, mut chosen) = (Vec::new(), Vec::new());
    planned::each_package(&workspace, console, |planned| {
        let is_rendered =
            rendered.iter().all(|each| each.path != planned.path || each.edits.is_empty());
        for PlannedCluster { plan, pending, .. } in planned.clusters {
            names.push(plan.cluster.name.clone());
            let is_default = !plan.cluster.layout.has_hub();
            if options.cluster.as_ref().map_or(is_default, |name| *name == plan.cluster.name) {
                let tasks = plan
                    .steps
                    .into_iter()
                    .map(|step| Task::new(step, &plan.cluster, planned.package, planned.folder))
                    .collect();
                let owner = claim::owner(
                    &plan.cluster,
                    &plan.cluster.public_keys(planned.package, pending.has_generated_key),
                );
                chosen.push((Job { cluster: plan.cluster, owner, tasks }, is_rendered));
            }
        }
    })?;
    planned::check_selection(options.cluster.as_deref(), &names)?;
    if chosen.iter().any(|(job, _)| !job.cluster.is_absent()) {
        chosen.retain(|(job, _)| !job.cluster.is_absent());
    }
    if chosen.len() > 1 {
        let names: Vec<_> = chosen.iter().map(|(job, _)| &job.cluster.name).collect();
        bail!(
            "the config has several clusters; choose one of {} with --cluster",
            abbreviate(&names, 10).join(", ")
        );
    }
    let Some((job, is_rendered)) = chosen.pop().filter(|(job, _)| !job.cluster.layout.has_hub())
    else {
        bail!(
            "a hub applies these steps, and the two would overwrite each other; commit and push them, or set `delivery: direct`"
        );
    };
    ensure!(
        job.cluster.state == State::Present,
        "{} is suspended or absent; set `state: present`, and render",
        job.cluster.name
    );
    let dir = shell_word(&options.dir.to_string_lossy());
    ensure!(
        is_rendered,
        "the package is not rendered; run `bootstrap-cluster render {dir}`, then commit and push"
    );
    Ok(Some(job))
}
