//! The step that starts the cluster's own sync.

use std::sync::Arc;

use super::cluster_part::{ClusterPart, Rewrites};
use super::config::FluxOwner;
use super::{conflicts, defined_root, disagreement};
use crate::api::flux::{
    CREATE_ONLY, HealthCheck, HealthCheckExpression, Kustomization, KustomizationSpec,
    SourceReference,
};
use crate::api::meta::{ObjectMeta, Resource};
use crate::api::source::{self, Access, GitRepositorySpec};
use crate::diagnostic::{FieldPath, has_error};
use crate::krm::Identity;
use crate::layout::{FLEET_SOURCE, Layout, VARIABLES_STEP};
use crate::plan::{
    Capability, Content, Contribution, Destination, Payload, PendingItem, Readiness, RootFolder,
    Step,
};

/// The hub owns the root source and Kustomization, so that it can fix a wrong URL. With a folder of
/// the user's, it also delivers what would otherwise be in the generated one.
pub fn step(
    after: &[String],
    access: Access,
    part: &ClusterPart<'_>,
    contribution: &mut Contribution,
) -> Step {
    let layout = part.layout();
    let mut root_health = HealthCheckExpression::ready_condition::<KustomizationSpec>();
    let mut objects = match part.defined_root() {
        Some(root) => defined_root::objects(root),
        None => {
            let mut metadata = ObjectMeta::new(layout.root(), layout.flux_namespace());
            // A definition without a root leaves the root to the config.
            let is_self_managed =
                part.user_folder.is_some() && part.section.is_self_managed(layout);
            let is_guarded = !is_self_managed && may_exist_already(part);
            if is_self_managed || is_guarded {
                metadata = metadata.annotated(CREATE_ONLY);
            }
            let mut objects = Vec::from_iter(
                part.sources.root().map(|root| root.flux_source(metadata.clone(), access)),
            );
            let spec = root_spec(part, contribution);
            if is_guarded {
                root_health = root_health.with_spec("path", &spec.path);
            }
            objects.push(Arc::new(Kustomization::new(metadata, spec)));
            objects
        }
    };
    if part.user_folder.is_some() {
        objects.extend(take_from_cluster_part(contribution, |_| true));
    }

    // A Kustomization stays ready on its last artifact when its source can no longer fetch.
    let SourceReference { kind, name, .. } = part.root_source();
    let checks = vec![
        HealthCheck::new(source::API_VERSION, kind, layout.flux_namespace(), &name),
        HealthCheck::of::<KustomizationSpec>(layout.flux_namespace(), layout.root()),
    ];
    Step {
        readiness: Readiness::Healthy(checks),
        health_expressions: vec![
            HealthCheckExpression {
                kind,
                ..HealthCheckExpression::ready_condition::<GitRepositorySpec>()
            },
            root_health,
        ],
        ..Step::new(layout.sync_step(), "flux", after, Payload::Objects(objects))
    }
}

/// Adds a step with the cluster's variables, if it has them, and returns its name. A root that Flux
/// Operator makes may need them, and the step `sync` waits for that root.
pub fn add_variables_step(layout: &Layout, contribution: &mut Contribution) -> Vec<String> {
    let objects = take_from_cluster_part(contribution, |identity| identity.is("", "ConfigMap"));
    if objects.is_empty() {
        return Vec::new();
    }
    contribution.create_namespace(layout.flux_namespace());
    let mut step = Step::new(VARIABLES_STEP, "vars", &[], Payload::Objects(objects));
    step.requires.push(Capability::EmptyNamespace(layout.flux_namespace().to_owned()));
    contribution.add(step)
}

fn take_from_cluster_part(
    contribution: &mut Contribution,
    is_wanted: impl Fn(&Identity) -> bool,
) -> Vec<Arc<dyn Resource>> {
    let is_taken = |item: &mut PendingItem| {
        item.destination == Destination::ClusterPart
            && item.content.identity().is_some_and(|identity| is_wanted(&identity))
    };
    let mut objects = Vec::new();
    for item in contribution.items.extract_if(.., is_taken) {
        if let Content::Object(object) = item.content {
            objects.push(object);
        }
    }
    objects
}

/// Whether `flux bootstrap` may have given the cluster a root with this name. Pointing that one at
/// another folder would prune all that it has applied, so it is only created, and the step fails
/// if it syncs another folder.
fn may_exist_already(part: &ClusterPart<'_>) -> bool {
    let is_provisioned = part.section.osm.as_ref().is_some_and(|osm| !osm.imported);
    part.layout().root() == part.layout().flux_namespace() && !is_provisioned
}

fn root_spec(part: &ClusterPart<'_>, contribution: &mut Contribution) -> KustomizationSpec {
    let layout = part.layout();
    let field = FieldPath::from("flux.sync");
    let source = layout.root_source();
    let generated = layout.cluster_folder();
    if part.user_folder.is_none() && source != FLEET_SOURCE {
        let cause = "the generated folder is in the fleet repository, and not in this source";
        contribution.error(field.key("path"), cause, "name a folder of that source, such as `/`");
    }
    let folder = part.user_folder.as_ref().unwrap_or(&generated);
    let entry = part.user_folder.as_ref().map(|_| &field);
    // A folder that keeps Flux up to date has Flux's manifests, which substitution would damage.
    let is_substituted = part.section.substitutes()
        && entry.is_some()
        && part.section.owner(layout) != FluxOwner::Cluster;
    let mut spec = part.sync(
        source,
        folder,
        entry,
        Rewrites { is_substituted, is_patched: false },
        contribution,
    );
    spec.source_ref = part.root_source();
    spec.wait = false;
    if source == FLEET_SOURCE {
        let folder = layout.in_package(folder);
        let found = conflicts::check(&folder, part);
        if entry.is_some() && part.section.from.is_none() && !has_error(&found) {
            contribution.render_diagnostics.extend(disagreement::check(&folder, part));
        }
        contribution.diagnostics.extend(found);
    }
    contribution.root_folder =
        part.user_folder.as_ref().and(part.sources.root()).map(|root| RootFolder {
            source: spec.source_ref.clone(),
            url: root.url.to_string(),
            path: spec.path.clone(),
        });
    spec
}
