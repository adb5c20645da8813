//! The first Application, from which Argo CD brings up the rest.

use super::config::{
    Application, ArgoRepository, Automated, HelmValues, RepositoryKind, SyncPolicy,
};
use crate::api::argocd::{ApplicationSource, ApplicationSpec, Destination, HelmSource};
use crate::api::flux::HealthCheckExpression;
use crate::api::meta::{Object, ObjectMeta, Spec};
use crate::config::checked::text_of;
use crate::diagnostic::FieldPath;
use crate::krm::path;
use crate::plan::{Cluster, Contribution, Payload, Readiness, Step};
use crate::sections::helm_passwords;
use crate::yaml::{self, Node};

/// Argo CD takes no values from a Secret.
const USE_SECRETS: &str = "deliver it with an entry of `secrets` that has `from: {seal: NAME}`, and give the chart that Secret's name";

pub fn step(
    application: &Application,
    repositories: &[ArgoRepository],
    namespace: &str,
    after: &[String],
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> Step {
    let field = FieldPath::from("argocd.application");
    if application.chart.is_some() == application.path.is_some() {
        let remedy = "give `chart` for a Helm repository, or `path` for a Git repository";
        contribution.error(
            field.key("chart"),
            "an Application has either `chart` or `path`",
            remedy,
        );
    } else if application.chart.is_some() && application.target_revision.is_none() {
        contribution.error(
            field.key("targetRevision"),
            "a chart needs a version",
            "give one, such as `1.2.3`",
        );
    }
    let mut helm =
        HelmSource { release_name: text_of(&application.release_name), ..HelmSource::default() };
    let values_field = field.key("values");
    match &application.values {
        Some(HelmValues::Map(values)) => {
            helm_passwords::check(&values.0, &values_field, USE_SECRETS, cluster, contribution);
            helm.values_object = Some(values.0.clone());
        }
        Some(HelmValues::Text(text)) => {
            helm.values = values_text(text, &values_field, cluster, contribution);
        }
        None => {}
    }
    let spec = ApplicationSpec {
        project: application.project.as_deref().unwrap_or("default").to_owned(),
        source: ApplicationSource {
            repo_url: repository_url(application, repositories, &field, contribution),
            chart: text_of(&application.chart),
            path: text_of(&application.path),
            target_revision: application.target_revision.as_deref().unwrap_or("HEAD").to_owned(),
            helm: Some(helm).filter(|helm| *helm != HelmSource::default()),
        },
        destination: destination(application, namespace, &field, contribution),
        sync_policy: Node::of(application.sync_policy.as_ref().unwrap_or(&default_sync_policy())),
    };
    let object = Object::new(ObjectMeta::new(&application.name, namespace), spec);
    let health = HealthCheckExpression {
        api_version: ApplicationSpec::API_VERSION,
        kind: ApplicationSpec::KIND,
        // One that cannot reach its repository has no resources, and so counts as healthy.
        current: "status.health.status == 'Healthy' && status.sync.status != 'Unknown'".into(),
        failed: "has(status.conditions) && status.conditions.exists(c, c.type.endsWith('Error')) \
            || status.health.status == 'Degraded'"
            .into(),
    };
    Step {
        readiness: Readiness::AllHealthy,
        health_expressions: vec![health],
        ..Step::new("application", field, after, Payload::object(object))
    }
}

/// The text is written again only if it has a placeholder.
fn values_text(
    text: &str,
    field: &FieldPath,
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> Option<String> {
    let Some(mut values) = yaml::parse(text).ok().filter(|node| node.is_map() || node.is_null())
    else {
        contribution.error(field, "must be a YAML map", "write `key: value` pairs");
        return None;
    };
    let filled = cluster.variables.fill_values(&mut values);
    let is_filled = contribution.accept(filled.map_err(|error| error.at(field)))?;
    helm_passwords::check(&values, field, USE_SECRETS, cluster, contribution);
    Some(if is_filled { yaml::to_yaml(&values) } else { text.to_owned() })
}

fn destination(
    application: &Application,
    namespace: &str,
    field: &FieldPath,
    contribution: &mut Contribution,
) -> Destination {
    let given = &application.destination;
    if given.server.is_some() && given.name.is_some() {
        let field = field.key("destination").key("name");
        contribution.error(field, "cannot be used together with `server`", "keep one of them");
    }
    let own_cluster = || given.name.is_none().then(|| "https://kubernetes.default.svc".to_owned());
    Destination {
        server: text_of(&given.server).or_else(own_cluster),
        name: text_of(&given.name),
        namespace: given.namespace.as_deref().unwrap_or(namespace).to_owned(),
    }
}

/// Argo CD ignores `chart` if the URL starts with `oci://`, and then pulls the URL itself.
fn repository_url(
    application: &Application,
    repositories: &[ArgoRepository],
    field: &FieldPath,
    contribution: &mut Contribution,
) -> String {
    let url = &application.repo_url;
    let Some(chart) = application.chart.as_deref() else {
        if !url.contains([':', '@']) {
            contribution.error(
                field.key("repoURL"),
                "the URL has no scheme",
                "start it with `https://` or `oci://`, or give `chart`",
            );
        }
        return url.to_string();
    };
    let registry = match url.strip_prefix("oci://") {
        Some(registry) if path::file_name(url) != chart => registry,
        _ => return url.to_string(),
    };
    let has_credentials = |entry: &ArgoRepository| {
        entry.kind == RepositoryKind::Oci && entry.auth.is_some() && url.starts_with(&*entry.url)
    };
    if repositories.iter().any(has_credentials) {
        let cause = "Argo CD does not use a repository of `type: oci` for a `chart`";
        contribution.error(field.key("chart"), cause, "give that repository `type: helm`");
    }
    registry.to_owned()
}

fn default_sync_policy() -> SyncPolicy {
    SyncPolicy {
        automated: Some(Automated::default()),
        // Large CRDs do not fit in the annotation of a client-side apply.
        sync_options: Some(vec!["CreateNamespace=true".into(), "ServerSideApply=true".into()]),
        ..SyncPolicy::default()
    }
}
