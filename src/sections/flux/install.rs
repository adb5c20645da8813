//! Installs Flux from its manifests or through Flux Operator, and says who keeps it up to date.

use std::sync::Arc;

use strum::VariantNames;

use super::config::{Component, Flux, FluxOwner, Installer};
use super::definition::Definition;
use super::manifests::{self, UPSTREAM_REGISTRIES};
use super::mirror::Mirror;
use crate::api::flux::{
    CREATE_ONLY, Feature, HealthCheck, HealthCheckExpression, NAMESPACE, NEVER_PRUNE,
};
use crate::api::flux_operator::{self, ClusterSettings, Distribution, FluxInstanceSpec, Kustomize};
use crate::api::kustomize::{Image, Patch, Selector};
use crate::api::meta::{Object, ObjectMeta, Resource};
use crate::api::version::{self, VersionRange};
use crate::config::checked::text_of;
use crate::config::types::{self, Platform};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::plan::{Capability, Contribution, FluxInstall, FluxInstaller, Payload, Readiness, Step};
use crate::sections::patches;
use crate::sections::section::Context;
use crate::yaml;

pub const REQUIRED: [Component; 2] = [Component::SourceController, Component::KustomizeController];

pub struct Installation<'a> {
    section: &'a Flux,
    context: Context<'a>,
    flux: Mirror<'a>,
    operator: Option<Mirror<'a>>,
    users_patches: Vec<Patch>,
    /// Those of the user's that are for the operator itself.
    operator_patches: Vec<Patch>,
}

impl<'a> Installation<'a> {
    pub fn new(section: &'a Flux, context: Context<'a>, contribution: &mut Contribution) -> Self {
        check(section, contribution);
        let own = &section.operator;
        let field = "flux.operator.artifact".into();
        let operator = (section.installer == Installer::Operator).then(|| {
            Mirror::new(
                &own.artifact,
                &own.version,
                flux_operator::NAME,
                field,
                context,
                contribution,
            )
        });
        let flux = Mirror::new(
            &section.artifact,
            section.version(),
            "",
            "flux.artifact".into(),
            context,
            contribution,
        );
        let all = patches::for_flux(
            &section.patches,
            "flux.patches".into(),
            &mut contribution.diagnostics,
        );
        let mut users_patches = Vec::new();
        let mut operator_patches = Vec::new();
        for (entry, patch) in section.patches.iter().zip(all) {
            if operator.is_some() && is_for_operator(entry) {
                operator_patches.push(patch);
            } else {
                users_patches.push(patch);
            }
        }
        Installation { section, context, flux, operator, users_patches, operator_patches }
    }

    /// The artifact that is applied, with its patches and images.
    pub fn manifests(&self) -> (&Mirror<'a>, Vec<Patch>, Vec<Image>) {
        match &self.operator {
            Some(operator) => {
                (operator, self.operator_patches.clone(), Vec::from_iter(self.operator_image()))
            }
            None => {
                let patches =
                    [manifests::patches(self.section, self.context), self.users_patches.clone()];
                (&self.flux, patches.concat(), manifests::images(self.section))
            }
        }
    }

    /// The registry, if it is the user's mirror.
    fn mirror(&self) -> Option<&str> {
        let registry = self.section.registry.as_deref()?;
        let is_upstream = UPSTREAM_REGISTRIES.contains(&registry);
        (!is_upstream && !flux_operator::is_makers_registry(registry)).then_some(registry)
    }

    fn operator_image(&self) -> Option<Image> {
        let [name, new_name] = [flux_operator::REGISTRY, self.mirror()?]
            .map(|registry| format!("{registry}/{}", flux_operator::NAME));
        Some(Image { name, new_name })
    }

    /// Adds the steps that install Flux, unless Flux is there already or comes from a definition.
    /// Returns the next step's dependencies.
    pub fn add_steps(&self, after: &[String], contribution: &mut Contribution) -> Vec<String> {
        let layout = &self.context.cluster.layout;
        let owner = self.section.owner(&self.context.cluster.layout);
        let installs = owner != FluxOwner::None && self.section.from.is_none();
        let is_applied = installs && self.operator.is_none();
        // Inline steps need some source on the hub, and use this one.
        if is_applied || layout.delivery.needs_flux_artifact {
            contribution.flux_artifact = Some(self.flux.on_hub(layout.flux_step(), contribution));
        }
        if !installs {
            return after.to_vec();
        }
        let (mirror, patches, images) = self.manifests();
        let (name, capability, deployments) = if is_applied {
            (layout.flux_step(), Capability::Flux, REQUIRED.map(Component::name).to_vec())
        } else {
            (layout.flux_operator_step(), Capability::FluxInstaller, vec![flux_operator::NAME])
        };
        let artifact = match &contribution.flux_artifact {
            Some(artifact) if is_applied => artifact.clone(),
            _ => mirror.on_hub(name, contribution),
        };
        let mut step = Step {
            provides: vec![capability, Capability::Namespace(NAMESPACE.to_owned())],
            prune: false,
            readiness: Readiness::AllHealthy,
            patches,
            images,
            ..Step::new(name, "flux", after, Payload::Artifact(artifact))
        };
        if owner == FluxOwner::Cluster {
            step.create_only = true;
            step.patches.push(Patch::annotate(Selector::everything(), CREATE_ONLY));
            // `wait` ignores the objects that a create-only apply skips.
            let checks = deployments
                .iter()
                .map(|name| HealthCheck::new("apps/v1", "Deployment", NAMESPACE, name));
            step.readiness = Readiness::Healthy(checks.collect());
        }
        let installed = contribution.add(step);
        match self.instance(owner == FluxOwner::Cluster) {
            Some(instance) => contribution.add(Step {
                provides: vec![Capability::Flux],
                prune: false,
                readiness: Readiness::Healthy(vec![HealthCheck::of::<FluxInstanceSpec>(
                    NAMESPACE,
                    flux_operator::INSTANCE_NAME,
                )]),
                health_expressions: vec![
                    HealthCheckExpression::ready_condition::<FluxInstanceSpec>(),
                ],
                ..Step::new(
                    layout.flux_step(),
                    "flux",
                    &installed,
                    Payload::Objects(vec![instance]),
                )
            }),
            None => installed,
        }
    }

