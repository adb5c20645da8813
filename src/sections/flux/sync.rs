//! The step that starts the cluster's own sync.

use std::sync::Arc;

use super::cluster_part::{ClusterPart, Rewrites};
use super::config::FluxOwner;
use super::conflicts;
use crate::api::flux::{
    CREATE_ONLY, HealthCheck, HealthCheckExpression, Kustomization, KustomizationSpec, NAMESPACE,
};
use crate::api::meta::{ObjectMeta, Resource};
use crate::api::source::{self, Access, GitRepositorySpec};
use crate::diagnostic::FieldPath;
use crate::layout::FLEET_SOURCE;
use crate::plan::{Content, Contribution, Destination, Payload, Readiness, RootFolder, Step};

/// The hub owns the root source and Kustomization, so that it can fix a wrong URL. With a folder of
/// the user's, it also delivers what would otherwise be in the generated one.
pub fn step(
    after: &[String],
    access: Access,
    part: &ClusterPart<'_>,
    contribution: &mut Contribution,
) -> Step {
    let layout = part.layout();
    let mut metadata = ObjectMeta::new(layout.root(), NAMESPACE);
    let is_self_managed =
        part.user_folder.is_some() && part.section.owner(layout) == FluxOwner::Cluster;
    let is_guarded = !is_self_managed && may_exist_already(part);
    if is_self_managed || is_guarded {
        metadata = metadata.annotated(CREATE_ONLY);
    }
    let mut objects: Vec<Arc<dyn Resource>> = Vec::new();
    objects.extend(part.sources.root().map(|root| root.flux_source(metadata.clone(), access)));
    let spec = root_spec(part, contribution);
    let mut root_health = HealthCheckExpression::ready_condition::<KustomizationSpec>();
    if is_guarded {
        root_health = root_health.with_spec("path", &spec.path);
    }
    objects.push(Arc::new(Kustomization::new(metadata, spec)));
    let is_moved =
        |destination| destination == Destination::ClusterPart && part.user_folder.is_some();
    for item in contribution.items.extract_if(.., |item| is_moved(item.destination)) {
        if let Content::Object(object) = item.content {
            objects.push(object);
        }
    }
    // A Kustomization stays ready on its last artifact when its source can no longer fetch.
    let kind = part.root_source().kind;
    let checks = vec![
        HealthCheck::new(source::API_VERSION, kind, layout.root()),
        HealthCheck::of::<KustomizationSpec>(layout.root()),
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

/// Whether `flux bootstrap` may have given the cluster a root with this name. Pointing that one at
/// another folder would prune all that it has applied, so it is only created, and the step fails
/// if it syncs another folder.
fn may_exist_already(part: &ClusterPart<'_>) -> bool {
    let is_provisioned = part.section.osm.as_ref().is_some_and(|osm| !osm.imported);
    part.layout().root() == NAMESPACE && !is_provisioned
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
    let is_substituted = part.section.substitute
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
        contribution.diagnostics.extend(conflicts::check(&layout.in_package(folder), part));
    }
    contribution.root_folder =
        part.user_folder.as_ref().and(part.sources.root()).map(|root| RootFolder {
            source: spec.source_ref.clone(),
            url: root.url.to_string(),
            path: spec.path.clone(),
        });
    spec
}
