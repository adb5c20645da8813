//! An Argo CD platform. Each chart waits for its Secrets, and until the chart before it is healthy.

mod application;
mod aws_auth;
mod config;
mod secrets;
#[cfg(test)]
mod tests;

pub use self::config::Argocd;
use super::helm;
use super::section::{Context, Section};
use crate::config::rules::Rule;
use crate::diagnostic::FieldPath;
use crate::plan::{Chart, Planner};
use crate::yaml::Node;

// Each is the name of a chart, of its release and of its namespace.
const ARGO_CD: &str = "argo-cd";
const PROMETHEUS: &str = "kube-prometheus-stack";

impl Section for Argocd {
    const ITEM_FIELDS: &[&str] = &[helm::VALUES_FROM];

    const RULES: &[(&str, Rule)] = config::RULES;

    fn plan(&self, context @ Context { cluster, .. }: Context<'_>, planner: &mut Planner) {
        let mut after = Vec::new();
        if let Some(aws_auth) = &self.aws_auth {
            let step = aws_auth::step(aws_auth, planner);
            after = planner.add(step);
        }

        let prometheus = &self.prometheus;
        let remote_write = prometheus.remote_write.as_ref();
        let secret = remote_write.and_then(|remote| {
            planner.accept(secrets::remote_write(remote, PROMETHEUS, &cluster.name))
        });
        after.extend(planner.add_secrets("prometheus-", None, secret));
        if prometheus.enabled {
            let field = FieldPath::from("argocd.prometheus");
            let values =
                helm::values(&prometheus.values_from, &prometheus.values, &field, context, planner);
            let chart = chart(&prometheus.repo, PROMETHEUS, &prometheus.version, values);
            let step = helm::step("prometheus", field, &after, chart, planner);
            after = planner.add(step);
        }

        let repositories = FieldPath::from("argocd.repositories").entries(&self.repositories);
        let repositories: Vec<_> = repositories
            .filter_map(|(field, entry)| secrets::repository(entry, ARGO_CD, field, planner))
            .collect();
        after.extend(planner.add_secrets("argocd-", None, repositories));
        let field = FieldPath::from("argocd");
        let values = helm::values(&self.values_from, &self.values, &field, context, planner);
        let chart = chart(&self.repo, ARGO_CD, &self.version, values);
        let step = helm::step("argocd", field, &after, chart, planner);
        after = planner.add(step);

        let token = self
            .cert_manager
            .as_ref()
            .and_then(|section| planner.accept(secrets::cloudflare(section)));
        after.extend(planner.add_secrets("cert-manager-", None, token));
        if let Some(application) = &self.application {
            let step = application::step(application, &self.repositories, ARGO_CD, &after, planner);
            planner.add(step);
        }
    }
}

fn chart(repository: &str, name: &str, version: &str, values: Option<Node>) -> Chart {
    Chart {
        repository: repository.to_owned(),
        name: name.to_owned(),
        version: version.to_owned(),
        release: name.to_owned(),
        namespace: name.to_owned(),
        values,
        auth_secret: None,
        wait: true,
    }
}
