//! The first Application, from which Argo CD brings up the rest.

use super::NAMESPACE;
use crate::config::Cluster;
use crate::config::types::{Application, HelmValues};
use crate::model::flux::Health;
use crate::model::{Plan, Step, k8s};
use crate::yaml::{self, Node, map};

const FIELD: &str = "argocd.application";
const API_VERSION: &str = "argoproj.io/v1alpha1";

pub fn step(
    application: &Application,
    after: &[String],
    cluster: &Cluster,
    plan: &mut Plan,
) -> Step {
    if application.chart.is_some() == application.path.is_some() {
        let remedy = "give `chart` for a Helm repository, or `path` for a Git repository";
        plan.error(format!("{FIELD}.chart"), "an Application has either `chart` or `path`", remedy);
    } else if application.chart.is_some() && application.target_revision.is_none() {
        plan.error(
            format!("{FIELD}.targetRevision"),
            "a chart needs a version",
            "give one, such as `1.2.3`",
        );
    }
    let mut helm = map! {"releaseName" => application.release_name.as_ref()};
    match &application.values {
        Some(HelmValues::Map(values)) => helm.set("valuesObject", values.0.clone()),
        Some(HelmValues::Text(text)) => {
            if !yaml::parse(text).is_ok_and(|values| values.is_map() || values.is_null()) {
                plan.error(
                    format!("{FIELD}.values"),
                    "this text is no YAML map",
                    "write `key: value` pairs",
                );
            }
            helm.set("values", text);
        }
        None => {}
    }
    // Large CRDs do not fit in the annotation of a client-side apply.
    let default_policy = || map! {"automated" => map! {}, "syncOptions" => Node::list(["CreateNamespace=true", "ServerSideApply=true"])};
    let spec = map! {
        "project" => "default",
        "source" => map! {
            "repoURL" => cluster.expand(&application.repo_url),
            "chart" => application.chart.as_ref(),
            "path" => application.path.as_deref().map(|path| cluster.expand(path)),
            "targetRevision" => application.target_revision.as_deref().unwrap_or("HEAD"),
            "helm" => helm.or_null(),
        },
        "destination" => map! {"server" => "https://kubernetes.default.svc", "namespace" => NAMESPACE},
        "syncPolicy" => application.sync_policy.as_ref().map_or_else(default_policy, Node::of),
    };
    let object =
        k8s::object(API_VERSION, "Application", k8s::meta(&application.name, NAMESPACE), spec);
    let health = Health::Expression {
        api_version: API_VERSION,
        kind: "Application",
        // One that cannot reach its repository has no resources, and so is healthy.
        current: "status.health.status == 'Healthy' && status.sync.status != 'Unknown'",
    };
    Step { health, ..Step::applying("application", FIELD, after, vec![object]) }
}
