//! What the cluster syncs by itself: its sources, its profiles and the user's Kustomizations.

use super::install;
use crate::config::Cluster;
use crate::config::types::{Flux, FluxOwner, Key, KeyMode, Profile};
use crate::krm::{Finding, did_you_mean};
use crate::model::flux::{self, DEFAULT_INTERVAL, Decryption, Health, Kustomization, NAMESPACE};
use crate::model::graph::{self, Vertex};
use crate::model::{Body, KEY_FIELD, Opener, Output, Plan, Secret, SyncedFolder, Target, k8s};
use crate::yaml::{Node, map};

/// In the order in which they run.
pub const PROFILE_KINDS: [&str; 4] =
    ["infra-controllers", "infra-configs", "managed-resources", "apps"];
/// What `source` calls the fleet repository, and how our names on the cluster start.
const FLEET: &str = "fleet";

/// What a layout calls things on the cluster.
pub struct Names {
    /// The root GitRepository and Kustomization.
    pub root: &'static str,
    /// The GitRepository that profiles come from.
    pub fleet_source: &'static str,
    /// GitRepositories of the layout that a `source` field may name.
    pub other_sources: &'static [&'static str],
    pub key_secret: &'static str,
    pub kustomization_prefix: &'static str,
    pub profile_folders: [String; 4],
}

impl Names {
    pub fn standard(cluster: &str) -> Names {
        Names {
            root: FLEET,
            fleet_source: FLEET,
            other_sources: &[],
            key_secret: "fleet-age",
            kustomization_prefix: "fleet-",
            profile_folders: PROFILE_KINDS.map(|kind| format!("profiles/{cluster}/{kind}")),
        }
    }
}

/// A Kustomization of the cluster part, before its names are resolved.
struct Member<'a> {
    name: String,
    field: String,
    after: Vec<String>,
    source: Option<&'a str>,
    folder: String,
    template: Kustomization<'a>,
}

impl Member<'_> {
    fn vertex(&self) -> Vertex<'_> {
        Vertex {
            name: &self.name,
            after: self.after.iter().map(String::as_str).collect(),
            field: &self.field,
        }
    }
}

pub struct ClusterPart<'a> {
    pub section: &'a Flux,
    pub cluster: &'a Cluster,
    pub names: &'a Names,
}

impl<'a> ClusterPart<'a> {
    fn opener(&self) -> Opener {
        if self.has_key() { Opener::Cluster } else { Opener::Nobody }
    }

    fn has_key(&self) -> bool {
        !matches!(self.cluster.key(), Key::Text(KeyMode::None))
    }

