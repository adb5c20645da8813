//! An Argo CD platform. Each chart waits for its Secrets, and until the chart before it is healthy.

mod application;
mod aws_auth;
mod config;
mod inventory;
mod renamed_keys;
mod secrets;
#[cfg(test)]
mod tests;

pub use self::config::Argocd;
use super::helm;
use super::helm_values::ValuesFields;
use super::section::{Context, Section};
use crate::config::rules::Rule;
use crate::diagnostic::FieldPath;
use crate::plan::{Chart, Cluster, Contribution, Generated, Inventory};

// Each is the name of a chart, of its release and of its namespace.
const ARGO_CD: &str = "argo-cd";
const PROMETHEUS: &str = "kube-prometheus-stack";

impl Section for Argocd {
    const RULES: &[(&str, Rule)] = config::RULES;

    fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
        inventory::take(objects, cluster, inventory);
    }

    fn plan(&self, context @ Context { cluster, .. }: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(cluster);
        let mut after = Vec::new();
        let namespace = self.namespace.as_deref().unwrap_or(ARGO_CD);
        if let Some(aws_auth) = &self.aws_auth {
            let step = aws_auth::step(aws_auth, &mut contribution);
            after = contribution.add(step);
        }

        let prometheus = &self.prometheus;
        let remote_write = prometheus.remote_write.as_ref();
        let secret = remote_write.and_then(|remote| {
            contribution.accept(secrets::remote_write(remote, PROMETHEUS, &cluster.name))
        });
        after.extend(contribution.add_secrets("prometheus-", None, secret));
        if prometheus.enabled {
            let fields = ValuesFields {
                step: "prometheus",
                field: &"argocd.prometheus".into(),
                values_from: &prometheus.values_from,
                values: prometheus.values.as_ref(),
            };
            let chart = chart(&prometheus.repo, PROMETHEUS, &prometheus.version);
            let step = helm::step(chart, &fields, &after, context, &mut contribution);
            after = contribution.add(step);
        }

        let repositories = FieldPath::from("argocd.repositories").entries(&self.repositories);
        let repositories: Vec<_> = repositories
            .filter_map(|(field, entry)| {
                secrets::repository(entry, namespace, field, &mut contribution)
            })
            .collect();
        after.extend(contribution.add_secrets("argocd-", None, repositories));
        let fields = ValuesFields {
            step: "argocd",
            field: &"argocd".into(),
            values_from: &self.values_from,
            values: self.values.as_ref(),
        };
        let chart =
            Chart { namespace: namespace.to_owned(), ..chart(&self.repo, ARGO_CD, &self.version) };
        let step = helm::step(chart, &fields, &after, context, &mut contribution);
        after = contribution.add(step);

        let token = self
            .cert_manager
            .as_ref()
            .and_then(|section| contribution.accept(secrets::cloudflare(section)));
        after.extend(contribution.add_secrets("cert-manager-", None, token));
        if let Some(application) = &self.application {
            let step = application::step(
                application,
                &self.repositories,
                namespace,
                &after,
                cluster,
                &mut contribution,
            );
            contribution.add(step);
        }
        contribution
    }
}

fn chart(repository: &str, name: &str, version: &str) -> Chart {
    Chart {
        repository: repository.to_owned(),
        name: name.to_owned(),
        version: version.to_owned(),
        release: name.to_owned(),
        namespace: name.to_owned(),
        wait: true,
        ..Chart::default()
    }
}
