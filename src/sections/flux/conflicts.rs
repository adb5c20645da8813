//! Finds what `flux bootstrap` has left in the root's folder, where it would compete with the steps.

use super::cluster_part::ClusterPart;
use super::config::{Component, FluxOwner};
use crate::api::flux::KustomizationSpec;
use crate::api::flux_operator::FluxInstanceSpec;
use crate::api::meta::Spec;
use crate::api::views::{KustomizationView, SourceView};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt};
use crate::yaml::Node;

/// Two Kustomizations that apply one object overwrite each other on every pass.
pub fn check(folder: &str, part: &ClusterPart<'_>) -> Vec<Diagnostic> {
    let package = part.context.package;
    let has_package = folder.split('/').all(|part| [".", ".."].contains(&part));
    if has_package || !package.has_user_files_below(folder) {
        return Vec::new();
    }
    let build = package.build(folder);
    let mut found = Vec::new();
    for (file, object) in build.objects() {
        if let Some(error) = conflict(&object, folder, part) {
            return vec![error.in_file(file)];
        }
        if object.namespace() == part.layout().flux_namespace() {
            found.extend(undelivered_secret(&object, part).map(|each| each.in_file(file)));
        }
    }
    found
}

/// A new cluster comes up with the config's settings, and then applies those of its folder.
fn undelivered_secret(object: &Node, part: &ClusterPart<'_>) -> Option<Diagnostic> {
    let layout = part.layout();
    let identity = Identity::of(object);
    let root = part.sources.root()?;
    let is_listed = |name: &str| part.lists_secret(name);
    if identity.kind == root.kind() && identity.name == layout.root() {
        let source = SourceView::of(object);
        let secret = source.secret.filter(|name| !is_listed(name))?;
        let is_delivered = root.has_login()
            && source.url.is_some_and(|url| url.starts_with("ssh://")) == root.is_ssh();
        let cause = format!(
            "{identity} logs in with the Secret {secret}, which a new cluster would not get in the form that its URL needs"
        );
        return (!is_delivered).then(|| {
            Diagnostic::new(
                Code::UNDELIVERED_SECRET,
                cause,
                "give `fleet` the same URL, and its credentials",
            )
            .at("fleet.auth")
        });
    }
    let secret = KustomizationView::of(object).decryption_secret.filter(|name| !is_listed(name))?;
    (KustomizationSpec::describes(&identity) && secret != layout.key_secret()).then(|| {
        let cause = format!(
            "{identity} decrypts with the Secret {secret}, which a new cluster would not get"
        );
        Diagnostic::new(Code::UNDELIVERED_SECRET, cause, format!("set this field to `{secret}`"))
            .at("cluster.keySecretName")
    })
}

fn conflict(object: &Node, folder: &str, part: &ClusterPart<'_>) -> Option<Diagnostic> {
    let layout = part.layout();
    let owner = part.section.owner(part.layout());
    let identity = Identity::of(object);
    let is_kustomization = KustomizationSpec::describes(&identity);
    let syncs_folder =
        is_kustomization && KustomizationView::of(object).folder() == layout.in_repository(folder);
    let is_root = is_kustomization && identity.name == layout.root();
    let is_flux = FluxInstanceSpec::describes(&identity)
        || (identity.is("apps", "Deployment")
            && identity.name == Component::KustomizeController.name());
    let twice = || {
        format!(
            "{identity} already syncs {folder}, which the cluster's new root Kustomization would sync too"
        )
    };
    if part.user_folder.is_none() {
        let remedy = "to keep that one, name its folder in `flux.from`; otherwise put the package in a folder of its own, and set this field to that folder";
        return syncs_folder
            .then(|| Diagnostic::new(Code::TWO_OWNERS, twice(), remedy).at("fleet.path"));
    }
    if syncs_folder && !is_root {
        let remedy = format!(
            "name the folder of that file in `flux.from`, or set this field to `{}`",
            identity.name
        );
        return Some(Diagnostic::new(Code::TWO_OWNERS, twice(), remedy).at("flux.sync.name"));
    }
    if is_root && !syncs_folder && identity.namespace == part.layout().flux_namespace() {
        let cause = format!(
            "{identity} would point the root at {}, and prune what {folder} has",
            KustomizationView::of(object).path
        );
        return Some(
            Diagnostic::new(Code::TWO_OWNERS, cause, "make the two paths the same")
                .at("flux.sync.path"),
        );
    }
    let is_contested =
        (is_root && owner != FluxOwner::Cluster) || (is_flux && owner == FluxOwner::Hub);
    is_contested.then(|| {
        let cause = format!(
            "both the hub and the cluster would apply {identity}, and overwrite each other"
        );
        Diagnostic::new(
            Code::TWO_OWNERS,
            cause,
            "name the folder of that file in `flux.from`, or set this field to `cluster`",
        )
        .at("flux.owner")
    })
}
