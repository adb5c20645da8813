//! Resolves the fields that belong to no section: the cluster's layout, and its place on the hub.

use std::sync::Arc;

use indexmap::IndexSet;

use super::hub_key;
use super::repository::source_reference;
use super::section::Convention;
use crate::api::flux::{Decryption, Dependency, KubeConfigReference, SecretKeyReference};
use crate::config::checked::text_of;
use crate::config::{self, types};
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::KubeconfigLocation;
use crate::package::Package;
use crate::plan::{Cluster, Hub, State};

pub fn resolve(
    config: &config::Cluster,
    convention: Option<Convention>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Cluster {
    diagnostics.extend(conflicts(config));
    let spec = &config.spec;
    let settings = &config.settings;
    let Convention { scheme, namespace, provisioner, names, fleet_url } =
        convention.unwrap_or_default();
    let layout = config.layout(scheme, names);
    let default =
        config.discovered_kubeconfig.clone().unwrap_or_else(|| layout.default_kubeconfig());
    let listed = spec.depends_on.iter().map(|entry| Dependency {
        name: entry.name.to_string(),
        namespace: text_of(&entry.namespace),
    });
    let mut recipients: IndexSet<String> =
        settings.hub.recipients.iter().map(ToString::to_string).collect();
    let key_file = settings.hub.key_from.as_ref().map(|file| layout.in_package(file));
    match key_file.as_ref().map(|file| hub_key::recipients(file, package)) {
        Some(Ok(keys)) => recipients.extend(keys),
        Some(Err(error)) => diagnostics.push(error),
        None => {}
    }
    let kubeconfig = kubeconfig(spec, &default);
    let hub = Hub {
        is_kubeconfig_provisioned: config.discovered_kubeconfig.is_some()
            && kubeconfig.name() == default.secret,
        kubeconfig,
        namespace: namespace.or(text_of(&spec.namespace)).unwrap_or(default.namespace),
        labels: spec
            .labels
            .iter()
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect(),
        provisioners: provisioner.into_iter().chain(listed).collect(),
        source: source_reference(&settings.hub.source_ref),
        service_account: text_of(&settings.hub.service_account_name),
        decryption: Decryption::sops(settings.hub.key_secret()),
        recipients: recipients.into_iter().collect(),
        key_file,
        resources: settings
            .hub
            .resources
            .as_ref()
            .map(|all| all.iter().map(ToString::to_string).collect()),
    };
    Cluster {
        name: config.name.clone(),
        package: config.package.clone(),
        groups: config.groups.clone(),
        context: text_of(&spec.context),
        variables: Arc::clone(&config.variables),
        output_patches: Arc::clone(&config.output_patches),
        state: match spec.state {
            types::State::Present => State::Present,
            types::State::Suspended => State::Suspended,
            types::State::Absent => State::Absent,
        },
        part: config.part.clone(),
        layout,
        fleet_url: fleet_url.or(text_of(&settings.fleet.url)),
        hub,
        provided_key: match config.key() {
            types::Key::Map(key) => text_of(&key.recipient),
            types::Key::Text(_) => None,
        },
        embedded: Arc::clone(&config.embedded),
        location: Arc::clone(&config.location),
    }
}

fn kubeconfig(spec: &types::ClusterSpec, default: &KubeconfigLocation) -> KubeConfigReference {
    if let Some(config_map) = &spec.kubeconfig_config_map {
        return KubeConfigReference::ConfigMap { config_map_ref: (*config_map.name).into() };
    }
    let secret = spec.kubeconfig_secret.clone().unwrap_or_default();
    let secret_ref = SecretKeyReference {
        name: secret.name.as_deref().unwrap_or(&default.secret).to_owned(),
        key: secret.key.as_deref().unwrap_or(default.key).to_owned(),
    };
    KubeConfigReference::Secret { secret_ref }
}

/// Fields that are each valid, but not together.
fn conflicts(config: &config::Cluster) -> impl Iterator<Item = Diagnostic> {
    let spec = &config.spec;
    let generates_key = matches!(config.key(), types::Key::Text(types::KeyMode::Generate));
    let checks = [
        (
            spec.name.is_some() && spec.name_from.is_some(),
            "cluster.nameFrom",
            "cannot be used together with `name`",
            "keep one of them",
        ),
        (
            spec.kubeconfig_secret.is_some() && spec.kubeconfig_config_map.is_some(),
            "cluster.kubeconfigConfigMap",
            "cannot be used together with `kubeconfigSecret`",
            "keep one of them",
        ),
        (
            config.key_generation() > 1 && !generates_key,
            "cluster.keyGeneration",
            "only a generated key has generations",
            "remove it, and change the key in its secret source",
        ),
    ];
    let failed = checks.into_iter().filter(|(fails, ..)| *fails);
    failed.map(|(_, field, cause, remedy)| {
        Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field)
    })
}
