//! The fields that profiles, Kustomizations and staged packages share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::flux::HealthCheck;
use crate::config::checked::{Duration, Line, Name, ShortName, text_of};
use crate::config::types::Patch;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub timeout: Option<&'a Duration>,
    pub retry_interval: Option<&'a Duration>,
    pub patches: &'a [Patch],
    pub service_account_name: Option<&'a Name>,
    pub health_checks: &'a [HealthCheckEntry],
    pub substitute: Option<bool>,
    pub uninstall: bool,
}

/// Defines a struct with these fields, followed by those of [`Options`].
macro_rules! with_kustomization_options {
    (pub struct $name:ident { $($own:tt)* }) => {
        #[derive(Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            $($own)*
            /// How long it waits to be healthy. Default: `5m`.
            pub timeout: Option<$crate::config::checked::Duration>,
            /// How soon it tries again after a failure. Default: `1m`.
            pub retry_interval: Option<$crate::config::checked::Duration>,
            /// Patches to its manifests.
            #[serde(default)]
            pub patches: Vec<$crate::config::types::Patch>,
            /// The ServiceAccount that Flux impersonates to apply it.
            pub service_account_name: Option<$crate::config::checked::Name>,
            /// The objects that must be healthy, in place of all.
            #[serde(default)]
            pub health_checks: Vec<$crate::sections::kustomization_options::HealthCheckEntry>,
            /// Whether Flux fills in `${NAME}` from the variables. Default: `flux.substitute` in that section, and otherwise false.
            pub substitute: Option<bool>,
            /// Deletes its objects from the cluster. The entry can go once the cluster has done so.
            #[serde(default)]
            pub uninstall: bool,
        }

        impl $name {
            pub fn options(&self) -> $crate::sections::kustomization_options::Options<'_> {
                $crate::sections::kustomization_options::Options {
                    timeout: self.timeout.as_ref(),
                    retry_interval: self.retry_interval.as_ref(),
                    patches: &self.patches,
                    service_account_name: self.service_account_name.as_ref(),
                    health_checks: &self.health_checks,
                    substitute: self.substitute,
                    uninstall: self.uninstall,
                }
            }
        }
    };
}
pub(crate) use with_kustomization_options;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HealthCheckEntry {
    /// The object's API version.
    pub api_version: Line,
    /// Its kind.
    pub kind: Line,
    /// Its name.
    pub name: Line,
    /// Its namespace, unless it is cluster-scoped.
    pub namespace: Option<ShortName>,
}

impl Options<'_> {
    pub fn health_checks(&self) -> Vec<HealthCheck> {
        let check = |entry: &HealthCheckEntry| HealthCheck {
            api_version: entry.api_version.to_string().into(),
            kind: entry.kind.to_string().into(),
            name: entry.name.to_string(),
            namespace: text_of(&entry.namespace).unwrap_or_default(),
        };
        self.health_checks.iter().map(check).collect()
    }
}

pub fn yes() -> bool {
    true
}
