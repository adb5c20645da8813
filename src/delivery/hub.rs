//! The hub part: a Kustomization for each step, and the sources that only steps use.

use std::collections::HashSet;

use super::copy;
use super::dependencies::Dependencies;
use crate::api::flux::{
    DeletionPolicy, HealthCheck, HealthCheckExpression, KustomizationSpec, PostBuild,
    SourceReference,
};
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::{Object, Spec};
use crate::api::source::OciRepositorySpec;
use crate::diagnostic::FieldPath;
use crate::layout::ItemId;
use crate::plan::{
    Artifact, Cluster, Content, Destination, Folder, Payload, PendingItem, Plan, Readiness, Step,
    Target,
};

/// How long a chart's step holds one of the hub's workers at a time. Its HelmRelease goes on, with
/// the chart's own timeout.
const CHART_WAIT: &str = "2m";

/// `objects_of` returns the source and the path for a step whose objects are generated.
pub fn items(
    plan: &Plan,
    objects_of: impl Fn(&Step) -> (SourceReference, String),
) -> Vec<PendingItem> {
    let cluster = &plan.cluster;
    let mut items = Vec::new();
    let dependencies = Dependencies::of_each(plan);
    let first_steps = first_to_wait(plan, &dependencies);
    for (step, dependencies) in plan.steps.iter().zip(&dependencies) {
        let (source, folder) = match &step.payload {
            Payload::Objects(_) | Payload::Secrets(_) | Payload::Chart(_) => objects_of(step),
            Payload::Artifact(artifact) => {
                items.push(artifact_source(artifact, &step.name, &step.field, cluster));
                (source_of(&step.name, cluster), artifact.folder.to_owned())
            }
            Payload::Folder(Folder { source: None, path, .. }) => {
                (cluster.hub.source.clone(), cluster.layout.in_repository(path))
            }
            Payload::Folder(Folder { source: Some(source), path, .. }) => {
                (source.clone(), path.clone())
            }
        };
        items.push(item(
            &step.name,
            &step.field,
            cluster,
            kustomization(
                step,
                source,
                &folder,
                dependencies,
                first_steps.contains(&*step.name),
                plan,
            ),
        ));
    }
    items
}

/// The source that has the name of `step`.
pub fn artifact_source(
    artifact: &Artifact,
    step: &str,
    field: &FieldPath,
    cluster: &Cluster,
) -> PendingItem {
    item(
        step,
        field,
        cluster,
        OciRepositorySpec { suspend: cluster.is_suspended(), ..artifact.into() },
    )
}

pub fn source_of(step: &str, cluster: &Cluster) -> SourceReference {
    SourceReference::local::<OciRepositorySpec>(&cluster.layout.step_kustomization(step))
}

/// Where the step's Kustomization applies its objects.
pub fn applied_to(step: &Step) -> Target {
    match step.payload {
        Payload::Chart(_) => Target::Hub,
        _ => step.target,
    }
}

pub fn decrypts(step: &Step) -> bool {
    matches!(step.payload, Payload::Folder(Folder { has_sealed_secrets: true, .. }))
        || step.secrets().iter().any(|secret| secret.is_sealed())
}

fn item<S: Spec>(step: &str, field: &FieldPath, cluster: &Cluster, spec: S) -> PendingItem {
    let mut metadata = cluster.hub.metadata(&cluster.layout.step_kustomization(step));
    metadata.labels.extend(cluster.layout.step_label());
    PendingItem {
        id: ItemId::hub(S::KIND, step),
        path: cluster.layout.hub_file(),
        destination: Destination::HubPart,
        field: field.clone(),
        content: Content::object(Object::new(metadata, spec)),
    }
}

fn kustomization(
    step: &Step,
    source: SourceReference,
    folder: &str,
    dependencies: &Dependencies<'_>,
    names_provisioners: bool,
    plan: &Plan,
) -> KustomizationSpec {
    let hub = &plan.cluster.hub;
    let layout = &plan.cluster.layout;
    let interval = step.interval.as_deref().unwrap_or(layout.step_interval());
    // The HelmRelease that uninstalls a chart has to go with its entry.
    let uninstalls = matches!(&step.payload, Payload::Chart(chart) if chart.uninstall);
    let mut spec = KustomizationSpec {
        retry_interval: Some(dependencies.retry_interval.into()),
        timeout: Some(if matches!(step.payload, Payload::Chart(_)) {
            CHART_WAIT.into()
        } else {
            step.timeout.clone()
        }),
        prune: step.prune,
        force: step.force,
        deletion_policy: if uninstalls { None } else { Some(DeletionPolicy::Orphan) },
        kube_config: (applied_to(step) == Target::Cluster).then(|| hub.kubeconfig.clone()),
        service_account_name: step.service_account.clone().or_else(|| hub.service_account.clone()),
        decryption: decrypts(step).then(|| hub.decryption.clone()),
        post_build: step
            .secrets()
            .iter()
            .find_map(|secret| secret.copied_from())
            .map(copy::post_build)
            .or_else(|| {
                Some(PostBuild { substitute: step.variables.clone()?, substitute_from: Vec::new() })
            }),
        patches: step.patches.clone(),
        images: step.images.clone(),
        ..KustomizationSpec::new(source, folder, interval)
    };
    // A HelmRelease acts on the cluster by itself, and only its Kustomization can suspend it. So
    // that Kustomization is not suspended, and does not wait for those that are.
    if plan.cluster.is_suspended() && step.chart().is_some_and(|chart| !chart.is_installed_once) {
        return spec;
    }
    spec.suspend = plan.cluster.is_suspended();
    if names_provisioners {
        spec.depends_on.extend_from_slice(&hub.provisioners);
    }
    spec.depends_on
        .extend(dependencies.names.iter().map(|name| layout.step_kustomization(name).into()));
    match &step.readiness {
        Readiness::Applied => {}
        // `wait` ignores the objects that a create-only apply skips.
        Readiness::AllHealthy => match step.chart().filter(|chart| chart.is_installed_once) {
            Some(chart) => spec
                .health_checks
                .push(HealthCheck::of::<HelmReleaseSpec>(&hub.namespace, &chart.hub_name(layout))),
            None => spec.wait = true,
        },
        Readiness::Healthy(checks) => spec.health_checks.clone_from(checks),
    }
    spec.health_check_exprs.clone_from(&step.health_expressions);
    for guard in step.secrets().iter().filter_map(|secret| secret.guard.as_deref()) {
        spec.health_checks.push(guard.check.clone());
        spec.health_check_exprs.push(guard.expression());
    }
    if matches!(step.payload, Payload::Chart(_)) && !uninstalls {
        spec.health_check_exprs.push(HealthCheckExpression::ready_condition::<HelmReleaseSpec>());
    }
    spec
}

/// Only the first steps that need the cluster name its provisioners.
fn first_to_wait<'p>(plan: &'p Plan, dependencies: &[Dependencies<'_>]) -> HashSet<&'p str> {
    if plan.cluster.hub.provisioners.is_empty() {
        return HashSet::new();
    }
    let waiting =
        plan.steps.iter().zip(dependencies).filter(|(step, _)| step.waits_for_provisioners());
    let names: HashSet<&str> = waiting.clone().map(|(step, _)| &*step.name).collect();
    let first = waiting.filter(|(_, own)| !own.names.iter().any(|name| names.contains(name)));
    first.map(|(step, _)| &*step.name).collect()
}
