//! What the cluster syncs by itself: its sources, its profiles and the user's Kustomizations.

use std::sync::Arc;

use super::config::{Component, Flux, FluxOwner};
use super::install::Installation;
use super::key;
use super::members::{self, Member, MemberKind};
use super::sources::Sources;
use crate::api::core::ConfigMap;
use crate::api::flux::{
    Decryption, DeletionPolicy, Kustomization, KustomizationSpec, NAMESPACE, PostBuild,
    SourceReference, SubstituteReference, WATCH, source_path,
};
use crate::api::kustomize::{Patch, Selector};
use crate::api::meta::{Object, ObjectMeta, Resource, Spec, StringMap};
use crate::api::source::{GitRepositorySpec, OciRepositorySpec};
use crate::api::{flux, flux_operator};
use crate::config::checked::text_of;
use crate::config::types::{Key, KeyMode};
use crate::diagnostic::FieldPath;
use crate::layout::{FLEET_SOURCE, ItemId, Layout, ProfileKind, annotation};
use crate::plan::{
    Content, Contribution, Decryptor, Destination, PendingItem, Secret, SyncedFolder,
};
use crate::sections::credentials::listed_secrets;
use crate::sections::patches;
use crate::sections::repository::Repository;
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
    /// The user's folder that the root Kustomization syncs, in place of the generated one.
    pub user_folder: Option<String>,
    members: Vec<Member<'a>>,
}

impl<'a> ClusterPart<'a> {
    pub fn new(section: &'a Flux, context: Context<'a>, contribution: &mut Contribution) -> Self {
        let layout = &context.cluster.layout;
        let user_folder = section.user_folder(layout);
        let members = members::list(section, layout, user_folder.is_none());
        let uses_fleet = layout.root_source() == FLEET_SOURCE
            || members.iter().any(|member| member.source == FLEET_SOURCE);
        let sources = Sources::new(section, uses_fleet, context, contribution);
        let installation = Installation::new(section, context, contribution);
        ClusterPart { section, context, sources, installation, user_folder, members }
    }

    pub fn layout(&self) -> &'a Layout {
        &self.context.cluster.layout
    }

    fn decryptor(&self) -> Decryptor {
        match self.context.config.key() {
            Key::Text(KeyMode::None) => Decryptor::Nobody,
            Key::Text(KeyMode::Controller) => Decryptor::Controller,
            _ => Decryptor::Cluster,
        }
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
        let variables =
            SubstituteReference { kind: "ConfigMap", name: layout.variables().to_owned() };
        let post_build =
            PostBuild { substitute: StringMap::new(), substitute_from: vec![variables] };
        KustomizationSpec { post_build: is_substituted.then_some(post_build), ..spec }
    }

    /// Removing a Kustomization leaves its workloads running.
    fn spec(&self, source: SourceReference, folder: &str) -> KustomizationSpec {
        let interval = self.section.interval.as_deref().unwrap_or(DEFAULT_INTERVAL);
        KustomizationSpec {
            // Both would default to the interval, and one failure would stall all later profiles.
            retry_interval: Some("1m".into()),
            timeout: Some("5m".into()),
            deletion_policy: Some(DeletionPolicy::Orphan),
            wait: true,
            service_account_name: self
                .section
                .multitenant
                .then(|| Component::KustomizeController.name().to_owned()),
            decryption: match self.decryptor() {
                Decryptor::Nobody => None,
                Decryptor::Controller => Some(Decryption::sops(None)),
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
        for member in &self.members {
            let mut metadata =
                ObjectMeta::new(&self.layout().cluster_kustomization(&member.name), NAMESPACE);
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
        if self.user_folder.is_none() {
            if self.section.owner(self.layout()) == FluxOwner::Cluster {
                secrets.extend(self.add_self_managed_flux(contribution));
            }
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
            let connection = repository.connection(&name, NAMESPACE, layout, contribution);
            secrets.extend(connection.secrets);
            let object =
                repository.flux_source(ObjectMeta::new(&name, NAMESPACE), connection.access);
            contribution.items.push(item(layout.source_file(entry), &repository.field, object));
        }
        secrets
    }

    fn add_variables(&self, contribution: &mut Contribution) {
        let layout = self.layout();
        let variables = &self.context.cluster.variables;
        let is_read = self.section.substitute
            || self.members.iter().any(|member| member.options().substitute == Some(true));
        if variables.are_set() || is_read {
            let metadata = ObjectMeta::new(layout.variables(), NAMESPACE).labelled(WATCH);
            let object = Arc::new(ConfigMap { metadata, data: variables.to_map() });
            contribution.items.push(item(layout.cluster_file(layout.variables()), "vars", object));
        }
    }

    /// The root's source, which has the root's name.
    pub fn root_source(&self) -> SourceReference {
        let kind = self.sources.root().map_or(GitRepositorySpec::KIND, Repository::kind);
        SourceReference { kind, name: self.layout().root().to_owned(), namespace: None }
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
        let is_substituted = options.substitute.unwrap_or(self.section.substitute);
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
        if is_substituted {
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
        let metadata = ObjectMeta::new(name, NAMESPACE);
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
            let metadata = ObjectMeta::new(&layout.profile_marker(kind), NAMESPACE);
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
