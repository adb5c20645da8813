//! What the cluster syncs by itself: its sources, its profiles and the user's Kustomizations.

use std::sync::Arc;

use super::config::{Component, Flux};
use super::definition::Definition;
use super::install::Installation;
use super::members::{self, Member, MemberKind};
use super::sources::Sources;
use super::{key, variables};
use crate::api::core::ConfigMap;
use crate::api::flux::{
    self, Decryption, DeletionPolicy, Kustomization, KustomizationSpec, SourceReference,
    source_path,
};
use crate::api::flux_operator;
use crate::api::kustomize::{Patch, Selector};
use crate::api::meta::{Object, ObjectMeta, Resource};
use crate::api::source::OciRepositorySpec;
use crate::config::checked::text_of;
use crate::config::types::{Key, KeyMode};
use crate::diagnostic::FieldPath;
use crate::krm::ObjectExt;
use crate::layout::{FLEET_SOURCE, ItemId, Layout, ProfileKind, annotation};
use crate::package::FoundRoot;
use crate::plan::key::StoredKey;
use crate::plan::{
    Content, Contribution, Decryptor, Destination, PendingItem, Secret, SyncedFolder,
};
use crate::sections::credentials::listed_secrets;
use crate::sections::patches;
use crate::sections::section::Context;

const DEFAULT_INTERVAL: &str = "10m";

/// What a Kustomization does to the manifests of its folder.
#[derive(Clone, Copy, Default)]
pub struct Rewrites {
    pub is_substituted: bool,
    pub is_patched: bool,
}

pub struct ClusterPart<'a> {
    pub section: &'a Flux,
    pub context: Context<'a>,
    pub sources: Sources<'a>,
    pub installation: Installation<'a>,
    pub definition: Option<Definition>,
    /// The user's folder that the root Kustomization syncs, in place of the generated one.
    pub user_folder: Option<String>,
    members: Vec<Member<'a>>,
}

impl<'a> ClusterPart<'a> {
    pub fn new(
        section: &'a Flux,
        definition: Option<Definition>,
        context: Context<'a>,
        contribution: &mut Contribution,
    ) -> Self {
        let layout = &context.cluster.layout;
        let root = definition.as_ref().and_then(|each| each.root.as_ref());
        let user_folder = root
            .map(|root| format!("/{}", root.kustomization().folder()))
            .or_else(|| section.user_folder(layout));
        let members = members::list(section, layout, user_folder.is_none());
        let uses_fleet = layout.root_source() == FLEET_SOURCE
            || members.iter().any(|member| member.source == FLEET_SOURCE);
        let mut sources = Sources::new(section, uses_fleet, context, contribution);
        if let Some(root) = root {
            sources.adopt_root(&root.source.object);
        }
        let installation = Installation::new(section, context, contribution);
        ClusterPart { section, context, sources, installation, definition, user_folder, members }
    }

