//! Builds each step's objects, as Flux would on a hub.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::api::meta::StringMap;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::LISTING;
use crate::ops::live::{self, record};
use crate::package::{Invocation, Package};
use crate::plan::values::OpenValues;
use crate::plan::{Artifact, Cluster, Payload, Step};
use crate::secrets::{self, Keyring};
use crate::tools::{Flux, Kubectl};
use crate::workspace::{Checkout, Folder};
use crate::yaml::{self, Node};

const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the key of `hub.recipients`, or copy the file that `init` created to ~/.config/bootstrap-cluster";

pub struct Task {
    pub step: Step,
    pub digest: Option<String>,
    /// The package's folder.
    root: PathBuf,
    /// Complete, and with Secrets in clear, once it is built.
    pub objects: Vec<Node>,
    /// For a chart, once it is built.
    pub values: Option<OpenValues>,
}

impl Task {
    pub fn new(step: Step, cluster: &Cluster, package: &Package<'_>, root: &Path) -> Task {
        let objects = live::objects_of(&step, cluster, package);
        Task {
            digest: record::digest(&step, cluster, package),
            step,
            root: root.to_owned(),
            objects,
            values: None,
        }
    }

    pub fn build(
        &mut self,
        kubectl: &Kubectl,
        flux: Option<&Flux>,
        keyring: &Keyring,
    ) -> Result<(), Diagnostic> {
        match (&self.step.payload, flux) {
            (Payload::Artifact(artifact), Some(flux)) => {
                let remedy = "check the artifact's URL and version, your login and the patches";
                self.objects = build_artifact(artifact, &self.step, kubectl, flux)
                    .map_err(|error| self.failure(&error, remedy))?;
            }
            (Payload::Folder(folder), _) => {
                let substitution = flux.zip(self.step.variables.as_ref());
                self.objects = kustomize(&self.root.join(&folder.path), &self.step, kubectl)
                    .and_then(|built| parse(&built, substitution))
                    .map_err(|error| self.failure(&error, "fix its manifests"))?;
            }
            (Payload::Chart(chart), _) if !chart.uninstall => {
                let values = chart.open_values(&|secret| secrets::open(secret, keyring));
                let error = |cause| Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, SET_KEY);
                self.values = Some(values.map_err(error)?);
            }
            _ => {}
        }
        for object in &mut self.objects {
            let identity = Identity::of(object);
            if identity.is("", "Secret") {
                *object = open(object, keyring)?;
            } else if object.is_sealed() {
                let cause = format!("{identity} is encrypted, but only a Secret can be decrypted");
                return Err(Diagnostic::new(Code::INVALID_MANIFEST, cause, "decrypt its file"));
            }
        }
        Ok(())
    }

    fn failure(&self, error: &anyhow::Error, remedy: &str) -> Diagnostic {
        let reason = format!("{error:#}").replace('\n', " ");
        let cause = format!("cannot build the step `{}`: {reason}", self.step.name);
        Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy)
    }
}

fn open(secret: &Node, keyring: &Keyring) -> Result<Node, Diagnostic> {
    secrets::open(secret, keyring).map_err(|reason| {
        let identity = Identity::of(secret);
        if secret.is_sealed() {
            let cause = format!("cannot decrypt {identity}: {reason}");
            return Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, SET_KEY);
        }
        Diagnostic::new(
            Code::INVALID_SECRET,
            format!("in {identity}, {reason}"),
            "fix the manifest",
        )
    })
}

fn build_artifact(
    artifact: &Artifact,
    step: &Step,
    kubectl: &Kubectl,
    flux: &Flux,
) -> Result<Vec<Node>> {
    let pulled = TempDir::new()?;
    flux.pull(artifact, pulled.path())?;
    parse(&kustomize(&pulled.path().join(artifact.folder), step, kubectl)?, None)
}

/// Substitutes variables in kustomize's raw output, whose quotes decide what a value means.
fn parse(text: &str, substitution: Option<(&Flux, &StringMap)>) -> Result<Vec<Node>> {
    let invalid = |error| anyhow!("the result is not valid YAML: {error}");
    let substitute = |(text, object): (&str, Node)| {
        let is_exempt = object.is_sealed() || has_marker(&object, NEVER_SUBSTITUTE);
        match substitution {
            Some((flux, variables)) if text.contains("${") && !is_exempt => {
                yaml::parse(&flux.substitute(text, variables)?).map_err(invalid)
            }
            _ => Ok(object),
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
    let files = Folder::read(folder)?;
    let checkout = Checkout::around(folder);
    let package =
        files.package(checkout.as_ref(), &Invocation::default(), &|_, _| {}, &mut Vec::new());
    let (files, folders) = package.scan("");
    Ok(files.into_iter().chain(folders).map(str::to_owned).collect())
}
