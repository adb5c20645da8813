//! Builds each step's objects, as Flux would on a hub.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt, path};
use crate::ops::build::{Builder, Selection};
use crate::ops::live::{self, record};
use crate::ops::load::PlannedPackage;
use crate::plan::applied::{Manifest, Manifests, Outcome};
use crate::plan::values::OpenValues;
use crate::plan::{Artifact, Cluster, Payload, Step};
use crate::secrets::{self, Keyring};
use crate::tools::Flux;
use crate::yaml::Node;

const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the key of `hub.recipients`, or copy the file that `init` created to ~/.config/bootstrap-cluster";

pub struct Task {
    pub step: Step,
    pub digest: Option<String>,
    /// The package's folder.
    package: Selection,
    /// Complete, and with Secrets in clear, once it is built.
    pub objects: Vec<Node>,
    /// For a chart, once it is built.
    pub values: Option<OpenValues>,
}

impl Task {
    pub fn new(step: Step, cluster: &Cluster, at: &PlannedPackage<'_>) -> Task {
        // Without a checkout, nothing says how far above the package a base may be.
        let root = at.checkout.map_or(Path::new("/"), |checkout| &checkout.root);
        let folder =
            at.folder.strip_prefix(root).unwrap_or(at.folder).to_string_lossy().into_owned();
        Task {
            digest: record::digest(&step, cluster, at.package),
            objects: live::objects_of(&step, cluster, at.package),
            step,
            package: Selection {
                root: root.to_owned(),
                is_checkout: at.checkout.is_some(),
                folder,
                fetches_remote_bases: true,
                ..Selection::default()
            },
            values: None,
        }
    }

    pub fn build(
        &mut self,
        builder: &mut Builder<'_>,
        flux: Option<&Flux>,
        keyring: &Keyring,
    ) -> Result<(), Diagnostic> {
        match (&self.step.payload, flux) {
            (Payload::Artifact(artifact), Some(flux)) => {
                let remedy = "check the artifact's URL and version, your login and the patches";
                let built = self.build_artifact(artifact, builder, flux);
                self.objects = objects_of(&self.manifests_of(built, remedy)?);
            }
            (Payload::Folder(folder), _) => {
                self.objects = objects_of(&self.build_folder(&folder.path, builder, keyring)?);
            }
            (Payload::Chart(chart), _) if !chart.uninstall => {
                let values = chart.open_values(&|secret| secrets::open(secret, keyring));
                let error = |cause| Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, SET_KEY);
                self.values = Some(values.map_err(error)?);
            }
            _ => {}
        }
        for object in self.objects.iter_mut().filter(|object| Identity::of(object).is("", "Secret"))
        {
            *object =
                secrets::open(object, keyring).map_err(|reason| unreadable(object, &reason))?;
        }
        Ok(())
    }

    fn build_artifact(
        &self,
        artifact: &Artifact,
        builder: &mut Builder<'_>,
        flux: &Flux,
    ) -> Result<Outcome> {
        let pulled = TempDir::new()?;
        flux.pull(artifact, pulled.path())?;
        let root = pulled.path().canonicalize().context("cannot open the artifact")?;
        let selection =
            Selection { root, folder: artifact.folder.to_owned(), ..Selection::default() };
        builder.build(&selection, &self.step.build_settings().kustomize)
    }

    /// As on a hub, the variables are filled in after the Secrets are decrypted.
    fn build_folder(
        &self,
        folder: &str,
        builder: &mut Builder<'_>,
        keyring: &Keyring,
    ) -> Result<Manifests, Diagnostic> {
        let remedy = "fix its manifests";
        let selection =
            Selection { folder: path::join(&self.package.folder, folder), ..self.package.clone() };
        let built = builder.build(&selection, &self.step.build_settings().kustomize);
        let built = self.manifests_of(built, remedy)?;
        let decrypted = built.iter().map(|manifest| decrypt(manifest, keyring));
        let decrypted = Arc::new(decrypted.collect::<Result<_, _>>()?);
        let Some(variables) = &self.step.variables else { return Ok(decrypted) };
        let filled = builder.substitute(&[(&decrypted, variables)]);
        self.manifests_of(filled.map(|mut outcomes| outcomes.remove(0)), remedy)
    }

    fn manifests_of(&self, built: Result<Outcome>, remedy: &str) -> Result<Manifests, Diagnostic> {
        let reason = match built {
            Ok(Outcome::Built(manifests)) => return Ok(manifests),
            Ok(Outcome::Failed(error)) => error.cause.clone(),
            Ok(Outcome::Unseen(reason)) => reason,
            Ok(Outcome::Missing | Outcome::Skipped) => "its folder has no files".to_owned(),
            Err(error) => format!("{error:#}").replace('\n', " "),
        };
        let cause = format!("cannot build the step `{}`: {reason}", self.step.name);
        Err(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy))
    }
}

fn objects_of(manifests: &Manifests) -> Vec<Node> {
    manifests.iter().map(|manifest| manifest.object.clone()).collect()
}

fn decrypt(manifest: &Arc<Manifest>, keyring: &Keyring) -> Result<Arc<Manifest>, Diagnostic> {
    let Manifest { identity, object, .. } = &**manifest;
    let is_secret = identity.is("", "Secret");
    if is_secret && sops::has_encrypted_input(object) {
        let cause = format!(
            "{identity} is built from an encrypted file, which only Flux's controller decrypts"
        );
        let remedy = "write it as a sealed Secret, or move it to a folder that the cluster syncs";
        return Err(Diagnostic::new(Code::UNSUPPORTED, cause, remedy));
    }
    if !object.is_sealed() {
        return Ok(Arc::clone(manifest));
    }
    if !is_secret {
        let cause = format!("{identity} is encrypted, but only a Secret can be decrypted");
        return Err(Diagnostic::new(Code::INVALID_MANIFEST, cause, "decrypt its file"));
    }
    let decrypted =
        secrets::decrypt(object, keyring).map_err(|reason| unreadable(object, &reason))?;
    Ok(Arc::new(manifest.with_object(decrypted)))
}

fn unreadable(secret: &Node, reason: &str) -> Diagnostic {
    let identity = Identity::of(secret);
    if secret.is_sealed() {
        let cause = format!("cannot decrypt {identity}: {reason}");
        return Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, SET_KEY);
    }
    Diagnostic::new(Code::INVALID_SECRET, format!("in {identity}, {reason}"), "fix the manifest")
}
