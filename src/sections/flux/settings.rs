//! How Flux is set up, by the config or by a definition in the repository.

use std::collections::BTreeSet;

use strum::VariantNames;

use super::config::{Component, Flux, Installer};
use super::manifests::{DEFAULT_DOMAIN, STORAGE_ADDRESS, UPSTREAM_REGISTRIES};
use crate::api::flux::NAMESPACE;
use crate::api::version;
use crate::krm::{ObjectExt, path};
use crate::package::{FollowedObject, FoundFlux};
use crate::yaml::Node;

/// What a FluxInstance has unless it says otherwise.
const INSTANCE_VERSION: &str = "2.x";
const INSTANCE_COMPONENTS: [Component; 4] = [
    Component::SourceController,
    Component::KustomizeController,
    Component::HelmController,
    Component::NotificationController,
];

/// `None` stands for what a definition does not show.
pub struct Settings {
    pub has_operator: bool,
    pub namespace: String,
    pub version: Option<String>,
    pub components: BTreeSet<String>,
    registry: Option<String>,
    domain: Option<String>,
    pub is_multitenant: Option<bool>,
}

impl Settings {
    pub fn of_config(section: &Flux, components: &[&str]) -> Settings {
        Settings {
            has_operator: section.installer == Installer::Operator,
            namespace: NAMESPACE.to_owned(),
            version: Some(section.version().to_owned()),
            components: components.iter().map(|name| (*name).to_owned()).collect(),
            registry: Some(
                section.registry.as_deref().unwrap_or(UPSTREAM_REGISTRIES[0]).to_owned(),
            ),
            domain: Some(section.cluster_domain.as_deref().unwrap_or(DEFAULT_DOMAIN).to_owned()),
            is_multitenant: Some(section.multitenant),
        }
    }

    pub fn of_manifests(flux: FoundFlux<'_>, objects: &[FollowedObject]) -> Settings {
        let is_controller = |each: &&FollowedObject| {
            each.object.kind() == "Deployment" && Component::VARIANTS.contains(&each.object.name())
        };
        let controllers = Vec::from_iter(objects.iter().filter(is_controller));
        let arguments = Vec::from_iter(
            controllers.iter().flat_map(|each| container(each)["args"].items()).map(Node::text),
        );
        let address =
            arguments.iter().rev().find_map(|argument| argument.strip_prefix(STORAGE_ADDRESS));
        // A kustomization's `images` may replace the upstream one.
        let registry = path::folder(container(flux.found)["image"].text());
        let is_mirror = !registry.is_empty() && !UPSTREAM_REGISTRIES.contains(&registry);
        Settings {
            has_operator: false,
            namespace: flux.namespace().to_owned(),
            version: flux.found.object.label(version::LABEL).map(str::to_owned),
            components: controllers.iter().map(|each| each.object.name().to_owned()).collect(),
            registry: is_mirror.then(|| registry.to_owned()),
            domain: address
                .and_then(|address| address.split_once(".svc."))
                .map(|(_, domain)| domain.trim_end_matches('.').to_owned()),
            is_multitenant: flux
                .found
                .doubt
                .is_none()
                .then(|| arguments.contains(&"--no-cross-namespace-refs=true")),
        }
    }

    pub fn of_instance(spec: &Node, namespace: &str) -> Settings {
        let mut components = BTreeSet::from_iter(
            spec["components"].items().iter().map(|each| each.text().to_owned()),
        );
        if components.is_empty() {
            components.extend(INSTANCE_COMPONENTS.map(|each| each.name().to_owned()));
        }
        let text = |node: &Node, default: &str| Some(node.as_str().unwrap_or(default).to_owned());
        Settings {
            has_operator: true,
            namespace: namespace.to_owned(),
            version: text(&spec["distribution"]["version"], INSTANCE_VERSION),
            components,
            registry: text(&spec["distribution"]["registry"], UPSTREAM_REGISTRIES[0]),
            domain: text(&spec["cluster"]["domain"], DEFAULT_DOMAIN),
            is_multitenant: Some(spec["cluster"]["multitenant"].is_true()),
        }
    }

    /// Each setting that is known, with its name for a message.
    pub fn describe(&self) -> [(&'static str, Option<String>); 7] {
        let installer = if self.has_operator { "Flux Operator" } else { "manifests" };
        [
            ("the installer", Some(installer.to_owned())),
            ("the namespace", Some(self.namespace.clone())),
            (
                "the version",
                self.version.as_ref().map(|version| version.trim_start_matches('v').to_owned()),
            ),
            (
                "the components",
                Some(Vec::from_iter(self.components.iter().map(String::as_str)).join(" ")),
            ),
            ("the registry", self.registry.clone()),
            ("the cluster domain", self.domain.clone()),
            (
                "multi-tenancy",
                self.is_multitenant.map(|is_on| if is_on { "on" } else { "off" }.to_owned()),
            ),
        ]
    }
}

fn container(deployment: &FollowedObject) -> &Node {
    let containers = &deployment.object["spec"]["template"]["spec"]["containers"];
    containers.items().first().unwrap_or(containers)
}
