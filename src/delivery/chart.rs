//! A chart as a HelmRelease on the hub, which installs it on the cluster.

use std::sync::Arc;

use crate::api::core::{self, ConfigMap};
use crate::api::flux::{CREATE_ONLY, NEVER_PRUNE, SourceReference, WATCH};
use crate::api::helm::{
    ChartSpec, ChartTemplate, CrdPolicy, HelmReleaseSpec, HelmRepositorySpec, Install, KEEP,
    ReleaseDependency, Remediation, Strategy, Uninstall, Upgrade, ValuesReference,
};
use crate::api::kustomize::{Patch, Selector};
use crate::api::meta::{Object, ObjectMeta, Resource, StringMap};
use crate::api::names::{short_hash, shorten};
use crate::api::source::CA_KEY;
use crate::diagnostic::{Diagnostic, list_of};
use crate::layout::{HANDOVER_NAMESPACE, annotation};
use crate::plan::values::ValuesSource;
use crate::plan::{Chart, Cluster, Generated, Plan, Step};
use crate::yaml::{self, Node};

pub fn objects(chart: &Chart, step: &Step, cluster: &Cluster) -> Vec<Arc<dyn Resource>> {
    let hub = &cluster.hub;
    let name = chart.hub_name(&cluster.layout);
    // What is only created could never be resumed.
    let suspend = cluster.is_suspended() && !chart.is_installed_once;
    let ca = chart.ca_bundle.as_ref().map(|ca| core::Secret {
        metadata: hub.metadata(&shorten(format!("{name}-ca"))),
        secret_type: None,
        data: StringMap::new(),
        string_data: [(CA_KEY.to_owned(), ca.clone())].into(),
    });
    let options = &chart.options;
    let repository = HelmRepositorySpec {
        kind: chart.repository.starts_with("oci://").then_some("oci"),
        interval: "1h",
        url: chart.repository.clone(),
        secret_ref: chart.auth_secret.as_deref().map(Into::into),
        cert_secret_ref: ca.as_ref().map(|secret| secret.metadata.name.as_str().into()),
        provider: options.provider.clone(),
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
            verify: options.verify.clone(),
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
            disable_hooks: options.skips_hooks,
            // Failures count under any strategy, and at the limit a rebuilt cluster would get no release.
            remediation: Remediation { retries: -1 },
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure { retry_interval: step.retry_interval().into() },
        },
        upgrade: Upgrade {
            disable_wait: !chart.wait,
            crds: CrdPolicy::CreateReplace,
            strategy: Strategy::RetryOnFailure { retry_interval: step.retry_interval().into() },
        },
        values_from: Vec::new(),
        values: chart.values.clone(),
        post_renderers: options.post_renderers.clone(),
        uninstall: None,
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
    if chart.is_installed_once {
        metadata = metadata.annotated(CREATE_ONLY);
        hand_over(&mut release, chart);
    }
    if let Some(ca) = ca {
        objects.push(Arc::new(ca));
    }
    if let Some(mut clear_values) = add_values_from(&mut release, chart, cluster) {
        if chart.is_installed_once {
            clear_values.metadata.annotations.clone_from(&metadata.annotations);
        }
        objects.push(Arc::new(clear_values));
    }
    objects.push(Arc::new(Object::new(metadata.clone(), repository)));
    objects.push(Arc::new(Object::new(metadata, release)));
    objects
}

/// With a record of its own, the HelmRelease stays idle when the cluster's own adopts the objects,
/// and installs again on a rebuilt cluster. Deleting it removes nothing but that record.
fn hand_over(release: &mut HelmReleaseSpec, chart: &Chart) {
    release.storage_namespace = HANDOVER_NAMESPACE.to_owned();
    release.install.crds =
        if chart.options.skips_crds { CrdPolicy::Skip } else { CrdPolicy::Create };
    release.upgrade.crds =
        if chart.options.skips_crds { CrdPolicy::Skip } else { CrdPolicy::Create };
    release.uninstall = Some(Uninstall { disable_hooks: true });
    let patches = Node::of(&[Patch::annotate(Selector::everything(), KEEP)]);
    release.post_renderers.push(Node::pairs([("kustomize", Node::pairs([("patches", patches)]))]));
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
    let name = chart.hub_name(&cluster.layout);
    let mut data = StringMap::new();
    for source in &chart.values_from {
        let (kind, name, values_key) = match source {
            ValuesSource::Clear(values) => {
                let key = format!("values-{}.yaml", data.len() + 1);
                data.insert(key.clone(), yaml::to_yaml(values));
                ("ConfigMap", shorten(format!("{name}-values")), key)
            }
            ValuesSource::HubSecret { name, key, .. } => ("Secret", name.clone(), key.clone()),
            ValuesSource::Sealed { .. } | ValuesSource::Env { .. } => {
                unreachable!("only a cluster without a hub has these")
            }
        };
        release.values_from.push(ValuesReference { kind, name, values_key });
    }
    let first = release.values_from.iter().find(|reference| reference.kind == "ConfigMap")?;
    Some(ConfigMap { metadata: cluster.hub.metadata(&first.name).labelled(WATCH), data })
}

/// A hub cannot ask a cluster whether it has a release, as `apply` does.
pub fn handover_note(
    Plan { cluster, steps, .. }: &Plan,
    stored: &[Generated],
) -> Option<Diagnostic> {
    let is_new = |chart: &&Chart| {
        chart.is_installed_once
            && stored.iter().all(|each| each.identity.name != chart.hub_name(&cluster.layout))
    };
    let names = Vec::from_iter(
        steps.iter().filter_map(Step::chart).filter(is_new).map(|chart| &chart.release),
    );
    let text = format!(
        "The hub will install {} once, also over a release that runs already. To leave a running cluster as it is, give it `charts: []` and `flux: {{owner: none}}`, or use `apply`.",
        list_of(&names)
    );
    (!names.is_empty()).then(|| Diagnostic::note(text).about(&cluster.name))
}
