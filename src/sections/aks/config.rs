//! The fields of the `aks` section.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{Duration, Line, Name, ShortName, SourceUrl, checked_text};
use crate::config::rules::{Checked, Rule, line, require};
use crate::config::types::with_source_fields;
use crate::sections::kustomization_entry::KustomizationEntry;

checked_text! {
    RULES:
    ArmId => Rule::Text(arm_id),
}

fn arm_id(text: &str) -> Checked {
    let lower = line(text)?.to_ascii_lowercase();
    let parts: Vec<&str> = lower.split('/').collect();
    require(
        matches!(parts[..], ["", "subscriptions", _, "resourcegroups", _, "providers", _, _, _])
            && !parts[1..].contains(&""),
        text,
        "invalid Azure resource ID",
        "paste the output of `az aks show -g GROUP -n NAME --query id -o tsv`",
    )
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Aks {
    /// The AKS cluster. Default: the ManagedCluster that has the cluster's name.
    pub owner: AksOwner,
    /// The Flux configuration's name in Azure. At most 30 characters.
    pub name: ShortName,
    /// The extension's name in Azure. Default: `aks-<cluster>-fluxcd`.
    pub extension_name: Option<Line>,
    /// The cluster namespace of the configuration and its Secret.
    pub namespace: ShortName,
    /// The cluster namespace of Flux's controllers.
    pub release_namespace: ShortName,
    /// What the configuration may change.
    pub scope: AksScope,
    /// The extension's settings, merged over the three that enable the image and notification controllers.
    pub settings: IndexMap<Line, String>,
    /// How often the repository and each Kustomization sync, in whole seconds.
    pub interval: Duration,
    /// Whether to stop reconciling on the cluster.
    pub suspend: bool,
    /// The repository to sync. Default: the fleet repository.
    pub source: Option<AksSource>,
    /// What the cluster runs. At least one is needed; names have at most 30 characters.
    pub kustomizations: Vec<KustomizationEntry>,
}

impl Default for Aks {
    fn default() -> Self {
        Aks {
            owner: AksOwner::default(),
            name: "fleet".into(),
            extension_name: None,
            namespace: "flux-system".into(),
            release_namespace: "flux-system".into(),
            scope: AksScope::default(),
            settings: IndexMap::new(),
            interval: "1m".into(),
            suspend: false,
            source: None,
            kustomizations: Vec::new(),
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct AksOwner {
    /// A ManagedCluster on the hub, in `cluster.namespace`.
    pub name: Option<Name>,
    /// The Azure resource ID of a cluster that the hub does not manage.
    pub arm_id: Option<ArmId>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AksScope {
    #[default]
    Cluster,
    Namespace,
}

with_source_fields! {
    pub struct AksSource {
        /// Where the cluster clones it from.
        pub url: SourceUrl,
    }
}
