//! Builds each step's objects, as Flux would on a hub.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::programs::Programs;
use super::secret_values::SecretValues;
use crate::api::flux::CREATE_ONLY;
use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic, one_line};
use crate::krm::{Identity, ObjectExt, annotation, path};
use crate::ops::build::{Builder, Selection};
use crate::ops::live::{self, record};
use crate::ops::load::PlannedPackage;
use crate::plan::applied::{Manifest, Manifests, Outcome};
use crate::plan::values::{OpenValues, SecretReader};
use crate::plan::{Artifact, Chart, Payload, PlannedCluster, Step};
use crate::secrets;
use crate::tools::{Flux, Helm};
use crate::yaml::Node;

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
    pub fn new(step: &Step, planned: &PlannedCluster, at: &PlannedPackage<'_>) -> Task {
        // Without a checkout, nothing says how far above the package a base may be.
        let root = at.checkout.map_or(Path::new("/"), |checkout| &checkout.root);
        let folder =
            at.folder.strip_prefix(root).unwrap_or(at.folder).to_string_lossy().into_owned();
        Task {
            digest: record::digest(step, planned, at.package),
            objects: live::objects_of(step, planned, at.package),
            step: step.clone(),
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
        Programs { flux, helm, .. }: &Programs,
        secrets: &SecretValues<'_>,
    ) -> Result<(), Diagnostic> {
        match (&self.step.payload, flux, helm) {
            (Payload::Artifact(artifact), Some(flux), _) => {
                let remedy = "check the artifact's URL and version, your login and the patches";
                let built = self.build_artifact(artifact, builder, flux);
                self.objects = objects_of(&self.manifests_of(built, remedy)?);
            }
            (Payload::Folder(folder), ..) => {
                self.objects = objects_of(&self.build_folder(&folder.path, builder, secrets)?);
            }
            (Payload::Chart(chart), _, Some(helm)) if chart.is_only_crds => {
                self.objects = self.crds_of(chart, &chart.open_values(secrets)?, helm)?;
            }
            (Payload::Chart(chart), ..) if !chart.uninstall => {
                self.values = Some(chart.open_values(secrets)?)
            }
            _ => {}
        }
        for object in self.objects.iter_mut().filter(|object| Identity::of(object).is("", "Secret"))
        {
            if let Some(secret) =
                self.step.secrets().iter().find(|secret| secret.identity() == Identity::of(object))
            {
                secrets.fill(object, secret)?;
            }
            *object = secrets.open(object)?;
        }
        Ok(())
    }

    fn crds_of(
        &self,
        chart: &Chart,
        OpenValues { values, secret }: &OpenValues,
        helm: &Helm,
    ) -> Result<Vec<Node>, Diagnostic> {
        let error = |reason: &str| {
            let cause = format!(
                "cannot build the step `{}`: {}",
                self.step.name,
                secrets::redact(reason, [secret])
            );
            Diagnostic::new(
                Code::BROKEN_FOLDER,
                cause,
                "check the chart's repository, version and values",
            )
        };
        let mut crds =
            helm.rendered_crds(chart, values).map_err(|failure| error(&one_line(&failure)))?;
        if crds.is_empty() {
            return Err(error("with these values, the chart has no CRDs"));
        }
        if chart.is_installed_once {
            for crd in &mut crds {
                annotation::set(crd, CREATE_ONLY.0, CREATE_ONLY.1);
            }
        }
        Ok(crds)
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
        secrets: &SecretValues<'_>,
    ) -> Result<Manifests, Diagnostic> {
        let remedy = "fix its manifests";
        let selection =
            Selection { folder: path::join(&self.package.folder, folder), ..self.package.clone() };
        let built = builder.build(&selection, &self.step.build_settings().kustomize);
        let built = self.manifests_of(built, remedy)?;
        let decrypted = built.iter().map(|manifest| decrypt(manifest, secrets));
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
            Err(error) => one_line(&error),
        };
        let cause = format!("cannot build the step `{}`: {reason}", self.step.name);
        Err(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy))
    }
}

fn objects_of(manifests: &Manifests) -> Vec<Node> {
    manifests.iter().map(|manifest| manifest.object.clone()).collect()
}

fn decrypt(
    manifest: &Arc<Manifest>,
    secrets: &SecretValues<'_>,
) -> Result<Arc<Manifest>, Diagnostic> {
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
    Ok(Arc::new(manifest.with_object(secrets.decrypt(object)?)))
}
