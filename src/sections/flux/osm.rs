//! The steps that ETSI OSM expects: one for each Secret, and the key kept on the hub.

use std::sync::Arc;

use super::cluster_part::{ClusterPart, item};
use super::key_update::KeyUpdate;
use super::osm_config::Osm;
use super::{key, sync};
use crate::api::core::is_builtin_namespace;
use crate::api::flux::{Dependency, NAMESPACE, WATCH};
use crate::api::meta::ObjectMeta;
use crate::api::names::short_hash;
use crate::api::source::Access;
use crate::config::checked::text_of;
use crate::config::types::SecretSource;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::path;
use crate::layout::osm::{CATALOGS_SOURCE, GIT_SECRETS};
use crate::layout::{FLEET_SOURCE, ItemId, Part, ProfileKind, Scheme, is_reserved_folder};
use crate::plan::key::{Guard, Ring};
use crate::plan::{
    Content, Contribution, Destination, KeyEntries, Origin, Payload, PendingItem, Secret, Step,
};
use crate::sections::repository::Repository;
use crate::sections::repository_access::Connection;
use crate::sections::section::{Context, Convention};

const FIELD: &str = "flux.osm";
const KEY_STEP: &str = "secret-sops";

pub fn convention(osm: &Osm, cluster: &str) -> Convention {
    let project = osm.project.to_string();
    let management_cluster = osm.management_cluster.to_string();
    Convention {
        scheme: Scheme::Osm {
            project,
            management_cluster,
            profile_folders: osm.profile_paths.all().map(text_of),
            hub_key_secret: text_of(&osm.age_secret_name),
        },
        namespace: text_of(&osm.bootstrap_namespace),
        provisioner: (!osm.imported).then(|| Dependency {
            name: cluster.to_owned(),
            namespace: Some(osm.cluster_namespace.to_string()),
        }),
        ..Convention::default()
    }
}

pub fn plan(osm: &Osm, part: &ClusterPart<'_>, contribution: &mut Contribution) {
    let context = part.context;
    let fleet = part.sources.root();
    check_names(osm, context, contribution);
    check_paths(osm, part, contribution);
    let next_to_fleet = fleet.map(|fleet| {
        format!("{}/sw-catalogs-osm.git", path::folder(fleet.url.trim_end_matches('/')))
    });
    let catalogs = osm.catalogs.url.as_deref().or(next_to_fleet.as_deref());
    let catalogs = catalogs.and_then(|url| catalogs_at(url, osm, context, contribution));
    let repositories = [fleet, catalogs.as_ref()];
    let mut root_access = Access::default();
    let mut others = Vec::new();
    for (entry, repository) in [FLEET_SOURCE, CATALOGS_SOURCE].into_iter().zip(repositories) {
        let Some(repository) = repository else { continue };
        if repository.is_oci() {
            contribution.error(
                repository.field.key("url"),
                "OSM keeps its repositories in Git",
                "give a Git URL",
            );
        }
        let name = part.layout().source(entry);
        let Connection { access, secrets } =
            repository.connection_without_login(&name, NAMESPACE, part.layout(), contribution);
        let with_login =
            |secret: &str| Access { secret_ref: Some(secret.into()), ..access.clone() };
        if entry == FLEET_SOURCE {
            root_access = with_login(part.layout().root());
        }
        let source = repository.flux_source(ObjectMeta::new(&name, NAMESPACE), with_login(&name));
        contribution.items.push(item(part.layout().cluster_file(&name), FIELD, source));
        others.extend(secrets);
    }

    let secret_namespace =
        osm.secret_namespace.as_deref().unwrap_or(&context.cluster.hub.namespace);
    let namespaces = [contribution.create_namespace(NAMESPACE)];
    if !is_builtin_namespace(secret_namespace) {
        contribution.create_namespace(secret_namespace);
    }
    add_git_secrets("secret", NAMESPACE, &namespaces, repositories, contribution);
    if secret_namespace != NAMESPACE {
        add_git_secrets(
            "secret-managedresources",
            secret_namespace,
            &namespaces,
            repositories,
            contribution,
        );
    }
    let ring = key::ring(&Part::Hub, context, contribution);
    if let Some(ring) = &ring {
        add_generated_key(ring, &namespaces, context, contribution);
    } else if let Some(secret) = key::provided(context, contribution) {
        add_secret_step(KEY_STEP, &namespaces, secret, contribution);
    }
    others.extend(part.plan(contribution));
    contribution.add_secrets("", Some((NAMESPACE, &namespaces)), others);
    part.installation.add_steps(&namespaces, contribution);
    let all: Vec<String> = contribution.steps.iter().map(|step| step.name.clone()).collect();
    let step = sync::step(&all, root_access, part, contribution);
    contribution.add(step);
    if let Some(ring) = &ring {
        let update = KeyUpdate {
            secret: copied_key(ring, context),
            entries: KeyEntries::FLUX,
            guard: guard_of_copy(ring, context),
            after: KEY_STEP.to_owned(),
        };
        update.plan(ring, context.cluster, contribution);
    }
}

