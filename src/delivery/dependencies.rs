//! Which steps a Kustomization on the hub names in `dependsOn`.
//!
//! A dependency is not free. Flux looks at it only every 30 seconds, and each commit starts all that
//! the steps from Git depend on, and so would apply Flux to every cluster again. Most steps need only
//! the namespace and the CRDs from a step that installs Flux, and fail until those exist. So they start
//! beside that step, and wait for what it waits for.

use indexmap::IndexSet;

use crate::plan::{Capability, Payload, Plan, Step};

/// Long enough to spare a cluster that is down, and over before the next step looks again.
const SHORT_RETRY: &str = "20s";

pub struct Dependencies<'p> {
    pub names: IndexSet<&'p str>,
    /// The namespaces that it creates itself, in place of waiting for them.
    pub own_namespaces: IndexSet<&'p str>,
    pub retry_interval: &'p str,
}

impl<'p> Dependencies<'p> {
    /// For each step of the plan.
    pub fn of_each(plan: &'p Plan) -> Vec<Dependencies<'p>> {
        let installers: Vec<&Step> = plan.steps.iter().filter(|step| step.applies_flux()).collect();
        plan.steps.iter().map(|step| Dependencies::of(step, plan, &installers)).collect()
    }

    fn of(step: &'p Step, plan: &'p Plan, installers: &[&'p Step]) -> Dependencies<'p> {
        let skipped = skipped_by(step, plan, installers);
        let mut names: IndexSet<&str> = step.after.iter().map(String::as_str).collect();
        for installer in &skipped {
            names.shift_remove(installer.name.as_str());
            names.extend(installer.after.iter().map(String::as_str));
        }

        let mut own_namespaces = IndexSet::new();
        // An inline step cannot carry a Namespace beside a sealed Secret.
        if plan.cluster.layout.delivery.has_step_folders {
            let is_provided = |name: &&str| {
                let namespace = Capability::Namespace((*name).to_owned());
                skipped.iter().any(|installer| installer.provides.contains(&namespace))
            };
            let namespaces = step.secrets().iter().map(|secret| secret.metadata.namespace.as_str());
            own_namespaces.extend(namespaces.filter(is_provided));
        }

        // A step that waits for one which starts beside the installer is late enough.
        let starts_later = || {
            let mut earlier = plan.steps.iter().filter(|other| names.contains(other.name.as_str()));
            earlier.any(|other| !skipped_by(other, plan, installers).is_empty())
        };
        let fails_at_first = !skipped.is_empty() && own_namespaces.is_empty() && !starts_later();
        let retry_interval = if fails_at_first && step.own_retry_interval.is_none() {
            SHORT_RETRY
        } else {
            step.retry_interval()
        };
        Dependencies { names, own_namespaces, retry_interval }
    }
}

fn skipped_by<'p>(step: &Step, plan: &Plan, installers: &[&'p Step]) -> Vec<&'p Step> {
    let may_skip = match step.payload {
        Payload::Artifact(_) => false,
        Payload::Secrets(_) | Payload::Folder(_) => true,
        Payload::Objects(_) | Payload::Chart(_) => plan.cluster.layout.delivery.has_step_folders,
    };
    let is_skipped = |installer: &&Step| {
        may_skip
            && step.after.contains(&installer.name)
            && !step.named_after.contains(&installer.name)
    };
    installers.iter().copied().filter(is_skipped).collect()
}
