//! A kubeconfig file with one cluster and one user.

use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Kubeconfig {
    #[serde(rename = "apiVersion")]
    api_version: &'static str,
    kind: &'static str,
    clusters: [NamedCluster; 1],
    users: [NamedUser; 1],
    contexts: [NamedContext; 1],
    current_context: String,
}

impl Kubeconfig {
    pub fn new(cluster: NamedCluster, user: NamedUser) -> Kubeconfig {
        let name = format!("{}@{}", user.name, cluster.name);
        let context = Context { cluster: cluster.name.clone(), user: user.name.clone() };
        Kubeconfig {
            api_version: "v1",
            kind: "Config",
            clusters: [cluster],
            users: [user],
            contexts: [NamedContext { name: name.clone(), context }],
            current_context: name,
        }
    }
}

#[derive(Serialize)]
pub struct NamedCluster {
    pub name: String,
    pub cluster: Cluster,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Cluster {
    pub server: String,
    pub certificate_authority_data: String,
}

#[derive(Serialize)]
pub struct NamedUser {
    pub name: String,
    pub user: User,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct User {
    pub client_certificate_data: String,
    pub client_key_data: String,
}

#[derive(Serialize)]
struct NamedContext {
    name: String,
    context: Context,
}

#[derive(Serialize)]
struct Context {
    cluster: String,
    user: String,
}