fn check_names(
    osm: &Osm,
    Context { config, cluster, .. }: Context<'_>,
    contribution: &mut Contribution,
) {
    if *osm.management_cluster == *cluster.name {
        let cause = "the cluster would sync the management cluster's folder";
        contribution.error("flux.osm.managementCluster", cause, "give the two different names");
    }
    if config.spec.namespace.as_deref().is_some_and(|given| given != cluster.hub.namespace) {
        let cause = "`flux.osm.bootstrapNamespace` names another namespace";
        contribution.error("cluster.namespace", cause, "keep one of them");
    }
    let layout = &cluster.layout;
    let step = cluster.layout.sync_step();
    if layout.step_kustomization(step) != layout.full_step_kustomization(step) {
        let cause = format!(
            "the name of the step `{step}` has to be shortened, so OSM will not see that it is done"
        );
        contribution.diagnostics.push(
            Diagnostic::new(Code::SHORTENED_NAME, cause, "use at most 48 characters")
                .at("cluster.name"),
        );
    }
}

fn check_paths(osm: &Osm, part: &ClusterPart<'_>, contribution: &mut Contribution) {
    let sync = &part.section.sync;
    for (key, _) in
        [("name", &sync.name), ("source", &sync.source)].iter().filter(|(_, value)| value.is_some())
    {
        let field = FieldPath::from("flux.sync").key(*key);
        contribution.error(field, "OSM has its own root source and Kustomization", "remove it");
    }
    let layout = part.layout();
    let overlaps = |a: &str, b: &str| a == b || path::below(a, b).or(path::below(b, a)).is_some();
    for (kind, given) in ProfileKind::ALL.into_iter().zip(osm.profile_paths.all()) {
        let Some(folder) = given else { continue };
        let others = ProfileKind::ALL.into_iter().filter(|other| *other != kind);
        let mut taken = others
            .map(|other| layout.profile_folder(other))
            .chain([layout.cluster_folder(), layout.hub_file()]);
        let field = FieldPath::from("flux.osm.profilePaths").key(kind.name());
        if part.user_folder.is_some() {
            let cause = "a cluster that syncs a folder of yours has no default profiles";
            contribution.error(field, cause, "attach the folder under `flux.profiles`");
        } else if is_reserved_folder(folder) || taken.any(|other| overlaps(folder, &other)) {
            let cause = "this folder overlaps another profile, or other generated files";
            contribution.error(field, cause, "give each profile a folder of its own");
        }
    }
}

fn catalogs_at<'a>(
    url: &'a str,
    osm: &'a Osm,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Option<Repository<'a>> {
    let field = FieldPath::from("flux.osm.catalogs");
    if url.starts_with("ssh://") && osm.catalogs.auth.is_none() {
        let cause = "the hub copies the catalogs' user name and password, which SSH cannot use";
        contribution.error(field.key("url"), cause, "give an HTTPS URL, or a key in `auth`");
        return None;
    }
    Some(Repository::new(url, osm.catalogs.fields(), &field, context, contribution))
}

