//! The steps for the repository's own definition of Flux. They only create it.

use super::cluster_part::ClusterPart;
use super::config::{Flux, FluxOwner, Installer};
use super::definition::{Definition, FIELD, Install, operator_chart};
use super::install::REQUIRED;
use crate::api::flux::{CREATE_ONLY, HealthCheck, HealthCheckExpression};
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::kustomize::{Patch, Selector};
use crate::diagnostic::FieldPath;
use crate::krm::ObjectExt;
use crate::layout::Layout;
use crate::plan::{
    Capability, Chart, Contribution, CopiedObject, Folder, Payload, Readiness, Step,
};
use crate::sections::helm_values::ValuesFields;
use crate::sections::{helm, helm_passwords};

/// Adds the step that applies Flux's manifests, if the definition has them. Returns its name.
pub fn add_manifests(
    definition: &Definition,
    layout: &Layout,
    contribution: &mut Contribution,
) -> Vec<String> {
    let Install::Manifests { folder, patches } = &definition.install else { return Vec::new() };
    let namespace = layout.flux_namespace();
    let folder = Folder { source: None, path: folder.clone(), has_sealed_secrets: false };
    let checks =
        REQUIRED.map(|each| HealthCheck::new("apps/v1", "Deployment", namespace, each.name()));
    contribution.add(Step {
        provides: vec![Capability::Flux, Capability::Namespace(namespace.to_owned())],
        prune: false,
        create_only: true,
        readiness: Readiness::Healthy(checks.into()),
        patches: [&patches[..], &[Patch::annotate(Selector::everything(), CREATE_ONLY)]].concat(),
        ..Step::new(layout.flux_step(), FIELD, &[], Payload::Folder(folder))
    })
}

/// Adds the operator and the FluxInstance, if the definition has one. The instance is ready only once
/// it has synced, so it comes `after` all that this takes. Returns the instance's step.
pub fn add_instance(
    definition: &Definition,
    after: &[String],
    part: &ClusterPart<'_>,
    contribution: &mut Contribution,
) -> Vec<String> {
    let layout = part.layout();
    let namespace = layout.flux_namespace();
    if let Install::InstanceChart(chart) = &definition.install
        && let Some(values) = &chart.values
    {
        helm_passwords::check(
            values,
            &FIELD.into(),
            "take it out of the definition's values",
            part.context.cluster,
            contribution,
        );
    }
    let mut chart_step = |name: &str, chart: Chart, after: &[String]| {
        let fields =
            ValuesFields { step: name, field: &FIELD.into(), values_from: &[], values: None };
        helm::step(chart, &fields, after, part.context, contribution)
    };
    let mut instance = match &definition.install {
        Install::Manifests { .. } => return Vec::new(),
        Install::InstanceChart(chart) => chart_step(layout.flux_step(), Chart::clone(chart), after),
        Install::Instance(object) => Step {
            prune: false,
            create_only: true,
            readiness: Readiness::Healthy(vec![HealthCheck::of::<FluxInstanceSpec>(
                namespace,
                object.name(),
            )]),
            health_expressions: vec![HealthCheckExpression::ready_condition::<FluxInstanceSpec>()],
            ..Step::new(
                layout.flux_step(),
                FIELD,
                after,
                Payload::object(CopiedObject::only_created(object.clone())),
            )
        },
    };
    instance.provides.push(Capability::Flux);
    instance
        .requires
        .extend([Capability::FluxInstaller, Capability::EmptyNamespace(namespace.to_owned())]);

    let chart = operator_chart(flux_operator::NAME, namespace, part.section);
    let mut operator = chart_step(layout.flux_operator_step(), chart, &[]);
    operator.provides.push(Capability::FluxInstaller);
    operator.requires.push(Capability::EarlySecrets(namespace.to_owned()));
    operator.is_default_for = Some(Capability::Chart(flux_operator::NAME.to_owned()));
    contribution.create_namespace(namespace);
    contribution.add(operator);
    contribution.add(instance)
}

/// Reports the fields that would say again what the definition says.
pub fn check_fields(section: &Flux, layout: &Layout, contribution: &mut Contribution) {
    let fields = [
        ("version", section.version.is_some()),
        ("installer", section.installer == Installer::Operator),
        ("components", section.components.is_some()),
        ("multitenant", section.multitenant),
        ("registry", section.registry.is_some()),
        ("clusterDomain", section.cluster_domain.is_some()),
        ("patches", !section.patches.is_empty()),
    ];
    for (key, _) in fields.into_iter().filter(|(_, is_set)| *is_set) {
        let cause =
            "the definition in `flux.from` is applied as it is, so this would never take effect";
        contribution.error(
            FieldPath::from("flux").key(key),
            cause,
            "remove it, and change the definition",
        );
    }
    if section.owner(layout) == FluxOwner::Hub {
        let cause =
            "the definition in `flux.from` is only created, and the cluster keeps it up to date";
        contribution.error("flux.owner", cause, "remove it");
    }
    if section.osm.is_some() {
        contribution.error(FIELD, "OSM installs Flux in its own way", "remove `from` or `osm`");
    }
}
