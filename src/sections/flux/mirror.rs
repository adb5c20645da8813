//! An artifact with the manifests of Flux or of its operator, and the Secrets that pulling it takes.

use std::sync::Arc;

use super::config::ArtifactLocation;
use super::version;
use crate::api::source::Access;
use crate::config::types::{SecretSource, SourceFields};
use crate::diagnostic::FieldPath;
use crate::layout::ItemId;
use crate::plan::{Artifact, Content, Contribution, Destination, Origin, PendingItem, Secret};
use crate::sections::repository::Repository;
use crate::sections::section::Context;

pub struct Mirror<'a> {
    repository: Repository<'a>,
    version: &'a str,
    folder: &'static str,
    context: Context<'a>,
}

impl<'a> Mirror<'a> {
    pub fn new(
        location: &'a ArtifactLocation,
        version: &'a str,
        folder: &'static str,
        field: FieldPath,
        context: Context<'a>,
        contribution: &mut Contribution,
    ) -> Self {
        let (url, fields) = match location {
            ArtifactLocation::Text(url) => (url, SourceFields::default()),
            ArtifactLocation::Map(mirror) => {
                let auth = mirror.auth.as_ref();
                let provider = mirror.provider.as_ref();
                let verify = mirror.verify.as_ref();
                let ca_bundle = mirror.ca_bundle.as_ref();
                (
                    &mirror.url,
                    SourceFields { auth, provider, verify, ca_bundle, ..SourceFields::default() },
                )
            }
        };
        Mirror {
            repository: Repository::new(url, fields, &field, context, contribution),
            version,
            folder,
            context,
        }
    }

    /// A hub Secret that is named, and not renamed or decoded.
    fn hub_secret(&self) -> Option<&'a str> {
        match self.repository.fields.auth? {
            SecretSource {
                copy: Some(name),
                seal: None,
                keys: None,
                encoding: None,
                env: None,
                existing: None,
                values: None,
            } => Some(name),
            _ => None,
        }
    }

    fn artifact(&self, access: Access) -> Artifact {
        let url = self.repository.url.to_owned();
        let reference = version::reference(self.version);
        Artifact { url, reference, folder: self.folder, access }
    }

    /// For the hub's source that is named after `step`. Its Secrets join the hub part.
    pub fn on_hub(&self, step: &str, contribution: &mut Contribution) -> Artifact {
        let cluster = self.context.cluster;
        let repository = &self.repository;
        let layout = &cluster.layout;
        let namespace = &cluster.hub.namespace;
        let name = cluster.layout.step_kustomization(step);
        let mut connection = match self.hub_secret() {
            Some(_) => repository.connection_without_login(&name, namespace, layout, contribution),
            None => repository.connection(&name, namespace, layout, contribution),
        };
        if let Some(secret) = self.hub_secret() {
            connection.access.secret_ref = Some(secret.into());
            contribution.pull_secrets.push(secret.to_owned());
        }
        for secret in connection.secrets {
            if matches!(secret.origin, Origin::Env(_) | Origin::Existing) {
                if layout.delivery.has_hub {
                    contribution.error(
                        &secret.field,
                        "the hub pulls this artifact, and so needs the Secret itself",
                        "use `copy` or `seal`",
                    );
                }
                continue;
            }
            if secret.copied_from().is_some() {
                let cause =
                    "the hub reads this pull secret itself, so it cannot be renamed or decoded";
                contribution.error(&secret.field, cause, "keep only `copy: NAME`");
                continue;
            }
            contribution.items.push(PendingItem {
                id: ItemId::hub(
                    "Secret",
                    secret.metadata.name.trim_start_matches(&format!("{}-", cluster.name)),
                ),
                path: if secret.is_sealed() {
                    layout.hub_secret_file(&secret.metadata.name)
                } else {
                    layout.hub_file()
                },
                destination: Destination::HubPart,
                field: secret.field.clone(),
                content: if secret.is_sealed() {
                    Content::Secret(Arc::new(secret))
                } else {
                    Content::object(secret.with_public_values())
                },
            });
        }
        self.artifact(connection.access)
    }

    /// For the cluster's own source `name`, with the Secrets to deliver.
    pub fn on_cluster(
        &self,
        name: &str,
        contribution: &mut Contribution,
    ) -> (Artifact, Vec<Secret>) {
        if self.hub_secret().is_some() {
            let cause = "with `flux.owner: cluster` the cluster needs this pull secret too, and the hub cannot copy its key `.dockerconfigjson`";
            contribution.error(
                self.repository.field.key("auth"),
                cause,
                "use `seal`, or leave Flux to the hub",
            );
        }
        let layout = &self.context.cluster.layout;
        let connection =
            self.repository.connection(name, layout.flux_namespace(), layout, contribution);
        (self.artifact(connection.access), connection.secrets)
    }
}
