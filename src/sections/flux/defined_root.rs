//! The root source and Kustomization of the repository's own definition.

use std::sync::Arc;

use super::cluster_part::ClusterPart;
use super::config::Flux;
use super::definition::{Definition, FIELD};
use super::inventory;
use crate::api::flux::source_path;
use crate::api::meta::{Resource, Spec};
use crate::api::source::GitRepositorySpec;
use crate::api::url::{is_same_repository, without_login};
use crate::config;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::ObjectExt;
use crate::layout::{FLEET_SOURCE, Layout, Scheme};
use crate::package::{FollowedObject, FoundRoot};
use crate::plan::{Contribution, CopiedObject, Decryptor, RootFolder, Secret, SyncedFolder};
use crate::sections::section::Convention;

/// What `source` fields would call a root source that is not the fleet repository.
const OTHER_SOURCE: &str = "root";

/// The names on the cluster are the definition's own.
pub fn convention(
    definition: &Definition,
    config: &config::Cluster,
    mut convention: Convention,
) -> Convention {
    convention.names.flux_namespace = Some(definition.settings.namespace.clone());
    let Some(root) = &definition.root else { return convention };
    let url = root.source().url.unwrap_or_default();
    let is_fleet =
        config.settings.fleet.url.as_ref().is_none_or(|own| is_same_repository(own, url));
    convention.scheme = Scheme::Standard {
        root: Some(root.kustomization.object.name().to_owned()),
        root_source: (!is_fleet).then(|| OTHER_SOURCE.to_owned()),
    };
    convention.names.root_source = Some(root.source.object.name().to_owned());
    convention.names.key_secret = root.kustomization().decryption_secret.map(str::to_owned);
    convention.fleet_url = is_fleet.then(|| url.to_owned());
    convention
}

/// Plans what the root needs. Returns the Secret that it logs in with, if the config has that.
pub fn plan(
    root: &FoundRoot,
    part: &ClusterPart<'_>,
    contribution: &mut Contribution,
) -> Option<Secret> {
    let layout = part.layout();
    check_sync(root, part.section, layout, contribution);
    let view = root.kustomization();
    if layout.root_source() == FLEET_SOURCE {
        check_fleet(root, part.context.config, contribution);
        let decryptor = match view.decryption_secret {
            _ if !view.decrypts => Decryptor::Nobody,
            Some(name) if name == layout.key_secret() && part.decryptor() == Decryptor::Cluster => {
                Decryptor::Cluster
            }
            _ => Decryptor::Controller,
        };
        contribution.synced_folders.push(SyncedFolder {
            path: layout.in_package(&format!("/{}", view.folder())),
            decryptor,
            entry: Some("flux.sync".into()),
            is_substituted: false,
            is_patched: false,
        });
    } else if part.sources.root().is_some_and(|listed| {
        !is_same_repository(listed.url, root.source().url.unwrap_or_default())
    }) {
        let cause = format!(
            "the source `{OTHER_SOURCE}` stands for the root of `{FIELD}`, which has another URL"
        );
        contribution.error("flux.sources", &cause, "give it another name");
    }
    contribution.root_folder = Some(RootFolder {
        source: part.root_source(),
        url: without_login(root.source().url.unwrap_or_default()),
        path: source_path(view.path),
    });
    if root.is_made_by_operator {
        let objects = [&root.source, &root.kustomization].map(|each| each.object.clone());
        contribution.declared.syncs.push(inventory::implied_root(&objects, part.context.cluster));
        contribution.implied_objects.extend(objects);
    }
    let login = login(root, part, contribution);
    contribution.diagnostics.extend(undelivered(root, login.as_ref(), part));
    login
}

/// The objects for the step that starts the sync.
pub fn objects(root: &FoundRoot) -> Vec<Arc<dyn Resource>> {
    if root.is_made_by_operator {
        return Vec::new();
    }
    let copy =
        |each: &FollowedObject| Arc::new(CopiedObject::only_created(each.object.clone())) as _;
    vec![copy(&root.source), copy(&root.kustomization)]
}

