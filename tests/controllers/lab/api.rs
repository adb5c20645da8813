//! A client for the loops that poll an API server. It runs curl, as kubectl is slow to start.

use serde_json::Value;

use crate::support::command::Cmd;
use crate::support::repo::Repo;
use crate::support::servers::ApiServer;
use crate::support::tools::tool;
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
    url: String,
    credentials: Repo,
}

impl Api {
    pub fn of(server: &ApiServer) -> Self {
        let client = server.ca.issue_client("lab", &["system:masters"]);
        let credentials = Repo::empty();
        credentials
            .write("ca", &server.ca.cert)
            .write("cert", client.cert)
            .write("key", client.key);
        Self { name: server.name, url: server.url.clone(), credentials }
    }

    /// The objects of all namespaces; none if the server lacks their CRD.
    pub fn list(&self, resource: &Resource) -> Vec<Value> {
        match self.request(self.curl(&format!("{}/{}", resource.group_path, resource.plural))) {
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
        let args = ["--request", "PATCH", "--header", header, "--data", &patch.to_string()];
        self.request(self.curl(path).args(args));
    }

    fn curl(&self, path: &str) -> Cmd {
        tool("curl")
            .cwd(self.credentials.root())
            .args(["--cacert", "ca", "--cert", "./cert", "--key", "key", "--noproxy", "*"])
            .args(["--silent", "--show-error", "--retry", "5", "--write-out", "\n%{http_code}"])
            .arg(format!("{}/{path}?pretty=false", self.url))
    }

    /// `None` stands for "not found".
    fn request(&self, curl: Cmd) -> Option<Value> {
        let printed = curl.succeeds().stdout;
        let (bodies, code) = printed.rsplit_once('\n').unwrap();
        // After a retry, the answers to the earlier tries come first.
        let body = bodies.lines().next_back().unwrap_or_default();
        match code {
            "200" => Some(serde_json::from_str(body).unwrap()),
            "404" => None,
            _ => panic!("the {} answered {code}: {body}", self.name),
        }
    }
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn path_of(resource: &Resource, object: &Value) -> String {
    let namespace = text(&object["metadata"]["namespace"]);
    format!("{}/namespaces/{namespace}/{}/{}", resource.group_path, resource.plural, name(object))
}
