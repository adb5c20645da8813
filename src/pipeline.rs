//! The whole flow, from a package and its configs to the changes that they call for.

use std::time::SystemTime;

use indexmap::IndexSet;

use crate::config::{self, Cluster, Document, Fleet};
use crate::deliver::{self, Delivery};
use crate::krm::{Changes, Finding, Package, Severity, has_error};
use crate::merge::{self, UserListings};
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
    let clusters: Vec<&Cluster> = fleet.clusters.iter().collect();
    let mut later = Vec::new();

    // Plan and deliver.
    let mut deliveries = parallel::map(clusters.clone(), |cluster| {
        deliver::deliver(cluster, sections::plan(cluster, package))
    });
    let needs: Vec<_> =
        deliveries.iter_mut().map(|delivery| std::mem::take(&mut delivery.needs)).collect();

    // Seal: first the sources that clusters share, then each cluster's own Secrets.
    let sealer = Sealer::new(package, environment.keyring, environment.now);
    let outputs = deliveries.iter().map(|delivery| delivery.outputs.as_slice());
    let sources = Sources::prepare(&sealer, clusters.iter().copied().zip(outputs), &mut later);
    let listings = UserListings::of(package);
    let finished =
        parallel::map(clusters.iter().zip(deliveries).collect(), |(cluster, delivery)| {
            let Delivery { outputs, generates_key, synced_folders, mut findings, .. } = delivery;
            let sealed = seal::seal(
                cluster,
                outputs,
                generates_key,
                &synced_folders,
                &sources,
                &mut findings,
            );
            let update =
                merge::compare(cluster, sealed, &synced_folders, package, &listings, &mut findings);
            (environment.progress)(clusters.len());
            (
                update,
                findings.into_iter().map(|finding| cluster.locate(finding)).collect::<Vec<_>>(),
            )
        });

    // Merge.
    let (updates, found): (Vec<_>, Vec<_>) = finished.into_iter().unzip();
    later.extend(found.into_iter().flatten());
    let changes = merge::combine(package, &fleet.clusters, updates, sources.rewritten, &mut later);
    let present = clusters.iter().filter(|cluster| !cluster.is_absent());
    let names: Vec<&str> = present.map(|cluster| cluster.name.as_str()).collect();
    later.extend(deliver::summary(&names, needs.iter().flatten()));

    report(&fleet, later, findings);
    if has_error(findings) { Changes::none(package.items.len()) } else { changes }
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
