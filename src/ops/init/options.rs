//! What `init` is asked for.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use strum::{EnumString, VariantNames};

use crate::config::rules;
use crate::krm::Host;
use crate::layout::{DeliveryFacts, DeliveryKind};
use crate::package::BLUEPRINT_NAME;
use crate::plan::Plaintext;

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
    /// For a private repository.
    pub login: Option<Login>,
    /// The package of the hub that is to bootstrap the cluster.
    pub hub: Option<PathBuf>,
    /// The cluster's kubeconfig, for that hub.
    pub kubeconfig: Option<Plaintext>,
}

pub struct Login {
    pub username: String,
    pub token: Plaintext,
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
            _ if self.hub.is_some() => DeliveryKind::Folders,
            Runner::Render | Runner::Kpt => DeliveryKind::Direct,
            Runner::Kustomize => DeliveryKind::Inline,
            Runner::Porch => DeliveryKind::Folders,
        };
        self.delivery.unwrap_or(default).facts()
    }

    /// Fails on flags that are invalid, or do not go together.
    pub(super) fn check(&self) -> Result<()> {
        rules::cluster_name(&self.cluster).map_err(|problem| anyhow!("--cluster: {problem}"))?;
        let delivery = self.delivery();
        ensure!(
            self.host().has_files || !delivery.has_step_folders,
            "kustomize writes no folders; use `--delivery inline`, or `--host render`"
        );
        ensure!(
            self.runner != Runner::Porch || delivery.has_hub,
            "Porch runs on a hub; use `--delivery inline` or `folders`"
        );
        ensure!(
            self.image.is_none() || self.runner != Runner::Render,
            "`render` runs no image; add `--host kpt`, `kustomize` or `porch`"
        );
        ensure!(
            self.directory.is_none() || self.runner == Runner::Porch,
            "--directory is that of a Porch Repository; add `--host porch`"
        );
        ensure!(
            self.image
                .as_ref()
                .is_none_or(|image| !image.is_empty() && !image.contains(char::is_whitespace)),
            "--image: invalid name; write it like `registry.example.com/bootstrap-cluster:v1`"
        );
        ensure!(
            self.runner != Runner::Porch || self.cluster != BLUEPRINT_NAME,
            "--cluster: `{BLUEPRINT_NAME}` is a blueprint's placeholder; name a real cluster"
        );
        ensure!(
            self.runner != Runner::Porch || self.login.is_none(),
            "a blueprint copies the hub's login; leave --private out"
        );
        ensure!(
            self.hub.is_none() || (delivery.has_listing && self.runner != Runner::Porch),
            "--hub has the hub sync this folder; use `--delivery folders`, and `--host render` or `kpt`"
        );
        Ok(())
    }
}
