//! The fields that belong to no section, and that each cluster may override.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::allow::Allow;
use super::patch::Patch;
use super::secret_source::SecretSource;
use super::source::with_source_fields;
use crate::config::checked::{
    LabelKey, LabelValue, Line, Name, Recipient, RelativePath, RepositoryPath, ShortName, SourceUrl,
};
use crate::layout::{DECRYPTION_SECRET, DeliveryKind};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Settings {
    /// `folders` points the hub at generated folders in Git. `inline` puts the objects in the hub's Kustomizations. `direct` needs no hub. Default: `folders`.
    pub delivery: Option<DeliveryKind>,
    /// The cluster whose Flux applies the steps.
    pub hub: Hub,
    /// The repository that contains this package.
    pub fleet: FleetRepository,
    /// Secrets to deliver to the cluster, with their namespaces.
    pub secrets: Vec<SecretEntry>,
    /// Overrules errors, each for the subject that its message names.
    pub allow: Allow,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Hub {
    /// The hub's age public keys. Required if anything is sealed.
    pub recipients: Vec<Recipient>,
    /// For a hub that another package bootstraps: the file of its generated key. That key, and those that it is sealed to, are recipients too.
    pub key_from: Option<RepositoryPath>,
    /// The fleet repository as the hub knows it.
    pub source_ref: SourceRef,
    /// The hub Secret with its age key, or `none` if the controller has the key.
    pub decryption_secret: Name,
    /// The ServiceAccount that Flux impersonates, on the hub and on the cluster.
    pub service_account_name: Option<Name>,
    /// Your own files or folders in the package that the hub applies too. Globs are allowed. `[]` says that there are none.
    pub resources: Option<Vec<RelativePath>>,
}

impl Hub {
    /// The Secret with the hub's key, unless the controller holds it.
    pub fn key_secret(&self) -> Option<&str> {
        Some(&*self.decryption_secret).filter(|name| *name != "none")
    }
}

impl Default for Hub {
    fn default() -> Self {
        Hub {
            recipients: Vec::new(),
            key_from: None,
            source_ref: SourceRef::default(),
            decryption_secret: DECRYPTION_SECRET.into(),
            service_account_name: None,
            resources: None,
        }
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SourceRef {
    /// The name of the Flux source on the hub.
    pub name: Name,
    /// Its namespace.
    pub namespace: ShortName,
    /// Its kind.
    pub kind: SourceKind,
}

impl Default for SourceRef {
    fn default() -> Self {
        SourceRef {
            name: "flux-system".into(),
            namespace: "flux-system".into(),
            kind: SourceKind::default(),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
pub enum SourceKind {
    #[default]
    GitRepository,
    #[serde(rename = "OCIRepository")]
    OciRepository,
    Bucket,
}

with_source_fields! {
    #[derive(Default)]
    pub struct FleetRepository {
        /// Its Git or `oci://` URL, as the cluster reaches it. Required if the cluster syncs anything from it, unless `flux.from` has it.
        pub url: Option<SourceUrl>,
        /// The folder of this package in the repository. Default: `.`.
        pub path: Option<RelativePath>,
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretEntry {
    /// Its name on the cluster.
    pub name: Name,
    /// Its namespace, which is created if it is missing.
    pub namespace: ShortName,
    /// Its type. Default: that of a sealed secret source, or else `Opaque`.
    #[serde(rename = "type")]
    pub kind: Option<Line>,
    /// Its labels, on top of those of a sealed secret source.
    #[serde(default)]
    pub labels: IndexMap<LabelKey, LabelValue>,
    /// Its annotations, on top of those of a sealed secret source.
    #[serde(default)]
    pub annotations: IndexMap<LabelKey, String>,
    /// Where its values come from. Default keys: `username` and `password`, or `dockerconfigjson` for a pull secret.
    pub from: SecretSource,
}

/// It is decoded apart from the other settings, since a long list must not be read for each cluster.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct PatchSettings {
    /// Patches to the generated objects that are not sealed. They apply last.
    pub output_patches: Vec<Patch>,
}
