//! One look at the hub and at the clusters whose contexts are known.

use anyhow::Result;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::asked::Asked;
use super::hub::Hub;
use super::report::{ClusterStatus, Report};
use super::steps::Steps;
use super::{Status, orphans, own, prerequisites};
use crate::ops::live::fault::Fault;
use crate::ops::live::remedy;
use crate::ops::live::revision::Commits;
use crate::plan::Cluster;
use crate::tools::Kubectl;

/// A cluster that is down takes kubectl half a minute.
const CLUSTERS_AT_ONCE: usize = 8;

/// How a cluster itself is reached.
enum Access<'c> {
    /// With the context on the command line, or the current one.
    Given,
    Context(&'c str),
    OnlyHub,
}

impl Status {
    pub fn look(&self) -> Result<Report> {
        let commits = Commits::of(self.checkout.as_deref());
        let present =
            Vec::from_iter(self.selected.iter().filter(|each| !each.cluster().is_absent()));
        let mut report = Report {
            faults: self.faults.clone(),
            clusters: present.iter().map(|each| ClusterStatus::new(each.cluster())).collect(),
            ..Report::default()
        };
        let given_cluster = self.look_at_hub(&present, &commits, &mut report)?;

        let mut visits = Vec::new();
        for (asked, status) in present.iter().zip(&mut report.clusters) {
            if asked.cluster().is_suspended() {
                let fault = Fault::new("it is suspended", "set `state: present` to resume it");
                status.wait_for(Some(fault.lasting().of_cluster()));
                continue;
            }
            match self.access_to(asked.cluster(), given_cluster.as_deref()) {
                Access::Given => self
                    .visit(asked, &self.kubectl, &commits, status)
                    .map_err(|error| remedy::unreachable("cannot reach the cluster", &error))?,
                Access::Context(name) => {
                    visits.push((
                        asked,
                        status,
                        self.kubectl.for_server(self.kubectl.server().with_context(name)),
                    ));
                }
                Access::OnlyHub => {}
            }
        }
        ThreadPoolBuilder::new().num_threads(CLUSTERS_AT_ONCE).build()?.install(|| {
            visits.into_par_iter().with_max_len(1).for_each(|(asked, status, kubectl)| {
                if let Err(error) = self.visit(asked, &kubectl, &commits, status) {
                    let message = error.to_string().lines().last().unwrap_or_default().to_owned();
                    status.wait_for(Some(
                        Fault::new(&message, remedy::of_access(&message)).of_cluster(),
                    ));
                }
            });
        });
        Ok(report)
    }

    /// `given_cluster` is the hub's cluster that the given context has turned out to be.
    fn access_to<'c>(&self, cluster: &'c Cluster, given_cluster: Option<&str>) -> Access<'c> {
        let has_hub = cluster.layout.delivery.has_hub;
        let mut without_hub = self
            .selected
            .iter()
            .map(Asked::cluster)
            .filter(|each| !each.layout.delivery.has_hub && !each.is_absent());
        let is_meant =
            !has_hub && self.kubectl.server().context.is_some() && without_hub.nth(1).is_none();
        match &cluster.context {
            _ if is_meant || given_cluster == Some(&cluster.name) => Access::Given,
            Some(name) => Access::Context(name),
            None if has_hub => Access::OnlyHub,
            None => Access::Given,
        }
    }

    fn visit(
        &self,
        asked: &Asked,
        kubectl: &Kubectl,
        commits: &Commits,
        status: &mut ClusterStatus,
    ) -> Result<()> {
        kubectl.log_in(self.prompt)?;
        own::describe(asked, kubectl, commits, status)
    }

    /// If the server is not the hub, but the one cluster that is asked about, it returns that name.
    fn look_at_hub(
        &self,
        present: &[&Asked],
        commits: &Commits,
        report: &mut Report,
    ) -> Result<Option<String>> {
        let has_hub = |asked: &Asked| asked.cluster().layout.delivery.has_hub;
        let mut planned = Vec::from_iter(
            self.selected.iter().filter(|each| has_hub(each)).map(|each| &each.planned),
        );
        if planned.is_empty() {
            return Ok(None);
        }
        let hub =
            self.kubectl.log_in(self.prompt).and_then(|()| Hub::read(&planned, &self.kubectl));
        let hub = &hub.map_err(|error| remedy::unreachable("cannot read the hub", &error))?;

        let own = present
            .iter()
            .find(|each| has_hub(each) && hub.own_name() == Some(&each.cluster().name));
        if let Some(asked) = own.filter(|asked| !Steps { asked, hub, commits }.is_any_on_hub()) {
            let name = &asked.cluster().name;
            if present.len() == 1 {
                return Ok(Some(name.clone()));
            }
            let remedy = format!("give the hub's context, or add `--cluster {name}`");
            report.faults.push(
                Fault::new(format!("this context is the cluster {name}, and not its hub"), remedy)
                    .lasting(),
            );
        }

        let names = Vec::from_iter(self.names.iter().map(String::as_str));
        report.orphans = orphans::find(&planned, &names, self.is_narrowed, hub);
        planned.retain(|each| !each.cluster().is_absent());
        report.prerequisites = prerequisites::check(&planned, hub);
        for (asked, status) in
            present.iter().zip(&mut report.clusters).filter(|(asked, _)| has_hub(asked))
        {
            Steps { asked, hub, commits }.describe(status);
        }
        Ok(None)
    }
}
