//! A chart as a HelmRelease on the hub, which installs it on the cluster.

use std::sync::Arc;

use crate::api::flux::{NEVER_PRUNE, SourceReference};
use crate::api::helm::{
    ChartSpec, ChartTemplate, CrdPolicy, HelmReleaseSpec, HelmRepositorySpec, Install, Strategy,
    Upgrade,
};
use crate::api::meta::{Object, ObjectMeta, Resource};
use crate::plan::{Chart, Cluster, Step};

pub fn objects(chart: &Chart, step: &Step, cluster: &Cluster) -> Vec<Arc<dyn Resource>> {
    let (hub, name, suspend) = (
        &cluster.hub,
        cluster.layout.release_object(&chart.namespace, &chart.release),
        cluster.is_suspended(),
    );
    let repository = HelmRepositorySpec {
        kind: chart.repository.starts_with("oci://").then_some("oci"),
        interval: "1h",
        url: chart.repository.clone(),
        secret_ref: chart.auth_secret.as_deref().map(Into::into),
        suspend,
    };
    let template = ChartTemplate {
        // The HelmChart has to be on the same controller shard as its release.
        metadata: (!hub.labels.is_empty())
            .then(|| ObjectMeta { labels: hub.labels.clone(), ..ObjectMeta::default() }),
        spec: ChartSpec {
            chart: chart.name.clone(),
            version: chart.version.clone(),
            source_ref: SourceReference::local::<HelmRepositorySpec>(&name),
        },
    };
    let release = HelmReleaseSpec {
        interval: "10m",
        timeout: step.timeout.clone(),
        chart: template,
        release_name: chart.release.clone(),
        target_namespace: chart.namespace.clone(),
        storage_namespace: chart.namespace.clone(),
        kube_config: hub.kubeconfig.clone(),
        service_account_name: hub.service_account.clone(),
        // A new cluster may have no nodes or network yet, so a failed install is retried forever.
        install: Install {
            create_namespace: true,
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure,
        },
        upgrade: Upgrade {
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure,
        },
        values: chart.values.clone(),
        suspend,
    };
    // Deleting a HelmRelease uninstalls its release.
    let metadata = hub.metadata(&name).annotated(NEVER_PRUNE);
    vec![
        Arc::new(Object::new(metadata.clone(), repository)),
        Arc::new(Object::new(metadata, release)),
    ]
}
