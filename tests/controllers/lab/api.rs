//! A client for the loops that poll an API server. It knows their few resources by heart.

use serde_json::Value;

use crate::support::servers::ApiServer;
use crate::support::servers::client::Client;
use crate::support::servers::http::Request;
use crate::support::yaml::{elements, text};

pub struct Resource {
    group_path: &'static str,
    plural: &'static str,
}

pub const CLAIMS: Resource = Resource { group_path: "api/v1", plural: "persistentvolumeclaims" };
pub const DEPLOYMENTS: Resource = Resource { group_path: "apis/apps/v1", plural: "deployments" };
pub const GIT_REPOSITORIES: Resource =
    Resource { group_path: "apis/source.toolkit.fluxcd.io/v1", plural: "gitrepositories" };
pub const HELM_RELEASES: Resource =
    Resource { group_path: "apis/helm.toolkit.fluxcd.io/v2", plural: "helmreleases" };
pub const KUSTOMIZATIONS: Resource =
    Resource { group_path: "apis/kustomize.toolkit.fluxcd.io/v1", plural: "kustomizations" };

pub struct Api {
    pub name: &'static str,
    client: Client,
}

impl Api {
    pub fn of(server: &ApiServer) -> Self {
        Self { name: server.name, client: server.client(&server.kubeconfig).unwrap() }
    }

    /// The objects of all namespaces; none if the server lacks their CRD.
    pub fn list(&self, resource: &Resource) -> Vec<Value> {
        match self
            .request(Request::new("GET", format!("{}/{}", resource.group_path, resource.plural)))
        {
            Some(list) => elements(&list["items"]).to_vec(),
            None => Vec::new(),
        }
    }

    /// Sends a merge patch. The object may have been deleted since it was listed.
    pub fn patch(&self, resource: &Resource, object: &Value, patch: Value) {
        self.patch_path(&path_of(resource, object), patch);
    }

    pub fn patch_status(&self, resource: &Resource, object: &Value, status: Value) {
        let path = format!("{}/status", path_of(resource, object));
        self.patch_path(&path, Value::from_iter([("status", status)]));
    }

    fn patch_path(&self, path: &str, patch: Value) {
        let header = "Content-Type: application/merge-patch+json";
        self.request(Request::patch(path.to_owned(), header, &patch));
    }

    /// `None` stands for "not found".
    fn request(&self, request: Request) -> Option<Value> {
        self.client.http.send(&[request]).unwrap().remove(0).found().unwrap()
    }
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn path_of(resource: &Resource, object: &Value) -> String {
    let namespace = text(&object["metadata"]["namespace"]);
    format!("{}/namespaces/{namespace}/{}/{}", resource.group_path, resource.plural, name(object))
}
