//! The Secrets that Prometheus, Argo CD and cert-manager read.

use super::config::{ArgoRepository, CertManager, RemoteWrite, RepositoryKind};
use super::renamed_keys;
use crate::api::argocd::REPOSITORY_LABEL;
use crate::api::meta::ObjectMeta;
use crate::api::names::{shorten, slug};
use crate::config::types::SecretSource;
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::plan::{Contribution, Origin, RequiredKeys, Secret};
use crate::sections::credentials::SecretUsage;
use crate::sections::plain_http;

const HTTPS_KEYS: RequiredKeys = RequiredKeys(&[
    &["password"],
    &["bearerToken"],
    &["githubAppPrivateKey"],
    &["tlsClientCertData", "tlsClientCertKey"],
    &["gcpServiceAccountKey"],
]);

pub fn remote_write(
    remote: &RemoteWrite,
    namespace: &str,
    cluster: &str,
) -> Result<Secret, Diagnostic> {
    let usage = SecretUsage {
        default_keys: &[("password", "password")],
        required: RequiredKeys(&[&["password"]]),
    };
    let metadata = ObjectMeta::new(&remote.secret_name, namespace);
    let secret =
        usage.secret(&remote.password, metadata, "argocd.prometheus.remoteWrite.password")?;
    Ok(secret.with_public(
        "username",
        remote.username.as_deref().unwrap_or(cluster),
        remote.username.is_none(),
    ))
}

pub fn cloudflare(section: &CertManager) -> Result<Secret, Diagnostic> {
    let usage = SecretUsage {
        default_keys: &[("api-token", "token")],
        required: RequiredKeys(&[&["api-token"]]),
    };
    let metadata = ObjectMeta::new("cloudflare-api-token-secret", "cert-manager");
    usage.secret(&section.cloudflare_token, metadata, "argocd.certManager.cloudflareToken")
}

pub fn repository(
    entry: &ArgoRepository,
    namespace: &str,
    field: FieldPath,
    contribution: &mut Contribution,
) -> Option<Secret> {
    // Argo CD wants a Helm registry without its scheme, and with `enableOCI`.
    let registry = entry.url.strip_prefix("oci://");
    let url = match registry {
        Some(registry) if entry.kind == RepositoryKind::Helm => registry,
        _ => &entry.url,
    };
    if registry.is_some() && entry.kind == RepositoryKind::Git {
        contribution.error(
            field.key("type"),
            "an `oci://` URL is not a Git repository",
            "use `helm` for charts, or `oci` for manifests",
        );
    }
    let has_scheme = url.contains("://");
    let is_ssh = entry.url.starts_with("ssh://") || (!has_scheme && entry.url.contains('@'));
    if entry.kind != RepositoryKind::Helm && !has_scheme && !is_ssh {
        let remedy = "start it with `https://`, or set `type: helm` for charts in an OCI registry";
        contribution.error(field.key("url"), "the URL has no scheme", remedy);
    }
    if entry.auth.is_some() {
        plain_http::check(&entry.url, field.key("url"), contribution);
    }
    let name = shorten(format!("repo-{}", slug(&entry.name)));
    let mut metadata = ObjectMeta::new(name.trim_end_matches('-'), namespace);
    metadata.labels.insert(REPOSITORY_LABEL.0.to_owned(), REPOSITORY_LABEL.1.to_owned());
    let usage = if is_ssh {
        SecretUsage::multi_line(RequiredKeys(&[&["sshPrivateKey"]]))
    } else {
        SecretUsage { required: HTTPS_KEYS, ..SecretUsage::LOGIN }
    };
    let secret = match &entry.auth {
        Some(SecretSource {
            seal: Some(source),
            keys: Some(keys),
            copy: None,
            encoding: None,
            env: None,
            existing: None,
            values: None,
        }) => {
            let field = field.key("auth");
            contribution.accept(renamed_keys::secret(
                source,
                keys,
                usage.required,
                metadata,
                field,
            ))?
        }
        Some(auth) => contribution.accept(usage.secret(auth, metadata, field.key("auth")))?,
        None => Secret::new(metadata, Origin::Public, field),
    };
    let kind = match entry.kind {
        RepositoryKind::Git => "git",
        RepositoryKind::Helm => "helm",
        RepositoryKind::Oci => "oci",
    };
    let secret = secret
        .with_public("name", &entry.name, true)
        .with_public("type", kind, false)
        .with_public("url", url, false);
    let is_oci_chart = entry.kind == RepositoryKind::Helm && !has_scheme;
    Some(if is_oci_chart { secret.with_public("enableOCI", "true", true) } else { secret })
}
