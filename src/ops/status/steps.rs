//! The steps of a cluster, as the hub shows them.

use super::asked::Asked;
use super::hub::Hub;
use super::report::ClusterStatus;
use crate::api::flux::KustomizationSpec;
use crate::api::health;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, KustomizationView};
use crate::ops::live::fault::{Fault, Waiting};
use crate::ops::live::remedy;
use crate::ops::live::revision::{Commits, Comparison, Revision};
use crate::ops::live::wanted::{Lag, lag};
use crate::plan::{Cluster, FluxInstaller, Payload, Step};
use crate::secrets;
use crate::yaml::Node;

pub struct Steps<'s> {
    pub asked: &'s Asked,
    pub hub: &'s Hub,
    pub commits: &'s Commits,
}

impl<'s> Steps<'s> {
    pub fn describe(&self, status: &mut ClusterStatus) {
        let plan = &self.asked.planned.plan;
        status.steps_checked = true;
        status.wait_for(self.first_unready());

        // A step that only creates Flux does not know what has become of it.
        let installs_flux = |step: &&Step| {
            step.applies_flux() && !step.create_only && matches!(step.payload, Payload::Artifact(_))
        };
        if plan.flux.as_ref().is_some_and(|flux| flux.installer == FluxInstaller::Manifests) {
            let step =
                plan.steps.iter().find(installs_flux).and_then(|step| self.kustomization(step));
            status.flux =
                step.and_then(Revision::applied_by).and_then(Revision::name).map(str::to_owned);
        }
        let mut steps = plan.steps.iter().filter_map(|step| self.kustomization(step));
        if let Some(first) = steps.clone().next() {
            status.note_creation(first);
        }
        let is_from_git =
            |step: &&Node| self.asked.wanted(step).is_some_and(|wanted| !wanted.paths.is_empty());
        let from_git =
            steps.clone().rfind(is_from_git).or_else(|| self.hub.parent_of(steps.next()?));
        status.revision = from_git.and_then(Revision::origin_of).map(Revision::short);
    }

    pub fn first_unready(&self) -> Option<Waiting> {
        if self.cluster().is_suspended() {
            return None;
        }
        self.asked
            .planned
            .plan
            .steps
            .iter()
            .find_map(|step| Some(self.fault(step)?.of_step(&step.name)))
    }

    pub fn is_any_on_hub(&self) -> bool {
        self.asked.planned.plan.steps.iter().any(|step| self.kustomization(step).is_some())
    }

    fn cluster(&self) -> &'s Cluster {
        self.asked.cluster()
    }

    fn kustomization(&self, step: &Step) -> Option<&'s Node> {
        let Cluster { hub, layout, .. } = self.cluster();
        self.hub.get(
            KustomizationSpec::KIND,
            &hub.namespace,
            &layout.step_kustomization(&step.name),
        )
    }

    fn fault(&self, step: &Step) -> Option<Fault> {
        let cluster = self.cluster();
        let namespace = &cluster.hub.namespace;
        let name = cluster.layout.step_kustomization(&step.name);
        let Some(kustomization) = self.kustomization(step) else {
            return Some(
                self.undelivered(format!("the hub has no Kustomization {namespace}/{name}")),
            );
        };
        let view = KustomizationView::of(kustomization);
        if view.is_suspended {
            return Some(Fault::new(
                "it is suspended",
                format!("run `flux -n {namespace} resume kustomization {name}`"),
            ));
        }
        let source = self.hub.source_of(&view);
        if let Some(fault) =
            source.into_iter().chain([kustomization]).find_map(|object| self.outdated(object))
        {
            return Some(fault);
        }

        // A Kustomization stays ready on its last artifact. The fleet's source is a prerequisite.
        let problem = health::problem(kustomization);
        let suspect =
            source.filter(|source| problem.is_some() || self.asked.wanted(source).is_some());
        if let Some(message) = suspect.and_then(health::describe) {
            return Some(Fault::new(message, "check that source's URL, version and credentials"));
        }
        let release = self.release_of(step);
        if let Some(own) = problem {
            let message = release.and_then(health::describe).unwrap_or(own);
            // A failed substitution may quote what it was filling in.
            let copied = step
                .secrets()
                .iter()
                .filter_map(|secret| self.hub.get("Secret", namespace, secret.copied_from()?));
            return Some(Fault::new(
                secrets::redact(&message, copied),
                remedy::of_step(&message, step, cluster),
            ));
        }
        let paths = self.asked.wanted(kustomization).map_or(&[][..], |wanted| &wanted.paths);
        lag(kustomization, paths, source, self.commits)
            .map(Lag::into_fault)
            .or_else(|| pending_uninstall(step, release?))
    }

    /// In a package that patches its steps, a difference is that patch if the hub has applied the file that the checkout has.
    fn outdated(&self, object: &Node) -> Option<Fault> {
        let difference = self.asked.wanted(object)?.difference(object)?;
        let layout = &self.cluster().layout;
        if !self.asked.is_patched {
            return Some(self.undelivered(difference));
        }
        let applied = self.hub.parent_of(object).and_then(Revision::origin_of);
        let file = [layout.in_repository(&layout.hub_file())];
        if applied
            .is_some_and(|applied| matches!(self.commits.compare(applied, &file), Comparison::Same))
        {
            return None;
        }
        Some(self.undelivered(difference))
    }

    fn undelivered(&self, message: String) -> Fault {
        if self.cluster().layout.delivery.has_listing {
            return Fault::new(message, "commit and push, and wait for the hub to sync, or pull");
        }
        Fault::new(message, "apply the steps to the hub")
    }

    fn release_of(&self, step: &Step) -> Option<&'s Node> {
        let Cluster { hub, layout, .. } = self.cluster();
        self.hub.get(HelmReleaseSpec::KIND, &hub.namespace, &step.chart()?.hub_name(layout))
    }
}

/// A step that uninstalls a chart is ready before helm-controller has done so.
fn pending_uninstall(step: &Step, release: &Node) -> Option<Fault> {
    let uninstalls = matches!(&step.payload, Payload::Chart(chart) if chart.uninstall);
    if !uninstalls || HelmReleaseView::of(release).installed.is_none() {
        return None;
    }
    let mut message = "the release is still installed".to_owned();
    if let Some(problem) = health::describe(release) {
        message += &format!(" ({problem})");
    }
    Some(Fault::new(message, "wait for the hub's helm-controller, and keep the entry until then"))
}