/// Copies the hub's Secrets of the same names. A repository's own `auth` replaces its Secrets.
fn add_git_secrets(
    prefix: &str,
    namespace: &str,
    after: &[String],
    [fleet, catalogs]: [Option<&Repository<'_>>; 2],
    contribution: &mut Contribution,
) {
    for (suffix, name) in GIT_SECRETS {
        let repository = if name == CATALOGS_SOURCE { catalogs } else { fleet };
        let default = SecretSource { copy: Some(name.into()), ..SecretSource::default() };
        let secret = repository.and_then(|repository| {
            let secret = repository.login(
                repository.fields.auth.or(Some(&default)),
                name,
                namespace,
                contribution,
            )?;
            Some(if repository.fields.auth.is_some() { secret } else { secret.at(FIELD) })
        });
        if let Some(secret) = secret {
            add_secret_step(&format!("{prefix}-{suffix}"), after, secret, contribution);
        }
    }
}

fn add_secret_step(name: &str, after: &[String], secret: Secret, contribution: &mut Contribution) {
    let step = Step::new(name, secret.field.clone(), after, Payload::secrets([secret]));
    contribution.add(Step { force: true, ..step });
}

/// OSM keeps a generated key in a Secret on the hub, which the hub copies to the cluster.
fn add_generated_key(
    ring: &Arc<Ring>,
    after: &[String],
    context: Context<'_>,
    contribution: &mut Contribution,
) {
    let layout = &context.cluster.layout;
    let mut add_hub_secret = |id: &str, secret: Secret| {
        contribution.items.push(PendingItem {
            id: ItemId::hub("Secret", id),
            path: layout.hub_secret_file(&secret.metadata.name),
            destination: Destination::HubPart,
            field: key::FIELD.into(),
            content: Content::Secret(Arc::new(secret)),
        });
    };
    let mut metadata = key::metadata(context);
    metadata.name = layout.hub_key_secret();
    metadata.namespace.clone_from(&context.cluster.hub.namespace);
    let guard = Guard::new(&metadata, ring);
    let first = key::generated(metadata.clone(), KeyEntries::OSM_HUB, ring);
    add_hub_secret("key", key::create_only(first, guard));

    let name = source_of_copy(ring, context);
    if name != metadata.name {
        let metadata = ObjectMeta::new(&name, &metadata.namespace).labelled(WATCH);
        add_hub_secret("keys", key::generated(metadata, KeyEntries::OSM_HUB, ring));
    }
    let copy = key::create_only(copied_key(ring, context), guard_of_copy(ring, context));
    add_secret_step(KEY_STEP, after, copy, contribution);
}

/// OSM's own Secret is only created. So a longer ring gets another, whose name follows from its keys.
fn source_of_copy(ring: &Ring, context: Context<'_>) -> String {
    let name = context.cluster.layout.hub_key_secret();
    if ring.public_keys.len() < 2 {
        return name;
    }
    format!("{name}-{}", short_hash(&ring.public_keys.join(" ")))
}

fn copied_key(ring: &Ring, context: Context<'_>) -> Secret {
    let mut metadata = key::metadata(context);
    metadata.annotations.extend(ring.public_annotations());
    let names = KeyEntries::FLUX.names(ring.length).into_iter();
    let origin = Origin::Copy {
        from: source_of_copy(ring, context),
        keys: names.zip(KeyEntries::OSM_HUB.names(ring.length)).collect(),
        is_encoded: false,
    };
    Secret::new(metadata, origin, key::FIELD)
}

fn guard_of_copy(ring: &Ring, context: Context<'_>) -> Guard {
    let mut guard = Guard::new(&key::metadata(context), ring);
    // A run for the copy's part alone may be in another package, and know no public key.
    let is_rendered_apart = context.cluster.part == Part::Hub
        && context.cluster.layout.delivery.has_step_folders
        && context.package.host.keeps_output;
    guard.accepts_unmarked_copy = ring.has_unmarked_copy || is_rendered_apart;
    guard
}