    fn template(&self) -> Kustomization<'a> {
        let key = || Decryption::Secret(self.names.key_secret.to_owned());
        Kustomization {
            interval: self.section.interval.as_deref().unwrap_or(DEFAULT_INTERVAL),
            prune: true,
            health: Health::AllObjects,
            decryption: self.has_key().then(key).unwrap_or_default(),
            ..Kustomization::default()
        }
    }

    pub fn root_kustomization(&self) -> Node {
        Node::from(Kustomization {
            metadata: k8s::meta(self.names.root, NAMESPACE),
            source: flux::source("GitRepository", self.names.root),
            path: self.cluster.in_repository(&self.cluster.own_folder()),
            health: Health::Applied,
            ..self.template()
        })
    }

    /// Adds an object to the cluster's folder.
    pub fn add_object(&self, file_stem: &str, field: &str, object: Node, plan: &mut Plan) {
        plan.outputs.push(Output {
            id: format!("cluster/{}/{}", object["kind"].text(), object["metadata"]["name"].text()),
            path: format!("{}/{}", self.cluster.own_folder(), k8s::file_for(file_stem)),
            target: Some(Target::Cluster),
            field: field.to_owned(),
            body: Body::Object(object),
        });
    }

    /// Plans the whole part, and gives the Secrets that its sources need.
    pub fn add_to(&self, plan: &mut Plan) -> Vec<Secret> {
        let secrets = self.add_sources(plan);
        let members = self.members();
        let vertices: Vec<Vertex<'_>> = members.iter().map(Member::vertex).collect();
        graph::order(&vertices, "profile or Kustomization", &mut plan.findings);
        for member in members {
            self.add_member(member, plan);
        }
        if self.section.owner == FluxOwner::Cluster {
            self.add_own_flux(plan);
        }
        self.add_profile_files(plan);
        plan.synced_folders.push(SyncedFolder {
            path: self.cluster.own_folder(),
            opener: self.opener(),
            named_by: None,
        });
        secrets
    }

    fn add_sources(&self, plan: &mut Plan) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for (position, source) in self.section.sources.iter().enumerate() {
            let field = format!("flux.sources[{position}]");
            if *source.name == *FLEET || self.names.other_sources.contains(&&*source.name) {
                plan.error(
                    format!("{field}.name"),
                    "a built-in source has this name",
                    "choose another",
                );
            }
            let name = k8s::derived_name(format!("{FLEET}-{}", source.name));
            let repository = source.repository(&field, &mut plan.findings);
            let secret_name = k8s::derived_name(format!("{name}-auth"));
            let secret = repository.secret(&secret_name, NAMESPACE, &mut plan.findings);
            let auth = secret.as_ref().map(|secret| secret.name.as_str());
            let object = flux::git_repository(
                &name,
                &self.cluster.expand(&repository.url),
                repository.reference,
                auth,
            );
            self.add_object(&format!("{}-repo", source.name), &field, object, plan);
            secrets.extend(secret);
        }
        secrets
    }

    /// Each kind of profile waits for all of the kind before it, attached ones too.
    fn members(&self) -> Vec<Member<'a>> {
        let profiles = &self.section.profiles;
        let attached: [&[Profile]; 4] = [
            &profiles.infra_controllers,
            &profiles.infra_configs,
            &profiles.managed_resources,
            &profiles.apps,
        ];
        let mut members: Vec<Member<'a>> = Vec::new();
        let mut after: Vec<String> = Vec::new();
        for ((kind, folder), attached) in
            PROFILE_KINDS.iter().zip(&self.names.profile_folders).zip(attached)
        {
            let first = members.len();
            members.push(Member {
                name: (*kind).to_owned(),
                field: "flux".to_owned(),
                after: after.clone(),
                source: None,
                folder: folder.clone(),
                template: self.template(),
            });
            members.extend(attached.iter().enumerate().map(|(position, profile)| Member {
                name: format!("{kind}-{}", profile.name),
                field: format!("flux.profiles.{kind}[{position}]"),
                after: after.clone(),
                source: profile.source.as_deref(),
                folder: self.cluster.expand(&profile.path),
                template: Kustomization { deletes_objects: true, ..self.template() },
            }));
            after = members[first..].iter().map(|member| member.name.clone()).collect();
        }
        members.extend(self.section.kustomizations.iter().enumerate().map(|(position, entry)| {
            Member {
                name: entry.name.to_string(),
                field: format!("flux.kustomizations[{position}]"),
                after: entry.depends_on.iter().map(ToString::to_string).collect(),
                source: entry.source.as_deref(),
                folder: self.cluster.expand(&entry.path),
                template: Kustomization {
                    interval: entry.interval.as_deref().unwrap_or(self.template().interval),
                    prune: entry.prune,
                    force: entry.force,
                    deletes_objects: true,
                    target_namespace: entry.target_namespace.as_deref(),
                    health: if entry.wait { Health::AllObjects } else { Health::Applied },
                    ..self.template()
                },
            }
        }));
        members
    }

    fn object_name(&self, member: &str) -> String {
        k8s::derived_name(format!("{}{member}", self.names.kustomization_prefix))
    }

    fn add_member(&self, member: Member<'a>, plan: &mut Plan) {
        let (source, path) = match member.source.filter(|source| *source != FLEET) {
            Some(source) => (self.source_name(source, &member.field, plan), member.folder),
            None => {
                let path = self.cluster.in_repository(&member.folder);
                plan.synced_folders.push(SyncedFolder {
                    path: member.folder,
                    opener: self.opener(),
                    named_by: member.template.deletes_objects.then(|| member.field.clone()),
                });
                (self.names.fleet_source.to_owned(), path)
            }
        };
        let kustomization = Kustomization {
            metadata: k8s::meta(&self.object_name(&member.name), NAMESPACE),
            depends_on: member
                .after
                .iter()
                .map(|name| flux::named(&self.object_name(name)))
                .collect(),
            source: flux::source("GitRepository", &source),
            path,
            ..member.template
        };
        self.add_object(&member.name, &member.field, kustomization.into(), plan);
    }

    fn source_name(&self, source: &str, field: &str, plan: &mut Plan) -> String {
        if self.names.other_sources.contains(&source) {
            return source.to_owned();
        }
        let listed = || self.section.sources.iter().map(|known| &*known.name);
        if listed().all(|known| known != source) {
            let known = listed().chain([FLEET]).chain(self.names.other_sources.iter().copied());
            let cause = "`flux.sources` has no source of this name";
            plan.findings.push(Finding::error(
                format!("{field}.source"),
                cause,
                did_you_mean(source, known),
            ));
        }
        k8s::derived_name(format!("{FLEET}-{source}"))
    }

    fn add_own_flux(&self, plan: &mut Plan) {
        let metadata = k8s::meta("fleet-flux", NAMESPACE);
        let kustomization = Kustomization {
            metadata: metadata.clone(),
            prune: false,
            source: flux::source("OCIRepository", "fleet-flux"),
            decryption: Decryption::None,
            adjustments: install::adjustments(self.section, self.cluster),
            ..self.template()
        };
        for object in [install::artifact(self.section).repository(metadata), kustomization.into()] {
            self.add_object("flux", "flux.owner", object, plan);
        }
    }

    /// Git keeps no empty folder and Flux fails on a missing one, so each profile gets a marker.
    fn add_profile_files(&self, plan: &mut Plan) {
        for (kind, folder) in PROFILE_KINDS.iter().zip(&self.names.profile_folders) {
            let data = map! {"path" => flux::source_path(&self.cluster.in_repository(folder))};
            plan.outputs.push(Output {
                id: format!("profile/{kind}"),
                path: format!("{folder}/profile.yaml"),
                target: Some(Target::Cluster),
                field: "flux".to_owned(),
                body: Body::Object(k8s::config_map(
                    k8s::meta(&format!("{FLEET}-{kind}"), NAMESPACE),
                    data,
                )),
            });
        }
        if self.has_key() {
            plan.outputs.push(Output {
                id: "sops-config".to_owned(),
                path: self.cluster.sops_config_file(),
                target: None,
                field: KEY_FIELD.to_owned(),
                body: Body::SopsRules,
            });
        }
    }
}
