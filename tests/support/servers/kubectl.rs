//! kubectl, bound to one kubeconfig.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::command::Cmd;
use crate::support::files;
use crate::support::tools::tool;
use crate::support::yaml::{elements, text};

/// Flux refuses an object that lacks its namespace, where kubectl would pick `default`.
const ABSENT_NAMESPACE: &str = "namespace-not-specified";

pub struct Kubectl {
    pub url: String,
    kubeconfig: NamedTempFile,
    cache: PathBuf,
    impersonated_user: Option<String>,
}

impl Kubectl {
    /// Rejects any kubeconfig whose server is not on this machine. Files go into `folder`.
    pub fn new(kubeconfig: &str, folder: &Path) -> Result<Self> {
        let mut config: Value = serde_yaml::from_str(kubeconfig).context("bad kubeconfig")?;
        let [cluster] = elements(&config["clusters"]) else {
            bail!("the kubeconfig must have one cluster");
        };
        let url = text(&cluster["cluster"]["server"]).to_owned();
        let port = url.strip_prefix("https://127.0.0.1:").map(str::parse::<u16>);
        ensure!(matches!(port, Some(Ok(_))), "the kubeconfig's server {url} is not on loopback");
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
        Ok(Self { url, kubeconfig, cache: folder.join("cache"), impersonated_user: None })
    }

    pub fn impersonating(self, user: String) -> Self {
        Self { impersonated_user: Some(user), ..self }
    }

    /// kubectl, or another program that takes its connection flags.
    pub fn connect(&self, program: &str) -> Cmd {
        tool(program)
            .arg("--kubeconfig")
            .arg(self.kubeconfig.path())
            .arg("--cache-dir")
            .arg(&self.cache)
            .args(self.impersonated_user.iter().map(|user| format!("--as={user}")))
    }

    pub fn command(&self) -> Cmd {
        self.connect("kubectl")
    }

    /// Applies server-side with strict validation, CRDs and Namespaces first.
    pub fn apply(&self, objects: &[Value], field_manager: &str) -> Result<()> {
        let (foundations, rest): (Vec<_>, Vec<_>) =
            objects.iter().cloned().partition(must_be_applied_first);
        let manager = format!("--field-manager={field_manager}");
        let apply = ["apply", "--server-side", "--force-conflicts", "--validate=strict", &manager];
        self.run_on(&apply, &foundations)?;
        self.wait_until_served(&foundations)?;
        self.run_on(&apply, &rest).map(drop)
    }

    /// The live state of those objects that exist.
    pub fn get(&self, objects: &[Value]) -> Result<Vec<Value>> {
        match self.run_on(&["get", "--ignore-not-found", "--output=json"], objects) {
            Ok(printed) => parse_objects(&printed),
            // An object cannot exist without its CRD, but the others may.
            Err(error) if error.to_string().contains("no matches for kind") => match objects {
                [_] => Ok(Vec::new()),
                _ => Ok(objects
                    .chunks(1)
                    .map(|one| self.get(one))
                    .collect::<Result<Vec<_>>>()?
                    .concat()),
            },
            Err(error) => Err(error),
        }
    }

    /// Every object of these comma-separated resources; none if the server lacks one of them.
    pub fn list(&self, resources: &str) -> Result<Vec<Value>> {
        let list = self.command().args(["get", resources, "--all-namespaces", "--output=json"]);
        match list.try_stdout() {
            Err(error) if error.to_string().contains("doesn't have a resource type") => {
                Ok(Vec::new())
            }
            printed => parse_objects(&printed?),
        }
    }

    pub fn delete(&self, objects: &[Value]) -> Result<()> {
        self.run_on(&["delete", "--ignore-not-found", "--wait=false"], objects).map(drop)
    }

    fn run_on(&self, args: &[&str], objects: &[Value]) -> Result<String> {
        if objects.is_empty() {
            return Ok(String::new());
        }
        // Not a List, which kubectl would validate itself, slowly, instead of asking the server.
        let stream: String = objects.iter().map(|object| format!("{object}\n")).collect();
        self.command().args(args).arg("--filename=-").stdin(stream).try_stdout()
    }

    /// Asking for the resources also renews kubectl's cache of them.
    fn wait_until_served(&self, objects: &[Value]) -> Result<()> {
        let mut awaited: Vec<_> = objects
            .iter()
            .filter(|object| object["kind"] == "CustomResourceDefinition")
            .map(|crd| text(&crd["metadata"]["name"]))
            .collect();
        for _ in 0..200 {
            if awaited.is_empty() {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(100));
            let served = self.command().args(["api-resources", "--output=name"]).run().stdout;
            awaited.retain(|name| !served.lines().any(|line| line == *name));
        }
        bail!("the server does not serve {awaited:?}")
    }
}

/// Whether other objects may need this one before they can be applied.
pub fn must_be_applied_first(object: &Value) -> bool {
    matches!(text(&object["kind"]), "CustomResourceDefinition" | "Namespace")
}

fn parse_objects(printed: &str) -> Result<Vec<Value>> {
    if printed.is_empty() {
        return Ok(Vec::new());
    }
    let parsed: Value = serde_json::from_str(printed)?;
    Ok(if parsed["kind"] == "List" { elements(&parsed["items"]).to_vec() } else { vec![parsed] })
}
