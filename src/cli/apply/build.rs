//! Builds each step's objects, as Flux would on a hub.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;

use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::api::meta::StringMap;
use crate::cli::folder::{Checkout, Folder, PackageDisk};
use crate::cli::programs::{Flux, Kubectl};
use crate::cli::progress::Progress;
use crate::cli::{claim, live};
use crate::krm::{Identity, path};
use crate::layout::LISTING;
use crate::package::Package;
use crate::plan::{Cluster, Payload, Step};
use crate::secrets::{self, Keyring};
use crate::yaml::{self, Node};

const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the key of `hub.recipients`, or copy the file that `init` created to ~/.config/bootstrap-cluster";

pub struct Task {
    pub step: Step,
    pub digest: Option<String>,
    /// The package's folder.
    root: PathBuf,
    /// Complete, and with Secrets in clear, once it is built.
    pub objects: Vec<Node>,
}

impl Task {
    pub fn new(step: Step, cluster: &Cluster, package: &Package<'_>, root: &Path) -> Task {
        let objects = live::objects_of(&step, cluster, package);
        Task {
            digest: claim::digest(&step, cluster, package),
            step,
            root: root.to_owned(),
            objects,
        }
    }

    pub fn build(
        &mut self,
        kubectl: &Kubectl,
        flux: Option<&Flux>,
        keyring: &Keyring,
    ) -> Result<()> {
        let failed = format!("cannot build the step `{}`", self.step.name);
        match (&self.step.payload, flux) {
            (Payload::Artifact(artifact), Some(flux)) => {
                let pulled = TempDir::new()?;
                flux.pull(artifact, pulled.path()).context(failed.clone())?;
                self.objects = parse(
                    &kustomize(&pulled.path().join(artifact.folder), &self.step, kubectl)
                        .context(failed)?,
                    None,
                )?;
            }
            (Payload::Folder(folder), _) => {
                let built = kustomize(&self.root.join(&folder.path), &self.step, kubectl)
                    .context(failed.clone())?;
                self.objects =
                    parse(&built, flux.zip(self.step.variables.as_ref())).context(failed)?;
            }
            _ => {}
        }
        for object in &mut self.objects {
            let (identity, is_sealed) = (Identity::of(object), object["sops"].is_map());
            if identity.is("", "Secret") {
                *object = secrets::open(object, keyring).map_err(|reason| match is_sealed {
                    true => anyhow!("cannot decrypt {identity}: {reason}; {SET_KEY}"),
                    false => anyhow!("in {identity}, {reason}; fix the manifest"),
                })?;
            } else if is_sealed {
                bail!(
                    "{identity} is encrypted, but only a Secret can be decrypted; decrypt its file"
                );
            }
        }
        Ok(())
    }
}

/// Substitutes variables in kustomize's raw output, whose quotes decide what a value means.
fn parse(text: &str, substitution: Option<(&Flux, &StringMap)>) -> Result<Vec<Node>> {
    let invalid = |error| anyhow!("the result is not valid YAML: {error}");
    let substitute = |(text, object): (&str, Node)| {
        let is_exempt = object["sops"].is_map() || has_marker(&object, NEVER_SUBSTITUTE);
        match substitution.filter(|_| text.contains("${") && !is_exempt) {
            Some((flux, variables)) => {
                yaml::parse(&flux.substitute(text, variables)?).map_err(invalid)
            }
            None => Ok(object),
        }
    };
    yaml::documents(text).map_err(invalid)?.into_iter().map(substitute).collect()
}

fn kustomize(folder: &Path, step: &Step, kubectl: &Kubectl) -> Result<String> {
    let folder =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let scratch = TempDir::new()?;
    // kustomize takes a folder only by a relative path.
    let from = scratch.path().canonicalize()?;
    let relative = path::relative(
        &path::join("", &from.to_string_lossy()),
        &path::join("", &folder.to_string_lossy()),
    );
    let resources =
        resources_of(&folder)?.into_iter().map(|entry| path::join(&relative, &entry).into());
    let kustomization = Node::pairs([
        ("resources", Node::List(resources.collect())),
        ("patches", Node::of(&step.patches)),
        ("images", Node::of(&step.images)),
    ]);
    fs::write(from.join(LISTING), yaml::to_yaml(&kustomization))?;
    kubectl.kustomize(&from)
}

/// What Flux would list for the folder.
fn resources_of(folder: &Path) -> Result<Vec<String>> {
    if path::KUSTOMIZATION_NAMES.iter().any(|name| folder.join(name).is_file()) {
        return Ok(vec![String::new()]);
    }
    let (files, checkout) = (Folder::read(folder)?, Checkout::around(folder));
    let (mut package, disk) = (
        files.package(&Progress::start(false), &mut Vec::new()),
        PackageDisk::new(folder, checkout.as_ref()),
    );
    package.disk = &disk;
    let (files, folders) = package.scan("");
    Ok(files.into_iter().chain(folders).map(str::to_owned).collect())
}
