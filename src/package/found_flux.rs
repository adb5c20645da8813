//! Recognises a definition of Flux among the repository's objects.

use super::followed::FollowedObject;
use super::index::Package;
use crate::api::flux::{KustomizationSpec, MAIN_CONTROLLER, NAMESPACE};
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, KustomizationView, SourceView};
use crate::diagnostic::Diagnostic;
use crate::krm::{ObjectExt, path};
use crate::layout::Layout;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum FluxForm {
    /// What `flux bootstrap` or `flux install --export` writes.
    Manifests,
    Instance,
    /// A HelmRelease of the chart that has a FluxInstance.
    InstanceRelease,
}

#[derive(Clone, Copy)]
pub struct FoundFlux<'o> {
    pub form: FluxForm,
    /// The main controller's Deployment, the FluxInstance or the HelmRelease.
    pub found: &'o FollowedObject,
}

/// A cluster's first source, and the Kustomization that syncs it.
#[derive(Clone)]
pub struct FoundRoot {
    pub source: FollowedObject,
    pub kustomization: FollowedObject,
    /// Otherwise both are manifests.
    pub is_made_by_operator: bool,
}

impl<'o> FoundFlux<'o> {
    pub fn among(objects: &'o [FollowedObject]) -> impl Iterator<Item = FoundFlux<'o>> {
        objects.iter().filter_map(move |found| {
            let identity = found.identity();
            let form = if identity.is("apps", "Deployment") && identity.name == MAIN_CONTROLLER {
                FluxForm::Manifests
            } else if FluxInstanceSpec::describes(&identity) {
                FluxForm::Instance
            } else if found.chart_name(objects) == Some(flux_operator::INSTANCE_CHART) {
                FluxForm::InstanceRelease
            } else {
                return None;
            };
            Some(FoundFlux { form, found })
        })
    }

    pub fn namespace(&self) -> &'o str {
        let namespace = match self.form {
            FluxForm::InstanceRelease => HelmReleaseView::of(&self.found.object).target_namespace,
            _ => self.found.object.namespace(),
        };
        if namespace.is_empty() { NAMESPACE } else { namespace }
    }

    /// The spec of its FluxInstance, as far as its own file has it. Null for manifests.
    pub fn instance_spec(&self) -> &'o Node {
        let spec = &self.found.object["spec"];
        if self.form == FluxForm::Instance { spec } else { &spec["values"]["instance"] }
    }
}

impl FoundRoot {
    /// Of several Kustomizations with a source among `objects`, the one that is named like its
    /// namespace, or else the one that applies itself.
    pub fn among(objects: &[FollowedObject], layout: &Layout) -> Option<FoundRoot> {
        let mut candidates = Vec::new();
        for each in objects.iter().filter(|each| KustomizationSpec::describes(&each.identity())) {
            let view = KustomizationView::of(&each.object);
            if view.kube_config.is_none()
                && let Some(source) = objects.iter().find(|source| source.is_named_by(view.source))
            {
                candidates.push(FoundRoot {
                    source: source.clone(),
                    kustomization: each.clone(),
                    is_made_by_operator: false,
                });
            }
        }
        candidates.into_iter().rev().max_by_key(|root| {
            let FollowedObject { object, file, .. } = &root.kustomization;
            let applies_itself =
                path::below(&layout.in_repository(file), &root.kustomization().folder()).is_some();
            (object.name() == object.namespace(), applies_itself)
        })
    }

    /// What Flux Operator makes of the `sync` in an instance's `spec`, which is in `file`.
    pub fn of_instance(
        spec: &Node,
        namespace: &str,
        file: &str,
        package: &Package<'_>,
    ) -> Result<Option<FoundRoot>, Diagnostic> {
        let Some(objects) = flux_operator::sync_objects(spec, namespace) else { return Ok(None) };
        let objects = Vec::from(objects.map(|object| FollowedObject::new(object, file)));
        let Ok([source, kustomization]) =
            <[_; 2]>::try_from(package.change(objects, &spec["kustomize"], file)?)
        else {
            return Ok(None);
        };
        Ok(Some(FoundRoot { source, kustomization, is_made_by_operator: true }))
    }

    pub fn source(&self) -> SourceView<'_> {
        SourceView::of(&self.source.object)
    }

    pub fn kustomization(&self) -> KustomizationView<'_> {
        KustomizationView::of(&self.kustomization.object)
    }
}
