//! The FluxConfiguration, within Azure's limits.

use super::config::{Aks, AksScope};
use super::inventory;
use crate::api::azure::{
    FluxConfigurationSpec, GitRepositoryDefinition, KustomizationDefinition, Owner,
};
use crate::api::flux::{PostBuild, source_path};
use crate::config::checked::Duration;
use crate::config::types::Provider;
use crate::diagnostic::FieldPath;
use crate::layout::{FLEET_SOURCE, Layout};
use crate::plan::graph::{self, Vertex};
use crate::plan::{Cluster, Contribution, Decryptor, SyncedFolder};
use crate::sections::kustomization_entry::KustomizationEntry;
use crate::sections::repository::Repository;

const MAX_NAME_LENGTH: usize = 30;
const MAX_INTERVAL_SECONDS: f64 = 35_791_394.0;

pub fn spec(
    section: &Aks,
    owner: Owner,
    repository: Option<Repository<'_>>,
    secret_name: String,
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> FluxConfigurationSpec {
    let field = FieldPath::from("aks");
    check_name(&section.name, &field, contribution);
    let interval = seconds(&section.interval, field.key("interval"), contribution);
    let entries: Vec<_> = field.key("kustomizations").entries(&section.kustomizations).collect();
    if entries.is_empty() {
        contribution.error(
            "aks.kustomizations",
            "the cluster would sync nothing",
            "add an entry with `name` and `path`",
        );
    }
    let vertices = entries.iter().map(|(field, entry)| Vertex {
        name: &entry.name,
        after: entry.depends_on.iter().map(|name| &**name).collect(),
        field,
        is_user_ordered: true,
    });
    graph::order(&vertices.collect::<Vec<_>>(), "Kustomization", &mut contribution.diagnostics);
    let (uninstalled, entries): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|(_, entry)| entry.uninstall);
    for (field, entry) in uninstalled {
        contribution.declared.uninstalled.push(inventory::sync_id(&section.name, &entry.name));
        if !entry.prune {
            let cause = "Azure deletes the workloads of an entry only if it prunes";
            contribution.error(field.key("uninstall"), cause, "first commit `prune: true` on it");
        }
        if entries.iter().any(|(_, other)| other.depends_on.contains(&entry.name)) {
            let cause = "another entry would wait for this one for ever";
            contribution.error(field.key("uninstall"), cause, "remove it from their `dependsOn`");
        }
    }
    let fleet_layout = section.source.is_none().then_some(&cluster.layout);
    let kustomizations = entries.iter().map(|(field, entry)| {
        let spec = kustomization(entry, field, interval, fleet_layout, cluster, contribution);
        (entry.name.to_string(), spec)
    });
    FluxConfigurationSpec {
        azure_name: section.name.to_string(),
        owner,
        namespace: section.namespace.to_string(),
        scope: match section.scope {
            AksScope::Cluster => "cluster",
            AksScope::Namespace => "namespace",
        },
        suspend: section.suspend,
        source_kind: "GitRepository",
        git_repository: repository.map(|repository| GitRepositoryDefinition {
            url: repository.url.to_string(),
            local_auth_ref: repository.has_login().then_some(secret_name),
            repository_ref: repository.git_reference(),
            provider: (repository.provider == Some(Provider::Azure)).then_some("Azure"),
            sync_interval_in_seconds: interval,
        }),
        kustomizations: kustomizations.collect(),
    }
}

/// `layout` is `None` if the folder is not in the fleet repository.
fn kustomization(
    entry: &KustomizationEntry,
    field: &FieldPath,
    interval: u64,
    layout: Option<&Layout>,
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> KustomizationDefinition {
    check_name(&entry.name, field, contribution);
    if entry.source.as_deref().is_some_and(|source| source != FLEET_SOURCE) {
        contribution.error(
            field.key("source"),
            "an Azure Flux configuration has only one repository",
            "remove it, and name that one in `aks.source`",
        );
    }
    if entry.target_namespace.is_some() {
        let remedy = "set `namespace` in the folder's kustomization.yaml";
        contribution.error(field.key("targetNamespace"), "Azure has no such setting", remedy);
    }
    let options = entry.options();
    let unsupported = [
        ("patches", !options.patches.is_empty()),
        ("serviceAccountName", options.service_account_name.is_some()),
        ("healthChecks", !options.health_checks.is_empty()),
    ];
    for (key, _) in unsupported.into_iter().filter(|(_, is_set)| *is_set) {
        contribution.error(field.key(key), "Azure has no such setting", "remove it");
    }
    let is_substituted = options.substitute == Some(true);
    contribution.substitutes_elsewhere |= is_substituted && layout.is_none();
    contribution.synced_folders.extend(layout.map(|layout| SyncedFolder {
        path: layout.in_package(&entry.path),
        decryptor: Decryptor::Nobody,
        entry: Some(field.clone()),
        is_substituted,
        is_patched: false,
    }));
    KustomizationDefinition {
        path: source_path(
            &layout.map_or(entry.path.to_string(), |layout| layout.in_repository(&entry.path)),
        ),
        depends_on: entry.depends_on.iter().map(ToString::to_string).collect(),
        prune: entry.prune,
        force: entry.force,
        wait: entry.wait.unwrap_or(true),
        retry_interval_in_seconds: options
            .retry_interval
            .map(|own| seconds(own, field.key("retryInterval"), contribution)),
        timeout_in_seconds: options
            .timeout
            .map(|own| seconds(own, field.key("timeout"), contribution)),
        post_build: is_substituted.then(|| PostBuild {
            substitute: cluster.variables.to_map(),
            substitute_from: Vec::new(),
        }),
        sync_interval_in_seconds: entry
            .interval
            .as_ref()
            .map_or(interval, |own| seconds(own, field.key("interval"), contribution)),
    }
}

pub fn check_repository(repository: &Repository<'_>, contribution: &mut Contribution) {
    let fields = &repository.fields;
    let field = &repository.field;
    let unsupported = [
        (repository.is_oci(), "url", "OCI repositories"),
        (repository.provider == Some(Provider::Github), "auth.seal", "GitHub Apps"),
        (repository.provider == Some(Provider::Aws), "provider", "this provider"),
        (fields.verify.is_some(), "verify", "signature checks for Git"),
        (fields.proxy.is_some(), "proxy", "a proxy for one repository"),
        (!fields.ignore.is_empty(), "ignore", "patterns to ignore"),
    ];
    for (_, key, feature) in unsupported.into_iter().filter(|(is_used, ..)| *is_used) {
        let cause = format!("the `aks` section does not support {feature}");
        contribution.error(
            field.join(&FieldPath::from(key)),
            &cause,
            "use Git with a token or an SSH key, or the `flux` section",
        );
    }
}

fn check_name(name: &str, parent: &FieldPath, contribution: &mut Contribution) {
    if name.len() > MAX_NAME_LENGTH {
        contribution.error(
            parent.key("name"),
            "Azure allows at most 30 characters in this name",
            "shorten it",
        );
    }
}

fn seconds(interval: &Duration, field: FieldPath, contribution: &mut Contribution) -> u64 {
    let seconds = interval.seconds();
    if seconds.fract() != 0.0 || !(1.0..=MAX_INTERVAL_SECONDS).contains(&seconds) {
        let cause = "Azure accepts only whole seconds, from 1 to 35,791,394";
        contribution.error(field, cause, "write it like `60s` or `10m`");
    }
    seconds as u64
}
