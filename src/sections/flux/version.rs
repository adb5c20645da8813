//! The version of Flux on the cluster, and what each feature needs of it.

use super::config::{Component, Flux, FluxOwner, Installer};
use crate::api::flux::Feature;
use crate::api::source::OciReference;
use crate::api::version::{VersionRange, is_exact};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::{Cluster, is_post_quantum};

pub fn reference(version: &str) -> OciReference {
    match VersionRange::parse(version) {
        Some(_) if !is_exact(version) => OciReference::Range { semver: version.to_owned() },
        _ => OciReference::Tag { tag: version.to_owned() },
    }
}

/// Reports the most demanding feature that the version lacks. A mirror's own tag is not checked.
pub fn check(
    section: &Flux,
    version: &str,
    cluster: &Cluster,
    of_sources: impl Iterator<Item = Feature>,
) -> Option<Diagnostic> {
    let has_watcher =
        section.components.iter().flatten().any(|each| *each == Component::SourceWatcher);
    let features = [
        (cluster.provided_key.as_deref().is_some_and(is_post_quantum), Feature::POST_QUANTUM_KEY),
        (section.generates_self_management(&cluster.layout), Feature::OCI_REPOSITORY),
        (has_watcher && section.installer == Installer::Manifests, Feature::SOURCE_WATCHER),
    ];
    let used = features.into_iter().filter_map(|(is_used, feature)| is_used.then_some(feature));
    // GitHub Apps need the same version as the oldest feature.
    let feature = used.chain(of_sources).fold(Feature::DELETION_POLICY, Feature::max);
    if VersionRange::parse(version)?.reaches(feature.version) {
        return None;
    }
    let cause = format!("the cluster needs {feature}");
    let diagnostic = match section.owner(&cluster.layout) {
        FluxOwner::None if section.from.is_none() => Diagnostic::new(
            Code::UNVERIFIED_VERSION,
            cause,
            "set this field to the version that the cluster runs",
        ),
        _ => Diagnostic::new(Code::FLUX_VERSION, cause, "choose such a version"),
    };
    Some(diagnostic.at(if section.from.is_some() { "flux.from" } else { "flux.version" }))
}
