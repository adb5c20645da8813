//! Kubeconfig Secrets for the hub, built from a CA and a client certificate.

mod file;
mod pki;

use self::file::Endpoint;
use crate::config::types::{KubeconfigEntry, KubeconfigStyle};
use crate::config::{Cluster, Kubeconfig};
use crate::model::{Content, Input, Manifest, Origin, Plan, Recipe, Secret, Step, Target};
use crate::yaml::{Node, map};

const STEP: &str = "kubeconfigs";

/// What a project calls things. `{cluster}` stands for the cluster's name.
struct Style {
    name: &'static str,
    key: &'static str,
    user: &'static str,
    cluster_name: &'static str,
    cert_secret: &'static str,
    secret_type: Option<&'static str>,
    labels: &'static [(&'static str, &'static str)],
    checksum_annotation: Option<&'static str>,
    /// The API version and kind of the usual owner.
    owner: Option<(&'static str, &'static str)>,
}

const PLAIN: Style = Style {
    name: "{cluster}-kubeconfig",
    key: "value",
    user: "{cluster}-admin",
    cluster_name: "{cluster}",
    cert_secret: "{cluster}-client-certificate",
    secret_type: None,
    labels: &[],
    checksum_annotation: None,
    owner: None,
};

const CAPI: Style = Style {
    secret_type: Some("cluster.x-k8s.io/secret"),
    labels: &[("cluster.x-k8s.io/cluster-name", "{cluster}")],
    owner: Some(("cluster.x-k8s.io/v1beta1", "Cluster")),
    ..PLAIN
};

const KONNECTIVITY: Style = Style {
    name: "{cluster}-konnectivity-kubeconfig",
    key: "konnectivity-server.conf",
    user: "system:konnectivity-server",
    cluster_name: "kubernetes",
    cert_secret: "{cluster}-konnectivity-certificate",
    secret_type: None,
    labels: &[
        ("kamaji.clastix.io/project", "kamaji"),
        ("kamaji.clastix.io/name", "{cluster}"),
        ("kamaji.clastix.io/component", "konnectivity-kubeconfig"),
        ("kamaji.clastix.io/certificate_lifecycle_controller", "kubeconfig"),
    ],
    checksum_annotation: Some("kamaji.clastix.io/checksum"),
    owner: Some(("kamaji.clastix.io/v1alpha1", "TenantControlPlane")),
};

pub fn plan(entries: &[KubeconfigEntry], cluster: &Cluster, plan: &mut Plan) {
    let mut manifests = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        manifests.push(Manifest::from(secret(
            entry,
            &format!("kubeconfigs[{position}]"),
            cluster,
            plan,
        )));
    }
    // It does not wait for the cluster, which may need these Secrets to come up.
    plan.add(Step {
        target: Target::Hub,
        needs_cluster: false,
        force: true,
        ..Step::new(STEP, STEP, &[], Content::Manifests(manifests))
    });
}

fn secret(entry: &KubeconfigEntry, field: &str, cluster: &Cluster, plan: &mut Plan) -> Secret {
    let style = match entry.style {
        KubeconfigStyle::Plain => &PLAIN,
        KubeconfigStyle::Capi => &CAPI,
        KubeconfigStyle::Konnectivity => &KONNECTIVITY,
    };
    let or = |given: Option<&str>, default: &str| cluster.expand(given.unwrap_or(default));
    let (name, key) = (or(entry.name.as_deref(), style.name), or(entry.key.as_deref(), style.key));
    let namespace = or(entry.namespace.as_deref(), &cluster.namespace);
    if let Kubeconfig::Secret { name: own_name, key: own_key } = &cluster.kubeconfig
        && (own_name, &cluster.namespace) == (&name, &namespace)
    {
        plan.kubeconfig_step = Some(STEP.to_owned());
        if *own_key != key {
            let cause = "this is the cluster's own kubeconfig Secret, whose steps read another key";
            plan.error(
                format!("{field}.key"),
                cause,
                "make it the same as `cluster.kubeconfigSecret.key`",
            );
        }
    }
    let endpoint = Endpoint {
        server: server(entry, field, cluster, plan),
        cluster: or(entry.cluster_name.as_deref(), style.cluster_name),
        user: or(entry.user.as_deref(), style.user),
    };
    let (ca_field, cert_field) = (format!("{field}.caSecret"), format!("{field}.certSecret"));
    let inputs = vec![
        Input {
            secret: or(entry.ca_secret.as_deref(), "{cluster}-ca"),
            field: ca_field.clone(),
            values: &[&["ca.crt", "tls.crt"]],
        },
        Input {
            secret: or(entry.cert_secret.as_deref(), style.cert_secret),
            field: cert_field.clone(),
            values: &[&["tls.crt"], &["tls.key"]],
        },
    ];
    let recipe = Recipe {
        settings: format!(
            "{key}\n{}\n{}\n{}\n{:?}",
            endpoint.server, endpoint.cluster, endpoint.user, style.checksum_annotation
        ),
        key,
        inputs,
        derived_annotation: style.checksum_annotation,
        build: Box::new(move |values| file::build(&endpoint, values, &ca_field, &cert_field)),
    };
    let labels = Node::pairs(style.labels.iter().map(|(key, value)| (key, cluster.expand(value))));
    Secret {
        kind: style.secret_type.map(str::to_owned),
        metadata: map! {"labels" => labels, "ownerReferences" => Node::list(owner(entry, style, field, cluster, plan))},
        ..Secret::new(&name, &namespace, Origin::Build(recipe), field)
    }
}

fn server(entry: &KubeconfigEntry, field: &str, cluster: &Cluster, plan: &mut Plan) -> String {
    let is_local = entry.server.is_none() && entry.style == KubeconfigStyle::Konnectivity;
    match entry.port {
        Some(_) if !is_local => {
            let cause = "only `style: konnectivity` without `server` takes a port";
            plan.error(format!("{field}.port"), cause, "write the port in `server`");
        }
        Some(0 | 65_536..) => {
            plan.error(format!("{field}.port"), "this is no port", "use a number from 1 to 65535")
        }
        _ => {}
    }
    match &entry.server {
        Some(server) => cluster.expand(server),
        None if is_local => format!("https://localhost:{}", entry.port.unwrap_or(6443)),
        None => {
            plan.error(
                format!("{field}.server"),
                "this is required, but missing or empty",
                "write it like `https://host:6443`",
            );
            String::new()
        }
    }
}

/// The API server refuses an owner reference without a uid, and a wrong one gets the Secret deleted.
fn owner(
    entry: &KubeconfigEntry,
    style: &Style,
    field: &str,
    cluster: &Cluster,
    plan: &mut Plan,
) -> Option<Node> {
    let owner = entry.owner_ref.as_ref()?;
    let uid = owner.uid.as_ref()?;
    let api_version =
        owner.api_version.as_deref().or(style.owner.map(|(api_version, _)| api_version));
    let kind = owner.kind.as_deref().or(style.owner.map(|(_, kind)| kind));
    if api_version.is_none() || kind.is_none() {
        plan.error(
            format!("{field}.ownerRef"),
            "this style has no usual owner",
            "give `apiVersion` and `kind`",
        );
    }
    Some(map! {
        "apiVersion" => api_version,
        "kind" => kind,
        "name" => owner.name.as_deref().unwrap_or(&cluster.name),
        "uid" => uid,
        "controller" => true,
        "blockOwnerDeletion" => true,
    })
}
