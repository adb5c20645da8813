//! The deliveries, and all that the rest of the code may know about one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Deserialize,
    Serialize,
    JsonSchema,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum DeliveryKind {
    #[default]
    Folders,
    Inline,
    Direct,
}

/// Code outside `delivery/` asks for one of these, and never for the kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeliveryFacts {
    pub kind: DeliveryKind,
    /// A hub's Flux runs the steps. Otherwise `apply` does.
    pub has_hub: bool,
    /// Each step has its objects in a folder. Otherwise they are all in the hub part.
    pub has_step_folders: bool,
    /// By default the cluster syncs a generated folder, so the package is in the fleet repository.
    pub has_cluster_folder: bool,
    /// The hub syncs the package through a generated `kustomization.yaml`.
    pub has_listing: bool,
    /// The hub may be given every item of the package that is not local config.
    pub is_applied_whole: bool,
    /// The steps need Flux's artifact as their source, even if none of them installs Flux.
    pub needs_flux_artifact: bool,
    /// One sentence for a config's comment.
    pub description: &'static str,
}

impl DeliveryKind {
    pub fn facts(self) -> DeliveryFacts {
        match self {
            DeliveryKind::Folders => DeliveryFacts {
                kind: self,
                has_hub: true,
                has_step_folders: true,
                has_cluster_folder: true,
                has_listing: true,
                is_applied_whole: false,
                needs_flux_artifact: false,
                description: "A hub's Flux runs the steps from this repository.",
            },
            DeliveryKind::Inline => DeliveryFacts {
                kind: self,
                has_hub: true,
                has_step_folders: false,
                has_cluster_folder: false,
                has_listing: false,
                is_applied_whole: true,
                needs_flux_artifact: true,
                description: "A hub's Flux runs the steps, which carry their objects.",
            },
            DeliveryKind::Direct => DeliveryFacts {
                kind: self,
                has_hub: false,
                has_step_folders: true,
                has_cluster_folder: true,
                has_listing: false,
                is_applied_whole: false,
                needs_flux_artifact: false,
                description: "`bootstrap-cluster apply` runs the steps, so no hub is needed.",
            },
        }
    }
}
