//! Kubeconfig Secrets for the hub, built from a CA and a client certificate.

mod config;
mod file;
mod kamaji;
mod pki;
mod style;
#[cfg(test)]
mod tests;

use self::config::{KubeconfigEntry, KubeconfigStyle};
use self::file::Endpoint;
use self::style::Style;
use super::section::{Context, Section};
use crate::api::flux::{KubeConfigReference, WATCH};
use crate::api::meta::{ObjectMeta, OwnerReference};
use crate::config::checked::text_of;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::plan::{
    Capability, Cluster, Contribution, Input, Origin, Payload, Recipe, Secret, Step, Target,
};
use crate::yaml::Node;

const NAME: &str = "kubeconfigs";

pub type Kubeconfigs = Vec<KubeconfigEntry>;

impl Section for Kubeconfigs {
    fn plan(&self, Context { config, cluster, package, .. }: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(cluster);
        let mut secrets = Vec::new();
        let mut provides = Vec::new();
        for (field, entry) in FieldPath::from(NAME).entries(self) {
            let style = Style::new(entry.style, &cluster.name);
            let mut metadata = metadata(entry, &style, &field, cluster, &mut contribution);
            let key = entry.key.as_deref().unwrap_or(style.key);
            contribution.diagnostics.extend(kamaji::check(&metadata, &field, cluster, package));
            if let KubeConfigReference::Secret { secret_ref } = &cluster.hub.kubeconfig
                && (&secret_ref.name, &cluster.hub.namespace)
                    == (&metadata.name, &metadata.namespace)
            {
                provides.push(Capability::Kubeconfig);
                metadata = metadata.labelled(WATCH);
                if secret_ref.key != key {
                    let cause = "this is the cluster's own kubeconfig Secret, but its steps read another key";
                    contribution.error(
                        field.key("key"),
                        cause,
                        "make it the same as `cluster.kubeconfigSecret.key`",
                    );
                }
            }
            if let Some(server) = contribution.accept(server(entry, config.discovered_port, &field))
            {
                let origin = Origin::Build(recipe(entry, &style, key, server, &field));
                secrets.push(Secret::new(metadata, origin, field).with_type(style.secret_type));
            }
        }
        contribution.add(Step {
            target: Target::Hub,
            provides,
            // It does not wait for the cluster, which may need these Secrets to come up.
            requires: Vec::new(),
            force: true,
            ..Step::new(NAME, NAME, &[], Payload::secrets(secrets))
        });
        contribution
    }

    fn expand_shorthand(tree: &mut Node) {
        if tree.is_null() {
            *tree = Node::List(Vec::new());
        }
    }
}

fn metadata(
    entry: &KubeconfigEntry,
    style: &Style,
    field: &FieldPath,
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> ObjectMeta {
    let name = entry.name.as_deref().unwrap_or(&style.name);
    ObjectMeta {
        labels: style
            .labels
            .iter()
            .map(|(key, value)| ((*key).to_owned(), value.clone()))
            .collect(),
        owner_references: Vec::from_iter(owner(entry, style, field, &cluster.name, contribution)),
        ..ObjectMeta::new(name, entry.namespace.as_deref().unwrap_or(&cluster.hub.namespace))
    }
}

fn recipe(
    entry: &KubeconfigEntry,
    style: &Style,
    key: &str,
    server: String,
    field: &FieldPath,
) -> Recipe {
    let endpoint = Endpoint {
        server,
        cluster: entry.cluster_name.as_deref().unwrap_or(&style.cluster_name).to_owned(),
        user: entry.user.as_deref().unwrap_or(&style.user).to_owned(),
    };
    let ca_field = field.key("caSecret");
    let cert_field = field.key("certSecret");
    let inputs = vec![
        Input {
            secret: entry.ca_secret.as_deref().unwrap_or(&style.ca_secret).to_owned(),
            field: ca_field.clone(),
            values: vec![vec!["ca.crt".into(), "tls.crt".into()]],
        },
        Input {
            secret: entry.cert_secret.as_deref().unwrap_or(&style.cert_secret).to_owned(),
            field: cert_field.clone(),
            values: vec![vec!["tls.crt".into()], vec!["tls.key".into()]],
        },
    ];
    let Endpoint { server, cluster, user } = &endpoint;
    let checksum = match style.checksum_annotation {
        Some(annotation) => format!("Some(\"{annotation}\")"),
        None => "None".to_owned(),
    };
    Recipe {
        // A digest of this text is stored, so changing its form would rebuild every kubeconfig.
        settings: format!("{key}\n{server}\n{cluster}\n{user}\n{checksum}"),
        keys: vec![key.to_owned()],
        inputs,
        is_guessable: false,
        derived_annotation: style.checksum_annotation,
        build: Box::new(move |values| file::build(&endpoint, values, &ca_field, &cert_field)),
    }
}

fn server(
    entry: &KubeconfigEntry,
    discovered_port: Option<u32>,
    field: &FieldPath,
) -> Result<String, Diagnostic> {
    match (&entry.server, entry.port) {
        (None, port) if entry.style == KubeconfigStyle::Konnectivity => Ok(format!(
            "https://localhost:{}",
            port.map(|port| port.0).or(discovered_port).unwrap_or(6443)
        )),
        (Some(server), None) => Ok(server.to_string()),
        (_, Some(_)) => {
            let cause = "only `style: konnectivity` without `server` has a port";
            Err(Diagnostic::new(Code::INVALID_FIELD, cause, "write the port in `server`")
                .at(field.key("port")))
        }
        (None, None) => {
            let error = Diagnostic::new(
                Code::INVALID_FIELD,
                "a value is required",
                "write it like `https://host:6443`",
            );
            Err(error.at(field.key("server")))
        }
    }
}

/// The API server refuses an owner reference without a uid, and a wrong uid gets the Secret deleted.
fn owner(
    entry: &KubeconfigEntry,
    style: &Style,
    field: &FieldPath,
    cluster: &str,
    contribution: &mut Contribution,
) -> Option<OwnerReference> {
    let owner = entry.owner_ref.as_ref()?;
    let uid = text_of(&owner.uid)?;
    let (usual_version, usual_kind) = style.owner.unzip();
    let api_version = owner.api_version.as_deref().or(usual_version);
    let Some((api_version, kind)) = api_version.zip(owner.kind.as_deref().or(usual_kind)) else {
        contribution.error(
            field.key("ownerRef"),
            "this style has no default owner",
            "give `apiVersion` and `kind`",
        );
        return None;
    };
    Some(OwnerReference {
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        name: owner.name.as_deref().unwrap_or(cluster).to_owned(),
        uid,
        controller: true,
        block_owner_deletion: true,
    })
}
