//! A client of an API server, bound to one kubeconfig.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::discovery::{Discovery, Resource};
use super::http::{Http, Request};
use crate::support::command::Cmd;
use crate::support::files;
use crate::support::tools::tool;
use crate::support::yaml::{elements, text};

/// Flux refuses an object that lacks its namespace, where kubectl would pick `default`.
const ABSENT_NAMESPACE: &str = "namespace-not-specified";

const APPLY: &str = "Content-Type: application/apply-patch+yaml";

pub struct Client {
    pub url: String,
    pub http: Http,
    kubeconfig: NamedTempFile,
    cache: PathBuf,
}

impl Client {
    /// Rejects any kubeconfig whose server is not on this machine. Files go into `folder`.
    pub fn new(kubeconfig: &str, folder: &Path) -> Result<Self> {
        let mut config: Value = serde_yaml::from_str(kubeconfig).context("bad kubeconfig")?;
        let [cluster] = elements(&config["clusters"]) else {
            bail!("the kubeconfig must have one cluster");
        };
        let url = text(&cluster["cluster"]["server"]).to_owned();
        let port = url.strip_prefix("https://127.0.0.1:").map(str::parse::<u16>);
        ensure!(matches!(port, Some(Ok(_))), "the kubeconfig's server {url} is not on loopback");
        let http = Http::new(&cluster["cluster"], &config["users"][0]["user"], folder)?;
        let cluster_name = cluster["name"].clone();
        let current = config["current-context"].clone();
        let mut contexts = config["contexts"].as_array_mut().into_iter().flatten();
        let context = contexts
            .find(|context| context["name"] == current)
            .filter(|context| context["context"]["cluster"] == cluster_name)
            .context("the kubeconfig's current context does not lead to its cluster")?;
        context["context"]["namespace"] = ABSENT_NAMESPACE.into();

        let kubeconfig = NamedTempFile::new_in(folder)?;
        files::write(kubeconfig.path(), config.to_string());
        Ok(Self { url, http, kubeconfig, cache: folder.join("cache") })
    }

    /// It does not affect the programs of `connect`.
    pub fn impersonating(mut self, user: String) -> Self {
        self.http.add_header(&format!("Impersonate-User: {user}"));
        self
    }

    /// kubectl, or another program that takes its connection flags.
    pub fn connect(&self, program: &str) -> Cmd {
        tool(program)
            .arg("--kubeconfig")
            .arg(self.kubeconfig.path())
            .arg("--cache-dir")
            .arg(&self.cache)
    }

    pub fn command(&self) -> Cmd {
        self.connect("kubectl")
    }

    /// Applies server-side with strict validation, CRDs and Namespaces first.
    pub fn apply(&self, objects: &[Value], field_manager: &str) -> Result<()> {
        let (foundations, rest): (Vec<_>, Vec<_>) =
            objects.iter().cloned().partition(must_be_applied_first);
        let query = format!("?force=true&fieldValidation=Strict&fieldManager={field_manager}");
        self.apply_at(&query, &foundations)?;
        self.wait_until_served(&foundations)?;
        self.apply_at(&query, &rest)
    }

    pub fn apply_status(&self, objects: &[Value]) -> Result<()> {
        self.apply_at("/status?force=true&fieldManager=test", objects)
    }

    /// `suffix` follows each object's path.
    fn apply_at(&self, suffix: &str, objects: &[Value]) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let discovery = Discovery::read(&self.http)?;
        let mut requests = Vec::new();
        for object in objects {
            let path = path_of(discovery.of(object)?, object);
            requests.push(Request::patch(path + suffix, APPLY, object));
        }
        for (object, response) in objects.iter().zip(self.http.send(&requests)?) {
            let name = text(&object["metadata"]["name"]);
            response
                .object()
                .map_err(|error| anyhow!("{} {name}: {error}", text(&object["kind"])))?;
        }
        Ok(())
    }

    /// The live state of those objects that exist.
    pub fn get(&self, objects: &[Value]) -> Result<Vec<Value>> {
        self.send_for_each("GET", objects)
    }

    pub fn delete(&self, objects: &[Value]) -> Result<()> {
        self.send_for_each("DELETE", objects).map(drop)
    }

    fn send_for_each(&self, method: &'static str, objects: &[Value]) -> Result<Vec<Value>> {
        if objects.is_empty() {
            return Ok(Vec::new());
        }
        let discovery = Discovery::read(&self.http)?;
        let mut requests = Vec::new();
        for object in objects {
            // An object cannot exist without its CRD.
            if let Ok(resource) = discovery.of(object) {
                requests.push(Request::new(method, path_of(resource, object)));
            }
        }
        self.http
            .send(&requests)?
            .into_iter()
            .filter_map(|response| response.found().transpose())
            .collect()
    }

    pub fn find(&self, resource: &str, namespace: &str, name: &str) -> Result<Option<Value>> {
        let discovery = Discovery::read(&self.http)?;
        let resource = discovery.named(resource).context("the server has no such resource")?;
        ensure!(
            resource.is_namespaced != namespace.is_empty(),
            "the namespace does not fit the kind"
        );
        let request = Request::new("GET", format!("{}/{name}", resource.path(namespace)));
        self.http.send(&[request])?.remove(0).found()
    }

    /// Every object of these comma-separated resources; none if the server lacks one of them.
    pub fn list(&self, resources: &str) -> Result<Vec<Value>> {
        let discovery = Discovery::read(&self.http)?;
        let resources: Option<Vec<&Resource>> =
            resources.split(',').map(|name| discovery.named(name)).collect();
        let resources = resources.unwrap_or_default();
        let requests: Vec<_> =
            resources.iter().map(|each| Request::new("GET", each.path(""))).collect();
        let mut objects = Vec::new();
        for (resource, response) in resources.iter().zip(self.http.send(&requests)?) {
            for mut object in elements(&response.object()?["items"]).to_vec() {
                // The items of a built-in kind do not repeat it.
                object["apiVersion"] = resource.api_version.as_str().into();
                object["kind"] = resource.kind.as_str().into();
                objects.push(object);
            }
        }
        Ok(objects)
    }

    fn wait_until_served(&self, objects: &[Value]) -> Result<()> {
        let mut awaited: Vec<_> = objects
            .iter()
            .filter(|object| object["kind"] == "CustomResourceDefinition")
            .map(|crd| text(&crd["metadata"]["name"]))
            .collect();
        for _ in 0..400 {
            if awaited.is_empty() {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(50));
            let discovery = Discovery::read(&self.http)?;
            awaited.retain(|name| discovery.named(name).is_none());
        }
        bail!("the server does not serve {awaited:?}")
    }
}

/// Whether other objects may need this one before they can be applied.
pub fn must_be_applied_first(object: &Value) -> bool {
    matches!(text(&object["kind"]), "CustomResourceDefinition" | "Namespace")
}

fn path_of(resource: &Resource, object: &Value) -> String {
    let namespace = object["metadata"]["namespace"].as_str().filter(|name| !name.is_empty());
    format!(
        "{}/{}",
        resource.path(namespace.unwrap_or(ABSENT_NAMESPACE)),
        text(&object["metadata"]["name"])
    )
}