    pub fn layout(&self) -> &'a Layout {
        &self.context.cluster.layout
    }

    pub fn defined_root(&self) -> Option<&FoundRoot> {
        self.definition.as_ref()?.root.as_ref()
    }

    /// Nothing of the repository's own would decrypt with a new key, so its root gets none by default.
    fn key(&self) -> &Key {
        let Context { config, cluster, package } = self.context;
        let is_asked_for = config.spec.key.is_some() || config.spec.key_generation.is_some();
        if self.defined_root().is_none()
            || is_asked_for
            || StoredKey::of(cluster, package).is_some()
        {
            return config.key();
        }
        &Key::Text(KeyMode::None)
    }

    pub fn has_key_secret(&self) -> bool {
        !matches!(self.key(), Key::Text(KeyMode::None | KeyMode::Controller))
    }

    pub fn decryptor(&self) -> Decryptor {
        match self.key() {
            Key::Text(KeyMode::None) => Decryptor::Nobody,
            Key::Text(KeyMode::Controller) => Decryptor::Controller,
            Key::Map(key) if key.recipient.is_none() => Decryptor::Controller,
            _ => Decryptor::Cluster,
        }
    }

    /// Whether `spec.secrets` has a Secret with this name.
    pub fn lists_secret(&self, name: &str) -> bool {
        self.context.config.settings.secrets.iter().any(|secret| *secret.name == *name)
    }

    /// Whether a generated object needs something of the cluster's Flux.
    pub fn has_own_objects(&self) -> bool {
        self.defined_root().is_none() || !self.members.is_empty()
    }

    /// A Kustomization of a folder in `source`. `entry` is `None` for a generated folder.
    pub fn sync(
        &self,
        source: &str,
        folder: &str,
        entry: Option<&FieldPath>,
        Rewrites { is_substituted, is_patched }: Rewrites,
        contribution: &mut Contribution,
    ) -> KustomizationSpec {
        let layout = self.layout();
        let reference =
            self.sources.reference(source, entry.unwrap_or(&"flux.sync".into()), contribution);
        let spec = if source == FLEET_SOURCE {
            let path = layout.in_package(folder);
            let decryptor = self.decryptor();
            let entry = entry.cloned();
            contribution.synced_folders.push(SyncedFolder {
                path,
                decryptor,
                entry,
                is_substituted,
                is_patched,
            });
            self.spec(reference, &layout.in_repository(folder))
        } else {
            contribution.substitutes_elsewhere |= is_substituted;
            self.spec(reference, folder)
        };
        KustomizationSpec {
            post_build: is_substituted.then(|| variables::post_build(self.section, layout)),
            ..spec
        }
    }

    /// Removing a Kustomization leaves its workloads running.
    fn spec(&self, source: SourceReference, folder: &str) -> KustomizationSpec {
        let interval = self.section.interval.as_deref().unwrap_or(DEFAULT_INTERVAL);
        let is_multitenant = self
            .definition
            .as_ref()
            .and_then(|each| each.settings.is_multitenant)
            .unwrap_or(self.section.multitenant);
        KustomizationSpec {
            // Both would default to the interval, and one failure would stall all later profiles.
            retry_interval: Some("1m".into()),
            timeout: Some("5m".into()),
            deletion_policy: Some(DeletionPolicy::Orphan),
            wait: true,
            service_account_name: is_multitenant
                .then(|| Component::KustomizeController.name().to_owned()),
            decryption: match self.key() {
                Key::Text(KeyMode::None) => None,
                Key::Text(KeyMode::Controller) => Some(Decryption::sops(None)),
                _ => Some(Decryption::sops(Some(self.layout().key_secret()))),
            },
            ..KustomizationSpec::new(source, folder, interval)
        }
    }

    /// Plans the whole part. Returns the Secrets of its sources and those of `spec.secrets`.
    pub fn plan(&self, contribution: &mut Contribution) -> Vec<Secret> {
        let mut secrets = self.add_sources(contribution);
        members::check(&self.members, &mut contribution.diagnostics);
        self.add_variables(contribution);
        secrets.extend(variables::secrets(self.section, self.context, contribution));
        for member in &self.members {
            let mut metadata = ObjectMeta::new(
                &self.layout().cluster_kustomization(&member.name),
                self.layout().flux_namespace(),
            );
            let mut spec = if member.options().uninstall {
                metadata = metadata.annotated((annotation::UNINSTALL, "true"));
                self.uninstalling_spec(member)
            } else {
                self.member_spec(member, contribution)
            };
            // Otherwise it could build a commit before the root has given it that commit's spec, and
            // prune the manifests that the commit has moved.
            if self.user_folder.is_none() {
                spec.depends_on.insert(0, self.layout().root().to_owned().into());
            }
            let object = Arc::new(Kustomization::new(metadata, spec));
            contribution.items.push(item(
                self.layout().cluster_file(&member.name),
                &member.field,
                object,
            ));
        }
        if self.section.generates_self_management(self.layout()) {
            secrets.extend(self.add_self_managed_flux(contribution));
        }
        if self.user_folder.is_none() {
            self.add_profile_markers(contribution);
        }
        if self.decryptor() == Decryptor::Cluster && self.layout().delivery.has_cluster_folder {
            contribution.items.push(PendingItem {
                id: ItemId::SOPS_CONFIG,
                path: self.layout().sops_config_file(),
                destination: Destination::Nothing,
                field: key::FIELD.into(),
                content: Content::SopsConfig,
            });
        }
        secrets.extend(listed_secrets(&self.context.config.settings, contribution));
        secrets
    }

    fn add_sources(&self, contribution: &mut Contribution) -> Vec<Secret> {
        let layout = self.layout();
        let mut secrets = Vec::new();
        let others =
            self.sources.repositories.iter().filter(|(entry, _)| **entry != layout.root_source());
        for (entry, repository) in others {
            let name = layout.source(entry);
            let connection =
                repository.connection(&name, layout.flux_namespace(), layout, contribution);
            secrets.extend(connection.secrets);
            let object = repository.flux_source(
                ObjectMeta::new(&name, self.layout().flux_namespace()),
                connection.access,
            );
            contribution.items.push(item(layout.source_file(entry), &repository.field, object));
        }
        secrets
    }

    fn add_variables(&self, contribution: &mut Contribution) {
        let layout = self.layout();
        let cluster = self.context.cluster;
        let is_read = self.section.substitutes()
            || self.section.vars_config_map.is_some()
            || self.members.iter().any(|member| member.options().substitute == Some(true));
        if is_read || (cluster.variables.are_set() && self.defined_root().is_none()) {
            let object = Arc::new(variables::config_map(cluster));
            contribution.items.push(item(layout.cluster_file(layout.variables()), "vars", object));
        }
    }

    pub fn root_source(&self) -> SourceReference {
        let layout = self.layout();
        let kind = self.sources.kind_of(layout.root_source());
        let name = self.defined_root().map_or(layout.root(), |root| root.source.object.name());
        SourceReference { kind, name: name.to_owned(), namespace: None }
    }

    /// It builds no object, and so prunes all that it has applied. Its own folder may be gone, and
    /// Flux fails on a missing one, so it takes the root's and deletes everything from that.
    fn uninstalling_spec(&self, member: &Member<'a>) -> KustomizationSpec {
        let layout = self.layout();
        let mut folder = self.user_folder.clone().unwrap_or_else(|| layout.cluster_folder());
        if layout.root_source() == FLEET_SOURCE {
            folder = layout.in_repository(&folder);
        }
        let mut spec = self.spec(self.root_source(), &folder);
        spec.decryption = None;
        spec.patches = vec![Patch::delete(Selector::everything())];
        spec.service_account_name =
            text_of(&member.options().service_account_name).or(spec.service_account_name);
        spec
    }

    fn member_spec(
        &self,
        member: &Member<'a>,
        contribution: &mut Contribution,
    ) -> KustomizationSpec {
        let layout = self.layout();
        let options = member.options();
        let field = &member.field;
        let is_default = matches!(member.kind, MemberKind::DefaultProfile);
        let is_substituted = options.substitute.unwrap_or(self.section.substitutes());
        let is_patched = !options.patches.is_empty()
            || matches!(member.kind, MemberKind::Kustomization(entry) if entry.target_namespace.is_some());
        let mut spec = self.sync(
            member.source,
            &member.folder,
            (!is_default).then_some(field),
            Rewrites { is_substituted, is_patched },
            contribution,
        );
        spec.depends_on =
            member.after.iter().map(|name| layout.cluster_kustomization(name).into()).collect();

        spec.timeout = text_of(&options.timeout).map(Into::into).or(spec.timeout);
        spec.retry_interval =
            text_of(&options.retry_interval).map(Into::into).or(spec.retry_interval);
        spec.service_account_name =
            text_of(&options.service_account_name).or(spec.service_account_name);
        spec.patches =
            patches::for_flux(options.patches, field.key("patches"), &mut contribution.diagnostics);
        // `check` knows the variables that are in Secrets.
        if is_substituted && self.section.substitute_from.is_empty() {
            patches::check_variables(
                options.patches,
                field.key("patches"),
                self.context.cluster,
                &mut contribution.diagnostics,
            );
        }
        spec.health_checks = options.health_checks();
        spec.wait = spec.health_checks.is_empty();
        match member.kind {
            MemberKind::DefaultProfile => {}
            MemberKind::AttachedProfile(profile) => spec.prune = profile.prune,
            MemberKind::Kustomization(entry) => {
                if entry.wait == Some(true) && !spec.wait {
                    contribution.error(
                        field.key("wait"),
                        "with this, Flux ignores `healthChecks`",
                        "keep one of them",
                    );
                }
                spec.interval = text_of(&entry.interval).unwrap_or(spec.interval);
                spec.target_namespace = text_of(&entry.target_namespace);
                spec.prune = entry.prune;
                spec.force = entry.force;
                spec.wait = entry.wait.unwrap_or(spec.wait);
            }
        }
        spec
    }

    /// Returns the Secrets that its source needs.
    fn add_self_managed_flux(&self, contribution: &mut Contribution) -> Vec<Secret> {
        let name = self.layout().self_managed_flux();
        let metadata = ObjectMeta::new(name, self.layout().flux_namespace());
        let (mirror, patches, images) = self.installation.manifests();
        let (mut artifact, secrets) = mirror.on_cluster(name, contribution);
        // A cluster that needs a proxy for its repository needs it for a public registry too.
        let has_proxy = self.sources.root().is_some_and(|root| root.fields.proxy.is_some());
        if has_proxy && [flux::ARTIFACT, flux_operator::ARTIFACT].contains(&&*artifact.url) {
            let secret =
                self.layout().proxy_secret(&self.layout().source(self.layout().root_source()));
            artifact.access.proxy_secret_ref = Some(secret.as_str().into());
        }
        let source = SourceReference::local::<OciRepositorySpec>(name);
        let spec = KustomizationSpec {
            prune: false,
            decryption: None,
            patches,
            images,
            ..self.spec(source, artifact.folder)
        };
        let objects: [Arc<dyn Resource>; 2] = [
            Arc::new(Object::new(metadata.clone(), OciRepositorySpec::from(&artifact))),
            Arc::new(Kustomization::new(metadata, spec)),
        ];
        let objects = objects.into_iter().chain(self.installation.instance(false));
        contribution.items.extend(
            objects.map(|object| item(self.layout().cluster_file("flux"), "flux.owner", object)),
        );
        secrets
    }

    /// Git keeps no empty folder and Flux fails on a missing one, so each profile gets a marker.
    fn add_profile_markers(&self, contribution: &mut Contribution) {
        let layout = self.layout();
        for kind in ProfileKind::ALL {
            let path = source_path(&layout.in_repository(&layout.profile_folder(kind)));
            let metadata = ObjectMeta::new(&layout.profile_marker(kind), layout.flux_namespace());
            contribution.items.push(PendingItem {
                id: ItemId::profile(kind),
                path: layout.profile_marker_file(kind),
                destination: Destination::Profile,
                field: "flux".into(),
                content: Content::object(ConfigMap {
                    metadata,
                    data: [("path".to_owned(), path)].into(),
                }),
            });
        }
    }
}

/// An object of the cluster part, in the file `path`.
pub fn item(path: String, field: impl Into<FieldPath>, object: Arc<dyn Resource>) -> PendingItem {
    PendingItem {
        id: ItemId::cluster(&object.identity()),
        path,
        destination: Destination::ClusterPart,
        field: field.into(),
        content: Content::Object(object),
    }
}
