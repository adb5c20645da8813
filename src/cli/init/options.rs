//! The flags of `init`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::layout::{DeliveryFacts, DeliveryKind};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The package's folder, inside a checkout of the fleet repository
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// The cluster's name
    #[arg(long, value_name = "NAME")]
    pub cluster: String,
    /// The repository's URL [default: the checkout's remote, over HTTPS]
    #[arg(long)]
    pub url: Option<String>,
    /// The age public key to seal to [default: a new key in ~/.config/bootstrap-cluster]
    #[arg(long, value_name = "KEY")]
    pub recipient: Option<String>,
    /// How the steps reach the cluster [default: direct, or inline for kustomize and porch]
    #[arg(long, value_parser = PossibleValuesParser::new(DeliveryKind::VARIANTS).try_map(|name| name.parse::<DeliveryKind>()))]
    delivery: Option<DeliveryKind>,
    /// What runs the function
    #[arg(long, value_enum, default_value = "render")]
    pub host: Host,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Host {
    Render,
    Kpt,
    Kustomize,
    Porch,
}

impl Options {
    pub fn delivery(&self) -> DeliveryFacts {
        let kind = self.delivery.unwrap_or(match self.host {
            Host::Render | Host::Kpt => DeliveryKind::Direct,
            Host::Kustomize | Host::Porch => DeliveryKind::Inline,
        });
        kind.facts()
    }
}
