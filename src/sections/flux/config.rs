//! The fields of the `flux` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantNames};

use super::osm_config::Osm;
use crate::api::names::is_word;
use crate::api::version::{VersionRange, is_exact};
use crate::api::{flux, flux_operator};
use crate::config::checked::{
    Certificates, Domain, Duration, Name, OciUrl, Registry, RepositoryPath, ShortName, SourceUrl,
    checked_text, text_of,
};
use crate::config::rules::{Checked, Rule, require};
use crate::config::types::{Patch, Provider, SecretSource, Verify, with_source_fields};
use crate::layout::{Layout, ProfileKind};
use crate::sections::kustomization_entry::KustomizationEntry;
use crate::sections::kustomization_options::{with_kustomization_options, yes};

checked_text! {
    RULES:
    FluxVersion => Rule::Text(flux_version),
    Release => Rule::Text(release),
}

fn flux_version(text: &str) -> Checked {
    let is_too_old =
        VersionRange::parse(text).is_some_and(|range| !is_exact(text) && !range.reaches([2, 0, 0]));
    require(!is_too_old, text, "no release of Flux 2 is in this range", "write it like `2.8.x`")?;
    release(text)
}

/// A range, or the tag of a release. People often leave out a tag's `v`.
fn release(text: &str) -> Checked {
    if VersionRange::parse(text).is_some() && !is_exact(text) {
        return Ok(text.to_owned());
    }
    let has_wildcard = text.split('.').skip(1).any(|part| part.eq_ignore_ascii_case("x"));
    // A mirror may have tags of its own, but one that starts as a version has to go on as one.
    let core = text.trim_start_matches('v').split(['-', '_']).next().unwrap_or_default();
    let is_mistyped = core.starts_with("2.") && !is_exact(core);
    let is_valid = text.len() <= 127
        && is_word(text, u8::is_ascii_alphabetic, b"-._")
        && !has_wildcard
        && !is_mistyped;
    let prefix = if text.starts_with(|c: char| c.is_ascii_digit()) { "v" } else { "" };
    require(
        is_valid,
        &format!("{prefix}{text}"),
        "invalid release tag or range",
        "write it like `v2.8.8` or `2.8.x`",
    )
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Flux {
    /// Whether the cluster gets this section. Turning it off leaves everything running.
    pub enabled: bool,
    /// The repository's own definition, which is then only created: a folder or file with what `flux bootstrap` wrote, a FluxInstance, or the HelmRelease or values of the chart flux-instance.
    pub from: Option<RepositoryPath>,
    /// The Flux release, or a range such as `2.8.x`. At least 2.5. Default: `v2.8.8`.
    pub version: Option<FluxVersion>,
    /// The OCI artifact with Flux's manifests, for a mirror: a URL, or a map for a private one.
    pub artifact: ArtifactLocation,
    /// Whether Flux comes from its manifests, or from Flux Operator.
    pub installer: Installer,
    /// Flux Operator, for that installer.
    pub operator: Operator,
    /// The controllers to install. Default: all in the artifact.
    pub components: Option<Vec<Component>>,
    /// Locks Flux down for tenants, and has this section's Kustomizations impersonate `kustomize-controller`.
    pub multitenant: bool,
    /// Whether Flux fills in `${NAME}` from the variables, in all that the cluster syncs.
    pub substitute: bool,
    /// Secret sources whose keys are variables too. Each has its own name on the cluster. They turn `substitute` on.
    pub substitute_from: Vec<SecretSource>,
    /// The ConfigMap on the cluster that has the variables. Default: `fleet-vars`.
    pub vars_config_map: Option<Name>,
    /// The cluster's DNS domain. Default: `cluster.local`.
    pub cluster_domain: Option<Domain>,
    /// A mirror of Flux's images.
    pub registry: Option<Registry>,
    /// Patches to Flux's manifests.
    pub patches: Vec<Patch>,
    /// How often the section's Kustomizations reconcile. Default: `10m`.
    pub interval: Option<Duration>,
    /// Who installs and upgrades Flux: the hub, the cluster itself, or nobody because it already runs there. Default: `hub`, or `cluster` with `from` or without a hub.
    pub owner: Option<FluxOwner>,
    /// What the cluster's root Kustomization syncs.
    pub sync: RootSync,
    /// More repositories for the cluster.
    pub sources: Vec<Source>,
    /// Shared profiles to attach.
    pub profiles: Profiles,
    /// More Kustomizations for the cluster to run.
    pub kustomizations: Vec<KustomizationEntry>,
    /// Uses the names and paths of ETSI OSM.
    pub osm: Option<Osm>,
}

impl Flux {
    pub fn owner(&self, layout: &Layout) -> FluxOwner {
        let is_left_to_cluster = self.from.is_some() || !layout.delivery.has_hub;
        self.owner.unwrap_or(if is_left_to_cluster { FluxOwner::Cluster } else { FluxOwner::Hub })
    }

    /// Whether the cluster keeps Flux up to date from the folder that its generated root syncs.
    /// With `from`, the repository's own definition does that.
    pub fn is_self_managed(&self, layout: &Layout) -> bool {
        self.owner(layout) == FluxOwner::Cluster && self.from.is_none()
    }

    /// Whether that folder is generated too, and so needs a source and a Kustomization for Flux.
    pub fn generates_self_management(&self, layout: &Layout) -> bool {
        self.is_self_managed(layout) && self.user_folder(layout).is_none()
    }

    pub fn version(&self) -> &str {
        self.version.as_deref().unwrap_or(flux::DEFAULT_VERSION)
    }

    pub fn substitutes(&self) -> bool {
        self.substitute || !self.substitute_from.is_empty()
    }

    /// The user's folder that the root Kustomization syncs, in place of the generated one.
    pub fn user_folder(&self, layout: &Layout) -> Option<String> {
        text_of(&self.sync.path)
            .or_else(|| (!layout.delivery.has_cluster_folder).then(|| layout.cluster_folder()))
    }
}

impl Default for Flux {
    fn default() -> Self {
        Flux {
            enabled: true,
            from: None,
            version: None,
            artifact: ArtifactLocation::Text(flux::ARTIFACT.into()),
            installer: Installer::default(),
            operator: Operator::default(),
            components: None,
            multitenant: false,
            substitute: false,
            substitute_from: Vec::new(),
            vars_config_map: None,
            cluster_domain: None,
            registry: None,
            patches: Vec::new(),
            interval: None,
            owner: None,
            sync: RootSync::default(),
            sources: Vec::new(),
            profiles: Profiles::default(),
            kustomizations: Vec::new(),
            osm: None,
        }
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum ArtifactLocation {
    Text(OciUrl),
    Map(Box<PrivateMirror>),
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PrivateMirror {
    /// Its URL, without a tag.
    pub url: OciUrl,
    /// A pull secret. With `copy`, the hub uses its own Secret as it is.
    pub auth: Option<SecretSource>,
    /// Logs in with the controller's cloud identity.
    pub provider: Option<Provider>,
    /// Accepts only what is signed.
    pub verify: Option<Verify>,
    /// The registry's private CA, in PEM.
    pub ca_bundle: Option<Certificates>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Installer {
    #[default]
    Manifests,
    Operator,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Operator {
    /// Its release, or a range. With `from`, that of its chart, unless `charts` has that.
    pub version: Release,
    /// The OCI artifact with its manifests, for a mirror.
    pub artifact: ArtifactLocation,
}

impl Default for Operator {
    fn default() -> Self {
        let artifact = ArtifactLocation::Text(flux_operator::ARTIFACT.into());
        Operator { version: flux_operator::DEFAULT_VERSION.into(), artifact }
    }
}

#[derive(
    Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema, IntoStaticStr, VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Component {
    SourceController,
    KustomizeController,
    HelmController,
    NotificationController,
    ImageReflectorController,
    ImageAutomationController,
    SourceWatcher,
}

impl Component {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FluxOwner {
    #[default]
    Hub,
    Cluster,
    None,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct RootSync {
    /// The name of the root source and Kustomization. `flux bootstrap` uses `flux-system`. Default: `fleet`.
    pub name: Option<ShortName>,
    /// A folder of yours, in place of the generated one and the default profiles. Default with inline steps: `clusters/{cluster}`.
    pub path: Option<RepositoryPath>,
    /// One of `flux.sources`. Default: the fleet repository.
    pub source: Option<ShortName>,
}

with_source_fields! {
    pub struct Source {
        /// What `source` fields call it.
        pub name: ShortName,
        /// Its Git or `oci://` URL.
        pub url: SourceUrl,
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Profiles {
    /// Run first.
    pub infra_controllers: Vec<Profile>,
    /// Run after all `infra-controllers`.
    pub infra_configs: Vec<Profile>,
    /// Run after all `infra-configs`.
    pub managed_resources: Vec<Profile>,
    /// Run after all `managed-resources`.
    pub apps: Vec<Profile>,
}

impl Profiles {
    pub fn of_kind(&self, kind: ProfileKind) -> &[Profile] {
        match kind {
            ProfileKind::InfraControllers => &self.infra_controllers,
            ProfileKind::InfraConfigs => &self.infra_configs,
            ProfileKind::ManagedResources => &self.managed_resources,
            ProfileKind::Apps => &self.apps,
        }
    }
}

with_kustomization_options! {
    pub struct Profile {
        /// Its name within its kind.
        pub name: ShortName,
        /// Its folder: in this package, or from the root of the repository if it starts with `/` or has a `source`.
        pub path: RepositoryPath,
        /// One of `flux.sources`. Default: the fleet repository.
        pub source: Option<ShortName>,
        /// Whether to delete what is removed from its folder.
        #[serde(default = "yes")]
        pub prune: bool,
    }
}
