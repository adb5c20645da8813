//! An Argo CD platform: each step waits until the one before it is healthy.

mod application;
mod aws_auth;
mod chart;

use self::chart::Chart;
use crate::config::types::{ArgoRepository, Argocd, CertManager, RemoteWrite, RepositoryKind};
use crate::config::{Cluster, Usage};
use crate::krm::{Finding, Package};
use crate::model::{Needs, Origin, Plan, Secret, k8s};
use crate::yaml::{Node, map};

const NAMESPACE: &str = "argo-cd";
const PROMETHEUS: &str = "kube-prometheus-stack";
const HTTPS_CREDENTIALS: Needs = Needs(&[
    &["password"],
    &["bearerToken"],
    &["githubAppPrivateKey"],
    &["tlsClientCertData", "tlsClientCertKey"],
    &["gcpServiceAccountKey"],
]);

pub fn plan(section: &Argocd, cluster: &Cluster, package: &Package<'_>, plan: &mut Plan) {
    let mut after = Vec::new();
    if let Some(aws_auth) = &section.aws_auth {
        let step = aws_auth::step(aws_auth, plan);
        after = plan.add(step);
    }

    let prometheus = &section.prometheus;
    let remote_write = prometheus
        .remote_write
        .as_ref()
        .map(|remote| remote_write_secret(remote, cluster, &mut plan.findings));
    after = plan.add_secrets("prometheus-", &after, None, Vec::from_iter(remote_write));
    if prometheus.enabled {
        let chart = Chart {
            name: PROMETHEUS,
            repository: "https://prometheus-community.github.io/helm-charts",
            version: &prometheus.version,
            values: prometheus.values.as_ref(),
            values_from: &prometheus.values_from,
            field: "argocd.prometheus",
        };
        let step = chart.step("prometheus", &after, cluster, package, &mut plan.findings);
        after = plan.add(step);
    }

    let repositories = section.repositories.iter().enumerate();
    let repositories = repositories
        .map(|(position, entry)| repository_secret(entry, position, cluster, &mut plan.findings));
    let repositories = repositories.collect();
    after = plan.add_secrets("argocd-", &after, None, repositories);
    let chart = Chart {
        name: NAMESPACE,
        repository: "https://argoproj.github.io/argo-helm",
        version: &section.version,
        values: section.values.as_ref(),
        values_from: &section.values_from,
        field: "argocd",
    };
    let step = chart.step("argocd", &after, cluster, package, &mut plan.findings);
    after = plan.add(step);

    let token =
        section.cert_manager.as_ref().map(|section| cloudflare_secret(section, &mut plan.findings));
    after = plan.add_secrets("cert-manager-", &after, None, Vec::from_iter(token));
    if let Some(application) = &section.application {
        let step = application::step(application, &after, cluster, plan);
        plan.add(step);
    }
}

fn remote_write_secret(
    remote: &RemoteWrite,
    cluster: &Cluster,
    findings: &mut Vec<Finding>,
) -> Secret {
    let field = "argocd.prometheus.remoteWrite.password";
    let usage = Usage { default_keys: &[("password", "password")], needs: Needs(&[&["password"]]) };
    let username =
        remote.username.as_deref().map_or(cluster.name.clone(), |name| cluster.expand(name));
    Secret::new(
        &remote.secret_name,
        PROMETHEUS,
        remote.password.origin(usage, field, findings),
        field,
    )
    .with_clear("username", &username, remote.username.is_none())
}

fn cloudflare_secret(section: &CertManager, findings: &mut Vec<Finding>) -> Secret {
    let field = "argocd.certManager.cloudflareToken";
    let usage = Usage { default_keys: &[("api-token", "token")], needs: Needs(&[&["api-token"]]) };
    let origin = section.cloudflare_token.origin(usage, field, findings);
    Secret::new("cloudflare-api-token-secret", "cert-manager", origin, field)
}

fn repository_secret(
    entry: &ArgoRepository,
    position: usize,
    cluster: &Cluster,
    findings: &mut Vec<Finding>,
) -> Secret {
    let has_scheme = entry.url.contains("://");
    let is_ssh = entry.url.starts_with("ssh://") || (!has_scheme && entry.url.contains('@'));
    let usage = match is_ssh {
        true => Usage::sealed_only(Needs(&[&["sshPrivateKey"]])),
        false => Usage { needs: HTTPS_CREDENTIALS, ..Usage::LOGIN },
    };
    let mut field = format!("argocd.repositories[{position}]");
    if entry.kind != RepositoryKind::Helm && !has_scheme && !is_ssh {
        let remedy = "start it with `https://`, or set `type: helm` for charts in an OCI registry";
        findings.push(Finding::error(format!("{field}.url"), "this URL has no scheme", remedy));
    }
    let origin = entry.auth.as_ref().map_or(Origin::Public, |auth| {
        field += ".auth";
        auth.origin(usage, &field, findings)
    });
    let name = k8s::derived_name(format!("repo-{}", k8s::slug(&entry.name)));
    let mut secret = Secret::new(name.trim_end_matches('-'), NAMESPACE, origin, &field)
        .with_clear("name", &entry.name, false)
        .with_clear("type", Node::of(&entry.kind).text(), false)
        .with_clear("url", &cluster.expand(&entry.url), false);
    if entry.kind == RepositoryKind::Helm && !has_scheme {
        secret = secret.with_clear("enableOCI", "true", true);
    }
    secret.metadata.set("labels", map! {"argocd.argoproj.io/secret-type" => "repository"});
    secret
}
