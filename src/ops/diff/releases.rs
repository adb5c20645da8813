//! The changes to a HelmRelease for which Flux uninstalls its release.

use super::builds::Built;
use super::change::Change;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, SourceView};
use crate::krm::path;
use crate::plan::applied::Manifest;

/// Each array has the old and the new version.
pub fn reinstall(manifests: [&Manifest; 2], sites: [&Built<'_>; 2]) -> Option<Change> {
    let identity = &manifests[0].identity;
    if !HelmReleaseSpec::describes(identity) {
        return None;
    }
    let [old, new] = manifests.map(|manifest| HelmReleaseView::of(&manifest.object));
    let charts = chart_of(&old, sites[0]).zip(chart_of(&new, sites[1]));
    let what = if old.release_name != new.release_name {
        "release name"
    } else if old.target_namespace != new.target_namespace {
        "target namespace"
    } else if old.storage_namespace != new.storage_namespace {
        "storage namespace"
    } else if charts.is_some_and(|(old, new)| old != new) {
        "chart"
    } else {
        return None;
    };
    Some(Change::deletes_objects(vec![identity.to_string()], |object| {
        format!("gives {object} another {what}, so Flux uninstalls its release first")
    }))
}

/// `None` if it is in a source that no build has.
fn chart_of<'m>(release: &HelmReleaseView<'m>, site: &'m Built<'_>) -> Option<&'m str> {
    let mut chart = release.chart;
    if chart.is_empty() {
        let mut all = site.folders.values().flat_map(|folder| folder.manifests());
        let source = &all.find(|each| release.source.is_to(&each.object))?.object;
        chart = SourceView::of(source).url.or(source["spec"]["chart"].as_str())?;
    }
    // A chart in a Git repository or a registry is named by its path.
    Some(path::file_name(chart.trim_end_matches('/')))
}