    pub fn describe(&self, definition: Option<&Definition>) -> FluxInstall {
        let section = self.section;
        let layout = &self.context.cluster.layout;
        let is_managed =
            section.owner(layout) == FluxOwner::Hub || section.generates_self_management(layout);
        let defined = definition.map(|each| &each.settings);
        let installer = match defined {
            _ if section.owner(layout) == FluxOwner::None => FluxInstaller::Unknown,
            Some(settings) if settings.has_operator => FluxInstaller::OperatorChart,
            None if self.operator.is_some() => FluxInstaller::OperatorManifests,
            _ => FluxInstaller::Manifests,
        };
        FluxInstall {
            installer,
            namespace: layout.flux_namespace().to_owned(),
            version: defined
                .and_then(|each| each.version.clone())
                .unwrap_or(section.version().to_owned()),
            components: match defined {
                Some(settings) => Some(Vec::from_iter(settings.components.iter().cloned())),
                None => {
                    is_managed.then(|| self.components().into_iter().map(str::to_owned).collect())
                }
            },
            is_multitenant: defined
                .and_then(|each| each.is_multitenant)
                .unwrap_or(section.multitenant),
            is_managed,
        }
    }

    pub fn components(&self) -> Vec<&'static str> {
        if let Some(listed) = &self.section.components {
            return listed.iter().map(|each| each.name()).collect();
        }
        let has_watcher = self.operator.is_none()
            && VersionRange::parse(self.section.version())
                .is_none_or(|range| range.reaches(Feature::SOURCE_WATCHER.version));
        let mut all = Component::VARIANTS.to_vec();
        all.retain(|name| has_watcher || *name != Component::SourceWatcher.name());
        all
    }

    /// What the operator is to install. It has no `sync`, since that cannot decrypt.
    pub fn instance(&self, is_created_only: bool) -> Option<Arc<dyn Resource>> {
        self.operator.as_ref()?;
        let section = self.section;
        // Deleting it would uninstall Flux.
        let mut metadata =
            ObjectMeta::new(flux_operator::INSTANCE_NAME, NAMESPACE).annotated(NEVER_PRUNE);
        if is_created_only {
            metadata = metadata.annotated(CREATE_ONLY);
        }
        // The operator would prune the CRDs of a component that leaves the list, and so all their objects.
        let mut patches = vec![Patch::annotate(
            Selector::kind("CustomResourceDefinition"),
            flux_operator::NEVER_PRUNE,
        )];
        patches.extend(manifests::tuning(section));
        patches.extend_from_slice(&self.users_patches);
        let spec = FluxInstanceSpec {
            distribution: Distribution {
                version: section.version().trim_start_matches('v').to_owned(),
                registry: section.registry.as_deref().unwrap_or(UPSTREAM_REGISTRIES[0]).to_owned(),
                variant: section
                    .registry
                    .as_deref()
                    .filter(|registry| !flux_operator::is_makers_registry(registry))
                    .map(|_| "upstream-alpine"),
            },
            components: self.components(),
            cluster: ClusterSettings {
                kind: match self.context.config.spec.platform {
                    Platform::Kubernetes => "kubernetes",
                    Platform::Openshift => "openshift",
                },
                multitenant: section.multitenant,
                domain: text_of(&section.cluster_domain),
            },
            kustomize: Some(Kustomize { patches }),
        };
        Some(Arc::new(Object::new(metadata, spec)))
    }
}

/// The operator passes patches on only to Flux's manifests, which have nothing of this name.
fn is_for_operator(entry: &types::Patch) -> bool {
    match &entry.target {
        Some(target) => target.name.as_deref() == Some(flux_operator::NAME),
        None => yaml::parse(&entry.patch).is_ok_and(|patch| patch.name() == flux_operator::NAME),
    }
}

fn check(section: &Flux, contribution: &mut Contribution) {
    let has = |component: Component| {
        section.components.as_ref().is_none_or(|listed| listed.contains(&component))
    };
    if !REQUIRED.into_iter().all(has) {
        let cause = "the cluster cannot sync without source-controller and kustomize-controller";
        contribution.error("flux.components", cause, "list both");
    }
    if section.installer != Installer::Operator {
        return;
    }
    let Some(range) = VersionRange::parse(section.version()) else {
        let cause = "Flux Operator needs a version, and not a mirror's own tag";
        return contribution.error("flux.version", cause, "write it like `v2.8.8` or `2.8.x`");
    };
    let is_lacking = range.lowest() > flux_operator::NEWEST_FLUX
        || version::parse(section.version()) == Some(flux_operator::MISSING_FLUX);
    if is_lacking && *section.operator.version == *flux_operator::DEFAULT_VERSION {
        let cause = format!(
            "Flux Operator {} does not have this version of Flux",
            flux_operator::DEFAULT_VERSION
        );
        let error = Diagnostic::new(
            Code::FLUX_VERSION,
            cause,
            "choose another, or a newer `flux.operator.version`",
        );
        contribution.diagnostics.push(error.at("flux.version"));
    }
}
