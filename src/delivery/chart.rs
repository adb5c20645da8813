//! A chart as a HelmRelease on the hub, which installs it on the cluster.

use std::sync::Arc;

use crate::api::core::ConfigMap;
use crate::api::flux::{NEVER_PRUNE, SourceReference, WATCH};
use crate::api::helm::{
    ChartSpec, ChartTemplate, CrdPolicy, HelmReleaseSpec, HelmRepositorySpec, Install,
    ReleaseDependency, Remediation, Strategy, Upgrade, ValuesReference,
};
use crate::api::meta::{Object, ObjectMeta, Resource, StringMap};
use crate::api::names::{short_hash, shorten};
use crate::layout::annotation;
use crate::plan::values::ValuesSource;
use crate::plan::{Chart, Cluster, Step};
use crate::yaml;

pub fn objects(chart: &Chart, step: &Step, cluster: &Cluster) -> Vec<Arc<dyn Resource>> {
    let hub = &cluster.hub;
    let name = cluster.layout.release_object(&chart.namespace, &chart.release);
    let suspend = cluster.is_suspended();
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
    let mut release = HelmReleaseSpec {
        depends_on: Vec::new(),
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
            // Failures count under any strategy, and at the limit a rebuilt cluster would get no release.
            remediation: Remediation { retries: -1 },
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure { retry_interval: step.retry_interval.clone() },
        },
        upgrade: Upgrade {
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure { retry_interval: step.retry_interval.clone() },
        },
        values_from: Vec::new(),
        values: chart.values.clone(),
        suspend,
    };
    let mut objects: Vec<Arc<dyn Resource>> = Vec::new();
    let mut metadata = hub.metadata(&name);
    if chart.uninstall {
        metadata = metadata.annotated((annotation::UNINSTALL, "true"));
        uninstall(&mut release, &name);
    } else {
        // Deleting a HelmRelease uninstalls its release.
        metadata = metadata.annotated(NEVER_PRUNE);
    }
    if let Some(clear_values) = add_values_from(&mut release, chart, cluster) {
        objects.push(Arc::new(clear_values));
    }
    objects.push(Arc::new(Object::new(metadata.clone(), repository)));
    objects.push(Arc::new(Object::new(metadata, release)));
    objects
}

/// Pruning cannot do this in one commit, since the live HelmRelease forbids it. But helm-controller
/// uninstalls a release whose name has changed, and then forgets its history. Without a history, the
/// HelmRelease waits for itself, and so never installs under the new name.
fn uninstall(release: &mut HelmReleaseSpec, name: &str) {
    release.release_name = format!("uninstall-{}", short_hash(&release.release_name));
    release.depends_on.push(ReleaseDependency {
        name: name.to_owned(),
        ready_expr: "has(self.status.history) && has(self.status.storageNamespace)",
    });
}

/// Returns the ConfigMap with the values that come before a Secret, if there are any.
fn add_values_from(
    release: &mut HelmReleaseSpec,
    chart: &Chart,
    cluster: &Cluster,
) -> Option<ConfigMap> {
    let name = cluster.layout.release_object(&chart.namespace, &chart.release);
    let mut data = StringMap::new();
    for source in &chart.values_from {
        let (kind, name, values_key) = match source {
            ValuesSource::Clear(values) => {
                let key = format!("values-{}.yaml", data.len() + 1);
                data.insert(key.clone(), yaml::to_yaml(values));
                ("ConfigMap", shorten(format!("{name}-values")), key)
            }
            ValuesSource::HubSecret { name, key, .. } => ("Secret", name.clone(), key.clone()),
            ValuesSource::Sealed { .. } => unreachable!("only a cluster without a hub has these"),
        };
        release.values_from.push(ValuesReference { kind, name, values_key });
    }
    let first = release.values_from.iter().find(|reference| reference.kind == "ConfigMap")?;
    Some(ConfigMap { metadata: cluster.hub.metadata(&first.name).labelled(WATCH), data })
}
