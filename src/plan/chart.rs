//! A Helm release, as a step installs it.

use super::values::{self, OpenValues, SecretReader, ValuesSource};
use crate::api::names::shorten;
use crate::diagnostic::Diagnostic;
use crate::layout::Layout;
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Chart {
    pub repository: String,
    pub name: String,
    pub version: String,
    /// In an OCI registry, it takes precedence over the version.
    pub digest: Option<String>,
    pub release: String,
    pub namespace: String,
    /// Merged in order. It is empty unless the chart has values in a Secret.
    pub values_from: Vec<ValuesSource>,
    /// Merged over `values_from`.
    pub values: Option<Node>,
    /// The hub Secret with the repository's credentials.
    pub auth_secret: Option<String>,
    /// The repository's private CA, in PEM.
    pub ca_bundle: Option<String>,
    /// Whether Helm waits for the release's objects.
    pub wait: bool,
    /// Whether the release is to be removed from the cluster.
    pub uninstall: bool,
    /// Whether it is only installed, and then left to whoever manages it on the cluster.
    pub is_installed_once: bool,
    /// Whether only its CRDs are applied, and there is no release.
    pub is_only_crds: bool,
    pub options: ReleaseOptions,
}

/// What only a HelmRelease of the repository's, or its source, can ask for.
#[derive(Clone, Default)]
pub struct ReleaseOptions {
    pub skips_crds: bool,
    pub skips_hooks: bool,
    pub post_renderers: Vec<Node>,
    /// The cloud whose identity logs in to the registry.
    pub provider: Option<String>,
    /// How the chart's signature is checked.
    pub verify: Option<Node>,
}

impl Chart {
    /// All its values in clear, for a cluster that has no hub. The error quotes none of them.
    pub fn open_values(&self, reader: &dyn SecretReader) -> Result<OpenValues, Diagnostic> {
        values::open(&self.values_from, self.values.as_ref(), reader)
    }

    /// Whether a new value of an environment variable is to reach its release.
    pub fn follows_environment(&self) -> bool {
        !self.is_installed_once
            && !self.uninstall
            && self.values_from.iter().any(|source| matches!(source, ValuesSource::Env { .. }))
    }

    /// The name of its HelmRelease on a hub. A change of owner makes a new one, since Flux
    /// uninstalls a release whose storage changes.
    pub fn hub_name(&self, layout: &Layout) -> String {
        let name = layout.release_object(&self.namespace, &self.release);
        if self.is_installed_once { shorten(format!("{name}-once")) } else { name }
    }
}
