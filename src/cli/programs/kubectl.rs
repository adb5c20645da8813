//! kubectl.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::program::Program;
use crate::yaml::{self, Node};

/// Which API server to talk to.
#[derive(clap::Args)]
pub struct Server {
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
}

impl Server {
    pub(super) fn flags(&self, context_flag: &str) -> Vec<OsString> {
        let context = self.context.iter().flat_map(|name| [context_flag.into(), name.into()]);
        context
            .chain(self.kubeconfig.iter().flat_map(|file| ["--kubeconfig".into(), file.into()]))
            .collect()
    }
}

pub struct Kubectl(Program);

/// Enough of an object to ask for it.
pub fn stub(api_version: &str, kind: &str, namespace: &str, name: &str) -> Node {
    let metadata = Node::pairs(
        [("name", name), ("namespace", namespace)]
            .into_iter()
            .filter(|(_, value)| !value.is_empty()),
    );
    Node::pairs([("apiVersion", api_version.into()), ("kind", kind.into()), ("metadata", metadata)])
}

fn stream(objects: impl Iterator<Item = Node>) -> String {
    objects.map(|object| yaml::to_json(&object) + "\n").collect()
}

fn objects_in(printed: &str) -> Result<Vec<Node>> {
    match yaml::parse(printed).map_err(|error| anyhow!("cannot read kubectl's output: {error}"))? {
        Node::Null => Ok(Vec::new()),
        mut list if list["kind"].text() == "List" => {
            Ok(list.remove("items").map(Node::into_items).unwrap_or_default())
        }
        object => Ok(vec![object]),
    }
}

impl Kubectl {
    pub fn new(server: &Server) -> Result<Kubectl> {
        // From 1.27 it has kustomize 5, as Flux does.
        let program = Program::find("kubectl", &["version", "--client"], [1, 27])?;
        Ok(Kubectl(program.with_arguments(server.flags("--context"))))
    }

    fn with_stubs(&self, arguments: &[&str], objects: &[&Node]) -> Result<String> {
        let stubs = objects.iter().map(|object| {
            let metadata = &object["metadata"];
            stub(
                object["apiVersion"].text(),
                object["kind"].text(),
                metadata["namespace"].text(),
                metadata["name"].text(),
            )
        });
        match objects {
            [] => Ok(String::new()),
            _ => self.0.pipe(
                self.0.command(&[arguments, &["--ignore-not-found", "--filename=-"]].concat()),
                &stream(stubs),
            ),
        }
    }

    /// Those of `objects` that exist.
    pub fn get(&self, objects: &[&Node]) -> Result<Vec<Node>> {
        objects_in(&self.with_stubs(&["get", "--output=json"], objects)?)
    }

    pub fn delete(&self, objects: &[&Node]) -> Result<()> {
        self.with_stubs(&["delete"], objects).map(drop)
    }

    pub fn list(&self, arguments: &[&str]) -> Result<Vec<Node>> {
        objects_in(&self.0.run(&[&["get", "--output=json"], arguments].concat())?)
    }

    /// The name of each object, with the value of one label.
    pub fn labels(&self, arguments: &[&str], label: &str) -> Result<Vec<(String, String)>> {
        let columns = format!(
            "--output=custom-columns=NAME:.metadata.name,LABEL:.metadata.labels.{}",
            label.replace('.', "\\.")
        );
        let printed = self.0.run(&[&["get", "--no-headers", &columns], arguments].concat())?;
        let pairs = printed.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect())
    }

    /// It uses kubectl's own field manager, whose fields Flux takes over.
    pub fn apply(&self, objects: &[&Node]) -> Result<()> {
        let command =
            self.0.command(&["apply", "--server-side", "--force-conflicts", "--filename=-"]);
        match objects {
            [] => Ok(()),
            _ => self.0.pipe(command, &stream(objects.iter().copied().cloned())).map(drop),
        }
    }

    pub fn kustomize(&self, folder: &Path) -> Result<String> {
        let mut command = self.0.command(&["kustomize", "--load-restrictor=LoadRestrictionsNone"]);
        command.arg(folder);
        self.0.pipe(command, "")
    }
}
