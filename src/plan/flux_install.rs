//! What the config says of the Flux that a cluster runs.

#[derive(Clone)]
pub struct FluxInstall {
    pub installer: FluxInstaller,
    pub namespace: String,
    /// A release, a range, or a mirror's own tag.
    pub version: String,
    /// `None` if something else installs Flux.
    pub components: Option<Vec<String>>,
    pub is_multitenant: bool,
    /// Whether generated objects keep it up to date.
    pub is_managed: bool,
}

/// How a new cluster gets it.
#[derive(Clone, Copy, PartialEq)]
pub enum FluxInstaller {
    Manifests,
    OperatorManifests,
    OperatorChart,
    /// No step installs it.
    Unknown,
}
