//! What the cluster's folders do with Flux Operator fits the way that a new cluster gets Flux.

use super::expectations::Release;
use super::view::BuiltSite;
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::HelmReleaseView;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::FluxInstaller;
use crate::plan::applied::Manifest;

pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let Some(flux) = &site.expected.flux else { return Vec::new() };
    let release = site.manifests().map(|(_, each)| each).find(|each| installs_operator(each, site));
    let instance = site
        .manifests()
        .map(|(_, each)| each)
        .find(|each| FluxInstanceSpec::describes(&each.identity));
    let has_crd = site.definitions().keys().any(|(_, kind)| *kind == FluxInstanceSpec::KIND);
    let (found, cause, remedy) = match (flux.installer, release, instance) {
        (FluxInstaller::Manifests, None, Some(instance)) if !has_crd => (
            instance,
            "needs Flux Operator, which a new cluster does not get",
            "name its file in `flux.from`",
        ),
        (FluxInstaller::OperatorManifests, Some(release), _) => (
            release,
            "cannot take over an operator that came from its manifests, since their Deployments have different selectors",
            "name your FluxInstance in `flux.from`, and this HelmRelease in `charts[].from`",
        ),
        (FluxInstaller::OperatorChart, Some(release), _) if !is_handed_over(release, site) => (
            release,
            "has another release or namespace than the operator that a new cluster gets, so it cannot take that over",
            "name it in `charts[].from`",
        ),
        _ => return Vec::new(),
    };
    vec![
        Diagnostic::new(Code::OTHER_FLUX, format!("{} {cause}", found.identity), remedy)
            .in_file(&found.file),
    ]
}

fn installs_operator(manifest: &Manifest, site: &BuiltSite<'_>) -> bool {
    if !HelmReleaseSpec::describes(&manifest.identity) {
        return false;
    }
    let view = HelmReleaseView::of(&manifest.object);
    let source =
        site.manifests().map(|(_, each)| &each.object).find(|each| view.source.is_to(each));
    view.kube_config.is_none() && view.chart_name(source) == flux_operator::NAME
}

fn is_handed_over(release: &Manifest, site: &BuiltSite<'_>) -> bool {
    let view = HelmReleaseView::of(&release.object);
    let release = Release { namespace: view.target_namespace.to_owned(), name: view.release_name };
    site.expected.handed_over.contains(&release)
}
