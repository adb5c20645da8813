//! The flags of `init`.

use std::path::PathBuf;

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
    #[arg(long, value_enum)]
    delivery: Option<Delivery>,
    /// What runs the function
    #[arg(long, value_enum, default_value = "render")]
    pub host: Host,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Delivery {
    Direct,
    Folders,
    Inline,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Host {
    Render,
    Kpt,
    Kustomize,
    Porch,
}

impl Options {
    pub fn delivery(&self) -> Delivery {
        self.delivery.unwrap_or(match self.host {
            Host::Render | Host::Kpt => Delivery::Direct,
            Host::Kustomize | Host::Porch => Delivery::Inline,
        })
    }
}