fn login(
    root: &FoundRoot,
    part: &ClusterPart<'_>,
    contribution: &mut Contribution,
) -> Option<Secret> {
    let repository = part.sources.root().filter(|repository| repository.has_login())?;
    let Some(name) = root.source().secret else {
        let cause =
            format!("{} of `{FIELD}` names no Secret to log in with", root.source.identity());
        contribution.error(
            "fleet.auth",
            &cause,
            "remove `auth` and `caBundle`, or name a Secret in the definition",
        );
        return None;
    };
    repository.login(repository.fields.auth, name, part.layout().flux_namespace(), contribution)
}

/// A warning for each Secret that the root reads, and that a new cluster would not get.
fn undelivered(
    root: &FoundRoot,
    login: Option<&Secret>,
    part: &ClusterPart<'_>,
) -> Vec<Diagnostic> {
    let spec = &root.source.object["spec"];
    let has_auth =
        login.is_some() || part.sources.root().is_some_and(|each| each.fields.auth.is_some());
    let key = root.kustomization().decryption_secret;
    let has_key = key == Some(part.layout().key_secret()) && part.has_key_secret();
    let login_field = if part.sources.root().is_some() { "fleet.auth" } else { "secrets" };
    let needed = [
        (if has_auth { None } else { root.source().secret }, login_field),
        (if has_key { None } else { key }, "cluster.key"),
        (spec["certSecretRef"]["name"].as_str(), "secrets"),
        (spec["proxySecretRef"]["name"].as_str(), "secrets"),
        (spec["verify"]["secretRef"]["name"].as_str(), "secrets"),
    ];
    let mut warnings = Vec::new();
    for (secret, field) in needed {
        if let Some(secret) = secret.filter(|name| !part.lists_secret(name)) {
            let cause = format!(
                "the root of `{FIELD}` reads the Secret {secret}, which a new cluster would not get"
            );
            let remedy = format!(
                "give `{field}` a secret source for it, or `{{existing: {secret}}}` if something else creates it"
            );
            warnings.push(Diagnostic::new(Code::UNDELIVERED_SECRET, cause, remedy).at(FIELD));
        }
    }
    warnings
}

fn check_sync(root: &FoundRoot, section: &Flux, layout: &Layout, contribution: &mut Contribution) {
    let sync = &section.sync;
    let fields = [
        ("name", sync.name.as_deref().is_some_and(|name| name != layout.root())),
        (
            "path",
            sync.path
                .as_deref()
                .is_some_and(|path| layout.in_repository(path) != root.kustomization().folder()),
        ),
        ("source", sync.source.is_some()),
    ];
    report("flux.sync", &fields, contribution);
}

fn check_fleet(root: &FoundRoot, config: &config::Cluster, contribution: &mut Contribution) {
    let fleet = config.settings.fleet.fields();
    let differs = |given: Option<&str>| given.is_some_and(|given| given != root.source().revision);
    let fields = [
        ("branch", differs(fleet.branch.map(|each| &**each))),
        ("tag", differs(fleet.tag.map(|each| &**each))),
        ("semver", differs(fleet.semver.map(|each| &**each))),
        ("commit", differs(fleet.commit.map(|each| &**each))),
        ("digest", differs(fleet.digest.map(|each| &**each))),
        ("provider", fleet.provider.is_some()),
        ("verify", fleet.verify.is_some()),
        ("proxy", fleet.proxy.is_some()),
        ("ignore", !fleet.ignore.is_empty()),
        (
            "caBundle",
            fleet.ca_bundle.is_some() && root.source.object.kind() != GitRepositorySpec::KIND,
        ),
    ];
    report("fleet", &fields, contribution);
}

fn report(parent: &'static str, fields: &[(&'static str, bool)], contribution: &mut Contribution) {
    for (key, _) in fields.iter().filter(|(_, is_idle)| *is_idle) {
        let cause =
            format!("the root of `{FIELD}` is applied as it is, so this would never take effect");
        contribution.error(
            FieldPath::from(parent).key(*key),
            &cause,
            "remove it, and change the definition",
        );
    }
}
