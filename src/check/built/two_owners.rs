//! No object and no Helm release has two owners, which would overwrite each other on every pass,
//! and delete it when either lets go.

use std::collections::{HashMap, HashSet};

use super::expectations::Release;
use super::view::BuiltSite;
use crate::api::flux::{MAIN_CONTROLLER, NAMESPACE, NEVER_PRUNE, is_prunable, is_shared};
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, KustomizationView};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::plan::applied::{AppliedFolder, Manifest, REMOTE_BASE};

type Owned<'s> = (&'s AppliedFolder, &'s Manifest);

pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let is_owned = |(folder, manifest): &Owned<'_>| {
        is_kept_applied(folder, site)
            && !is_shared(&manifest.object)
            && manifest.identity.kind != REMOTE_BASE
    };
    let owned: Vec<Owned<'_>> = site.manifests().filter(is_owned).collect();
    [objects(&owned, site), releases(&owned, site), flux_itself(&owned, site)].concat()
}

/// `apply` runs a step once, so a Kustomization can take its objects over.
fn is_kept_applied(folder: &AppliedFolder, site: &BuiltSite<'_>) -> bool {
    match &folder.definition {
        Some(own) => !KustomizationView::of(&own.object).is_suspended,
        None => site.expected.has_hub || folder.sync.kustomization.is_some(),
    }
}

fn error(cause: String, remedy: &str, manifest: &Manifest) -> Diagnostic {
    Diagnostic::new(Code::TWO_OWNERS, cause, remedy).in_file(&manifest.file)
}

fn objects(owned: &[Owned<'_>], site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let generated: HashSet<&Identity> = site.expected.generated.iter().collect();
    let mut first_owners: HashMap<&Identity, Owned<'_>> = HashMap::new();
    let mut errors = Vec::new();
    for &(folder, manifest) in owned {
        let identity = &manifest.identity;
        let name = &folder.sync.name;
        if generated.contains(identity) {
            let cause = format!("{name} applies {identity}, which the config generates too");
            let remedy =
                "remove it from one of them; if it installs or syncs Flux, see `flux.owner`";
            errors.push(error(cause, remedy, manifest));
        } else if let Some((other, first)) = first_owners.insert(identity, (folder, manifest)) {
            // Teams often declare a Namespace twice, which does no harm if neither can delete it.
            let is_kept =
                |(folder, each): Owned<'_>| !folder.sync.prunes || !is_prunable(&each.object);
            let is_namespace = identity.is("", "Namespace");
            if is_namespace && is_kept((folder, manifest)) && is_kept((other, first)) {
                continue;
            }
            let place = if first.file == manifest.file {
                String::new()
            } else {
                format!(", from {}", (site.in_package)(&first.file))
            };
            let cause =
                format!("{name} applies {identity}, and so does {}{place}", other.sync.name);
            let mut remedy = "keep it in one of them".to_owned();
            if is_namespace {
                remedy +=
                    &format!(", or annotate both with `{}: {}`", NEVER_PRUNE.0, NEVER_PRUNE.1);
            }
            errors.push(error(cause, &remedy, manifest));
        }
    }
    errors
}

/// Helm knows a release by its name in the namespace that stores it.
fn releases(owned: &[Owned<'_>], site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let mut first_owners: HashMap<Release, &Identity> = HashMap::new();
    let mut errors = Vec::new();
    for (_, manifest) in owned.iter().filter(|(_, each)| HelmReleaseSpec::describes(&each.identity))
    {
        let identity = &manifest.identity;
        let view = HelmReleaseView::of(&manifest.object);
        if view.kube_config.is_some() || manifest.object["spec"]["suspend"].is_true() {
            continue;
        }
        let release =
            Release { namespace: view.storage_namespace.to_owned(), name: view.release_name };
        let name = format!("the release {}/{}", release.namespace, release.name);
        if site.expected.releases.contains(&release) {
            let cause = format!("{identity} upgrades {name}, and so does the hub");
            errors.push(error(
                cause,
                "give its entry of `charts` `owner: cluster`, or remove it, which leaves it installed",
                manifest,
            ));
        } else if let Some(other) =
            first_owners.insert(release, identity).filter(|other| *other != identity)
        {
            let cause = format!("{identity} upgrades {name}, and so does {other}");
            errors.push(error(cause, "give one of them another `releaseName`", manifest));
        }
    }
    errors
}

/// Flux's own manifests are not built, so their objects are told by name.
fn flux_itself(owned: &[Owned<'_>], site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let flux_namespace = site.expected.flux.as_ref().map_or(NAMESPACE, |flux| &flux.namespace);
    let controller = Identity::new("apps/v1", "Deployment", flux_namespace, MAIN_CONTROLLER);
    let namespace = Identity::new("v1", "Namespace", "", flux_namespace);
    let is_managed = site.expected.flux.as_ref().is_some_and(|flux| flux.is_managed);
    let installs_flux =
        |folder: &AppliedFolder| folder.manifests().any(|each| each.identity == controller);
    let mut errors = Vec::new();
    for &(folder, manifest) in owned {
        let name = &folder.sync.name;
        if (manifest.identity == controller || FluxInstanceSpec::describes(&manifest.identity))
            && is_managed
        {
            let cause = format!("{name} installs Flux, which the config keeps up to date too");
            let remedy = "name that definition in `flux.from`, remove it from the folder, or set `flux.owner: none`";
            errors.push(error(cause, remedy, manifest));
        } else if manifest.identity == namespace
            && folder.sync.prunes
            && is_prunable(&manifest.object)
            && !installs_flux(folder)
        {
            let cause = format!(
                "{name} builds this as the Namespace {flux_namespace}, and would delete Flux with it (a `namespace` or `targetNamespace` renames a Namespace)"
            );
            let remedy = format!(
                "move it to another folder, or annotate it with `{}: {}`",
                NEVER_PRUNE.0, NEVER_PRUNE.1
            );
            errors.push(error(cause, &remedy, manifest));
        }
    }
    errors
}
