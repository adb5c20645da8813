//! What the plan says of a cluster or a hub, as far as its built objects have to fit it.

use std::sync::Arc;

use crate::api::flux::is_shared;
use crate::api::meta::Resource;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::package::Package;
use crate::plan::{
    Allowances, Content, Destination, FluxInstall, Hub, PlannedCluster, Step, Target, Variables,
};

#[derive(Default)]
pub struct Expectations {
    /// `None` for a hub.
    pub cluster: Option<String>,
    pub(super) has_hub: bool,
    pub(super) flux: Option<FluxInstall>,
    /// The generated objects that something keeps applied to it.
    pub(super) generated: Vec<Identity>,
    /// The releases that a hub keeps upgrading on it.
    pub(super) releases: Vec<Release>,
    /// The releases that are installed once.
    pub(super) handed_over: Vec<Release>,
    /// The Secret with its keys, and those of them that are known.
    pub(super) key_secret: Option<Identity>,
    pub(super) public_keys: Vec<String>,
    pub(super) variables: Option<Arc<Variables>>,
    /// From the package.
    pub(super) allowed_secrets: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Release {
    pub namespace: String,
    pub name: String,
}

impl Expectations {
    pub fn of_cluster(
        planned: &PlannedCluster,
        allowances: &Allowances,
        package: &Package<'_>,
    ) -> Self {
        let cluster = planned.cluster();
        let has_hub = cluster.layout.delivery.has_hub;
        let mut releases = Vec::new();
        let mut handed_over = Vec::new();
        for chart in planned.plan.steps.iter().filter_map(Step::chart) {
            let release =
                Release { namespace: chart.namespace.clone(), name: chart.release.clone() };
            if chart.is_installed_once {
                handed_over.push(release);
            } else if has_hub {
                releases.push(release);
            }
        }
        Expectations {
            cluster: Some(cluster.name.clone()),
            has_hub,
            flux: planned.plan.flux.clone(),
            generated: kept_applied(planned, Target::Cluster),
            releases,
            handed_over,
            key_secret: Some(Identity::new(
                "v1",
                "Secret",
                cluster.layout.flux_namespace(),
                cluster.layout.key_secret(),
            )),
            public_keys: cluster.public_keys(package, planned.pending.has_generated_key),
            variables: Some(Arc::clone(&cluster.variables)),
            allowed_secrets: allowances.subjects(Code::CLEAR_SECRET, Some(&cluster.name)),
        }
    }

    pub fn of_hub(clusters: &[PlannedCluster], allowances: &Allowances) -> Self {
        let mut hubs = clusters
            .iter()
            .map(PlannedCluster::cluster)
            .filter(|each| each.layout.delivery.has_hub);
        let hub = hubs.next().map(|cluster| &cluster.hub);
        let key_secret = |hub: &Hub| {
            let secret = hub.decryption.secret_ref.as_ref()?;
            Some(Identity::new("v1", "Secret", &hub.namespace, &secret.name))
        };
        Expectations {
            has_hub: true,
            generated: clusters.iter().flat_map(|each| kept_applied(each, Target::Hub)).collect(),
            key_secret: hub.and_then(key_secret),
            public_keys: hub.map(|hub| hub.recipients.clone()).unwrap_or_default(),
            allowed_secrets: allowances.subjects(Code::CLEAR_SECRET, None),
            ..Expectations::default()
        }
    }

    /// Whether a line of `allow` overrules it.
    pub fn allows(&self, found: &Diagnostic) -> bool {
        found.code == Some(Code::CLEAR_SECRET)
            && found
                .allowance
                .as_ref()
                .is_some_and(|subject| self.allowed_secrets.contains(subject))
    }
}

/// `apply` runs a step once, so a folder can take its objects over.
fn kept_applied(planned: &PlannedCluster, target: Target) -> Vec<Identity> {
    let has_hub = planned.cluster().layout.delivery.has_hub;
    let mut identities = Vec::new();
    for item in
        planned.pending.items.iter().filter(|item| item.destination.target() == Some(target))
    {
        let object = match &item.content {
            _ if !has_hub
                && matches!(item.destination, Destination::Step(_) | Destination::Carried(_)) =>
            {
                continue;
            }
            Content::Object(object) => object.to_node(),
            Content::Secret(secret) => secret.with_public_values().to_node(),
            Content::SopsConfig => continue,
        };
        if !is_shared(&object) {
            identities.push(Identity::of(&object));
        }
    }
    identities
}
