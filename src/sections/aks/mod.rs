//! Azure's Flux extension, through Azure Service Operator on the hub.

mod config;
mod configuration;
mod inventory;
mod removal;
#[cfg(test)]
mod tests;

pub use self::config::Aks;
use super::repository::Repository;
use super::section::{Context, Removal, Section};
use crate::api::azure::{
    CONFIGURATION_CRD, ClusterScope, DETACH_ON_DELETE, ExtensionScope, ExtensionSpec, Owner,
};
use crate::api::flux::HealthCheckExpression;
use crate::api::meta::{Object, Spec, StringMap};
use crate::config::checked::text_of;
use crate::config::rules::Rule;
use crate::diagnostic::Diagnostic;
use crate::layout::aks_source_secret;
use crate::plan::{
    Capability, Cluster, Contribution, Generated, Inventory, Operator, Payload, Readiness, Step,
    Target,
};

const OPERATOR: Operator = Operator {
    description: "Azure Service Operator, with the CRDs of kubernetesconfiguration.azure.com",
    crd: CONFIGURATION_CRD,
};
const CONTROLLER_SWITCHES: [&str; 3] = [
    "image-automation-controller.enabled",
    "image-reflector-controller.enabled",
    "notification-controller.enabled",
];

impl Section for Aks {
    const RULES: &[(&str, Rule)] = config::RULES;
    const MANAGES_FLUX: bool = true;

    fn plan(&self, context @ Context { cluster, .. }: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(cluster);
        let owner = self.owner(cluster, &mut contribution);
        let extension = self.extension(owner.clone(), cluster);
        let mut extension = step("aks-extension", &[], "flux", extension, cluster);
        if let Owner::Object { name, .. } = &owner {
            extension.requires.push(Capability::ManagedCluster(name.clone()));
        }
        let installed = contribution.add(extension);

        let repository = match &self.source {
            Some(source) => Some(Repository::new(
                &source.url,
                source.fields(),
                &"aks.source".into(),
                context,
                &mut contribution,
            )),
            None => Repository::fleet(context, &mut contribution),
        };
        for repository in repository.iter() {
            configuration::check_repository(repository, &mut contribution);
        }
        let mut secret_name = aks_source_secret(&self.name);
        if let Some(auth) = repository.as_ref().and_then(|each| each.fields.auth) {
            secret_name = auth.name_or(&secret_name);
        }
        let secret = repository.as_ref().and_then(|each| {
            each.login(each.fields.auth, &secret_name, &self.namespace, &mut contribution)
        });
        let delivered =
            contribution.add_secrets("aks-", Some((&self.release_namespace, &installed)), secret);

        let spec =
            configuration::spec(self, owner, repository, secret_name, cluster, &mut contribution);
        contribution.add(step(
            "aks-config",
            &[installed, delivered].concat(),
            &self.name,
            spec,
            cluster,
        ));
        contribution
    }

    fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
        inventory::take(objects, cluster, inventory);
    }

    fn removal_notes(removal: &Removal<'_>) -> Vec<Diagnostic> {
        let operator = Capability::HubOperator(OPERATOR);
        let is_enabled = removal.plan.steps.iter().any(|step| step.requires.contains(&operator));
        removal::notes(is_enabled, removal)
    }
}

impl Aks {
    fn owner(&self, cluster: &Cluster, contribution: &mut Contribution) -> Owner {
        let Some(arm_id) = &self.owner.arm_id else {
            return Owner::managed_cluster(self.owner.name.as_deref().unwrap_or(&cluster.name));
        };
        if self.owner.name.is_some() {
            contribution.error(
                "aks.owner.armId",
                "cannot be used together with `name`",
                "keep one of them",
            );
        }
        Owner::ArmId { arm_id: arm_id.to_string() }
    }

    fn extension(&self, owner: Owner, cluster: &Cluster) -> ExtensionSpec {
        let mut settings =
            StringMap::from(CONTROLLER_SWITCHES.map(|key| (key.to_owned(), "true".to_owned())));
        settings.extend(self.settings.iter().map(|(key, value)| (key.to_string(), value.clone())));
        ExtensionSpec {
            azure_name: text_of(&self.extension_name)
                .unwrap_or_else(|| format!("aks-{}-fluxcd", cluster.name)),
            owner,
            extension_type: "microsoft.flux",
            auto_upgrade_minor_version: true,
            scope: ExtensionScope {
                cluster: ClusterScope { release_namespace: self.release_namespace.to_string() },
            },
            configuration_settings: settings,
        }
    }
}

/// A step that applies one Azure object, whose name ends in `suffix`.
fn step<S: Spec>(name: &str, after: &[String], suffix: &str, spec: S, cluster: &Cluster) -> Step {
    let object = Object::new(
        cluster.hub.metadata(&cluster.layout.hub_object(suffix)).annotated(DETACH_ON_DELETE),
        spec,
    );
    // Flux treats an object without a status as ready, and ignores a condition's generation.
    let current = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' \
        && c.observedGeneration == metadata.generation)";
    let failed = "status.conditions.exists(c, c.type == 'Ready' && has(c.severity) \
        && c.severity in ['Warning', 'Error'] && c.observedGeneration == metadata.generation)";
    Step {
        target: Target::Hub,
        requires: vec![Capability::Kubeconfig, Capability::HubOperator(OPERATOR)],
        readiness: Readiness::AllHealthy,
        health_expressions: vec![HealthCheckExpression {
            api_version: S::API_VERSION,
            kind: S::KIND,
            current: current.into(),
            failed: failed.into(),
        }],
        timeout: "30m".into(),
        ..Step::new(name, "aks", after, Payload::object(object))
    }
}
