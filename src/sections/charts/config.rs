//! The fields of the `charts` section.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{
    Certificates, ChartsUrl, Duration, LabelKey, LabelValue, Line, Name, RepositoryPath, ShortName,
};
use crate::config::types::{SecretSource, Values};
use crate::sections::helm_values::ValuesFrom;
use crate::sections::kustomization_options::yes;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChartEntry {
    /// The name of its step.
    pub name: ShortName,
    /// A folder or file with the repository's own HelmRelease, which then gives the defaults of the other fields. It implies `owner: cluster`.
    pub from: Option<RepositoryPath>,
    /// `cluster` installs it once, and then leaves it to whoever manages it there. Default: `hub`, with which the hub or `apply` upgrades it.
    pub owner: Option<ChartOwner>,
    /// For `apply`: `crds` applies the chart's CRDs, and installs no release.
    pub only: Option<ChartPart>,
    /// The Helm repository, or the `oci://` URL without the chart's name. Required without `from`.
    pub repo: Option<ChartsUrl>,
    /// The repository's private CA, in PEM.
    pub ca_bundle: Option<Certificates>,
    /// The chart's name. Default: `name`.
    pub chart: Option<Line>,
    /// Its version, or a range. Required without `from`.
    pub version: Option<Line>,
    /// The release's namespace, which is created if it is missing. Required without `from`.
    pub namespace: Option<ShortName>,
    /// Labels for that namespace, such as those of Pod Security.
    #[serde(default)]
    pub namespace_labels: IndexMap<LabelKey, LabelValue>,
    /// The release's name. Default: `name`.
    pub release_name: Option<ShortName>,
    /// Helm values, merged over those of `valuesFrom`.
    pub values: Option<Values>,
    /// Files, ConfigMaps and Secrets with Helm values, merged in order over those of `from`.
    pub values_from: Option<Vec<ValuesFrom>>,
    /// The repository's credentials. Default keys: `username` and `password`.
    pub auth: Option<SecretSource>,
    /// Steps that it comes after, of any section.
    #[serde(default)]
    pub depends_on: Vec<Name>,
    /// Steps that come after it, such as `flux`.
    #[serde(default)]
    pub before: Vec<Name>,
    /// Whether it is ready only when the release's objects are.
    #[serde(default = "yes")]
    pub wait: bool,
    /// How long an install or upgrade may take. Default: `10m`.
    pub timeout: Option<Duration>,
    /// Uninstalls the release. The entry can go once the cluster has done so.
    #[serde(default)]
    pub uninstall: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ChartOwner {
    Hub,
    Cluster,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ChartPart {
    Crds,
}
