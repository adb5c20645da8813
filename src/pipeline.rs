//! The whole flow, from a package and its configs to the changes that they call for.

use std::time::SystemTime;

use indexmap::IndexSet;

use crate::config::{self, Cluster, Document, Fleet};
use crate::deliver::{self, Delivery, Need};
use crate::krm::{Changes, Finding, Package, Severity, has_error};
use crate::merge::{self, Update, UserListings};
use crate::model::Output;
use crate::seal::{self, Keyring, Sealer, Sources};
use crate::{parallel, sections};

/// All that a run takes from the world outside its input.
pub struct Environment<'e> {
    pub keyring: &'e Keyring,
    pub now: SystemTime,
    /// Called once for each finished cluster, with the number of clusters.
    pub progress: &'e (dyn Fn(usize) + Sync),
}

/// After an error among `findings`, which may come with some, nothing changes.
pub fn run(
    package: &Package<'_>,
    configs: Vec<Document>,
    environment: &Environment<'_>,
    findings: &mut Vec<Finding>,
) -> Changes {
    // Configure. A mistake leaves a blank, so that the later checks still run.
    let fleet = config::read(configs, package);
    let sealer = Sealer::new(package, environment.keyring, environment.now);
    let listings = UserListings::of(package);
    let finish = |cluster: &Cluster, delivery: Delivery, sources: &Sources<'_>| {
        (environment.progress)(fleet.clusters.len());
        seal_and_compare(cluster, delivery, sources, package, &listings)
    };

    // Plan and deliver. What draws on no source is sealed at once, so a fleet is never all in memory.
    let mut sources = Sources::new(&sealer);
    let stages = parallel::map(fleet.clusters.iter().collect(), |cluster| {
        let delivery = deliver::deliver(cluster, sections::plan(cluster, package));
        match Sources::are_named_by(&delivery.outputs) {
            true => (cluster, Stage::Waiting(delivery)),
            false => (cluster, Stage::Finished(finish(cluster, delivery, &sources))),
        }
    });

    // Seal the sources that clusters share, and then the rest.
    let mut later = Vec::new();
    sources.prepare(stages.iter().map(|(cluster, stage)| (*cluster, stage.outputs())), &mut later);
    let finished = parallel::map(stages, |(cluster, stage)| match stage {
        Stage::Waiting(delivery) => finish(cluster, delivery, &sources),
        Stage::Finished(finished) => finished,
    });

    // Merge.
    let (mut updates, mut needs) = (Vec::new(), Vec::new());
    for cluster in finished {
        updates.push(cluster.update);
        needs.extend(cluster.needs);
        later.extend(cluster.findings);
    }
    later.extend(seal::left_in_clear(package, &fleet.sealed_names));
    later.retain(|finding| !sources.has_outdated(finding));
    let changes = merge::combine(package, &fleet.clusters, updates, sources.rewritten, &mut later);
    later.extend(deliver::summary(&fleet.clusters, &needs));

    report(&fleet, later, findings);
    if has_error(findings) { Changes::none(package.items.len()) } else { changes }
}

enum Stage {
    Waiting(Delivery),
    Finished(Finished),
}

impl Stage {
    /// What is still to be sealed.
    fn outputs(&self) -> &[Output] {
        match self {
            Stage::Waiting(delivery) => &delivery.outputs,
            Stage::Finished(_) => &[],
        }
    }
}

struct Finished {
    update: Update,
    needs: Vec<Need>,
    findings: Vec<Finding>,
}

fn seal_and_compare(
    cluster: &Cluster,
    delivery: Delivery,
    sources: &Sources<'_>,
    package: &Package<'_>,
    listings: &UserListings,
) -> Finished {
    let Delivery { outputs, generates_key, synced_folders: folders, needs, mut findings } =
        delivery;
    let sealed = seal::seal(cluster, outputs, generates_key, &folders, sources, &mut findings);
    let update = merge::compare(cluster, sealed, &folders, package, listings, &mut findings);
    let findings = findings.into_iter().map(|finding| cluster.locate(finding)).collect();
    Finished { update, needs, findings }
}

/// Each finding once, the gravest first. A run that fails says nothing of what it would have done.
pub fn report(fleet: &Fleet, later: Vec<Finding>, findings: &mut Vec<Finding>) {
    let later = later.into_iter().filter(|finding| !fleet.mistakes.explains(finding));
    let all: IndexSet<Finding> =
        findings.drain(..).chain(fleet.mistakes.findings.iter().cloned()).chain(later).collect();
    findings.extend(all);
    findings.sort_by_key(|finding| finding.severity);
    if has_error(findings) {
        findings.retain(|finding| finding.severity == Severity::Error);
    }
}
