//! The fields of the `charts` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{ChartsUrl, Duration, Line, Name, ShortName};
use crate::config::types::{SecretSource, Values};
use crate::sections::helm_values::ValuesFrom;
use crate::sections::kustomization_options::yes;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChartEntry {
    /// The name of its step.
    pub name: ShortName,
    /// The Helm repository, or the `oci://` URL without the chart's name.
    pub repo: ChartsUrl,
    /// The chart's name. Default: `name`.
    pub chart: Option<Line>,
    /// Its version, or a range.
    pub version: Line,
    /// The release's namespace, which is created if it is missing.
    pub namespace: ShortName,
    /// The release's name. Default: `name`.
    pub release_name: Option<ShortName>,
    /// Helm values, merged over those of `valuesFrom`.
    pub values: Option<Values>,
    /// ConfigMaps and Secrets with Helm values, merged in order.
    #[serde(default)]
    pub values_from: Vec<ValuesFrom>,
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
