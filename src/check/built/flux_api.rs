//! The cluster's Flux serves each of Flux's kinds that its folders have, in that version.

use super::view::BuiltSite;
use crate::api::flux_kinds::FluxKind;
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::meta::Spec;
use crate::api::version::VersionRange;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, path};
use crate::plan::applied::Manifest;
use crate::plan::{FluxInstall, FluxInstaller};
use crate::yaml::Node;

/// The cluster's Flux does not serve an object's kind or API version.
const UNSERVED_API: Code = Code::error("unserved-api");

pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let Some(flux) = &site.expected.flux else { return Vec::new() };
    // A folder that installs Flux knows better than the config.
    let has_instance =
        site.manifests().any(|(_, each)| FluxInstanceSpec::describes(&each.identity));
    if has_instance && flux.installer != FluxInstaller::OperatorChart {
        return Vec::new();
    }
    let definitions = site.definitions();
    let mut errors = Vec::new();
    for (_, manifest) in site.manifests() {
        let identity = &manifest.identity;
        let Some(kind) = FluxKind::find(&identity.group, &identity.kind) else { continue };
        let error = match definitions.get(&(&identity.group, &identity.kind)) {
            Some(crd) => {
                unserved(manifest, "the Flux in the cluster's folders", &served_by_crd(crd))
            }
            None => check_release(manifest, kind, flux),
        };
        errors.extend(error.map(|error| error.in_file(&manifest.file)));
    }
    errors
}

fn check_release(manifest: &Manifest, kind: &FluxKind, flux: &FluxInstall) -> Option<Diagnostic> {
    let controller = kind.controller;
    if flux.components.as_ref().is_some_and(|all| all.iter().all(|each| each != controller)) {
        let cause =
            format!("{} needs {controller}, which the cluster does not get", manifest.identity);
        return Some(Diagnostic::new(
            UNSERVED_API,
            cause,
            "list it under `flux.components`, or in the definition of `flux.from`",
        ));
    }
    let releases = VersionRange::parse(&flux.version)?;
    if kind.may_gain(version_of(manifest), &releases) {
        return None;
    }
    unserved(manifest, &format!("Flux {}", flux.version), &kind.served_by(&releases))
}

fn unserved(manifest: &Manifest, flux: &str, served: &[&str]) -> Option<Diagnostic> {
    let version = version_of(manifest);
    if served.contains(&version) {
        return None;
    }
    let cause =
        format!("{} has the API version {version}, which {flux} does not serve", manifest.identity);
    let remedy = match served {
        [] => "set `flux.version` to a release that has this kind".to_owned(),
        _ => format!("use {}, or set `flux.version` to what the cluster runs", served.join(" or ")),
    };
    Some(Diagnostic::new(UNSERVED_API, cause, remedy))
}

fn version_of(manifest: &Manifest) -> &str {
    path::file_name(manifest.object.api_version())
}

fn served_by_crd(spec: &Node) -> Vec<&str> {
    let served = spec["versions"].items().iter().filter(|version| version["served"].is_true());
    served.map(|version| version["name"].text()).collect()
}
