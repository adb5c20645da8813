//! What `init` is asked for.

use std::path::PathBuf;

use strum::{EnumString, VariantNames};

use crate::krm::Host;
use crate::layout::{DeliveryFacts, DeliveryKind};

pub struct Options {
    pub dir: PathBuf,
    pub cluster: String,
    pub url: Option<String>,
    pub recipient: Option<String>,
    pub delivery: Option<DeliveryKind>,
    pub runner: Runner,
    /// It runs in place of the binary.
    pub image: Option<String>,
    /// The `directory` of the Repository that Porch clones into.
    pub directory: Option<String>,
}

/// What is to run the function. A run itself cannot tell all of them apart: see `krm::Host`.
#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Runner {
    Render,
    Kpt,
    Kustomize,
    Porch,
}

impl Options {
    pub fn host(&self) -> Host {
        match self.runner {
            Runner::Render | Runner::Kpt => Host::FILES,
            Runner::Porch => Host::PORCH,
            Runner::Kustomize => Host::KUSTOMIZE,
        }
    }

    pub fn delivery(&self) -> DeliveryFacts {
        let default = match self.runner {
            Runner::Render | Runner::Kpt => DeliveryKind::Direct,
            Runner::Kustomize => DeliveryKind::Inline,
            Runner::Porch => DeliveryKind::Folders,
        };
        self.delivery.unwrap_or(default).facts()
    }

    /// Without a hub, and in a single build, nothing else could supply the repository's Secret.
    pub fn seals_credentials(&self) -> bool {
        !self.delivery().has_hub || !self.host().keeps_output
    }
}
