//! kubectl.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::program::{Program, Prompt};
use crate::api::meta::stub;
use crate::krm::ObjectExt;
use crate::yaml::{self, Node};

/// Which API server to talk to.
#[derive(Clone)]
pub struct Server {
    pub context: Option<String>,
    pub kubeconfig: Option<PathBuf>,
}

impl Server {
    /// Another context of the same kubeconfig.
    pub fn with_context(&self, context: &str) -> Server {
        Server { context: Some(context.to_owned()), ..self.clone() }
    }

    pub(super) fn flags(&self, context_flag: &str) -> Vec<OsString> {
        // helm runs in another folder.
        let kubeconfig =
            self.kubeconfig.as_ref().map(|file| std::path::absolute(file).unwrap_or(file.clone()));
        let context = self.context.iter().flat_map(|name| [context_flag.into(), name.into()]);
        context
            .chain(kubeconfig.into_iter().flat_map(|file| ["--kubeconfig".into(), file.into()]))
            .collect()
    }
}

pub struct Kubectl {
    program: Program,
    server: Server,
}

fn stream(objects: impl Iterator<Item = Node>) -> String {
    objects.map(|object| yaml::to_json(&object) + "\n").collect()
}

fn parse(printed: &str) -> Result<Node> {
    yaml::parse(printed).map_err(|error| anyhow!("cannot read kubectl's output: {error}"))
}

fn objects_in(printed: &str) -> Result<Vec<Node>> {
    match parse(printed)? {
        Node::Null => Ok(Vec::new()),
        mut list if list.kind() == "List" => {
            Ok(list.remove("items").map(Node::into_items).unwrap_or_default())
        }
        object => Ok(vec![object]),
    }
}

impl Kubectl {
    pub fn new(server: &Server) -> Result<Kubectl> {
        let program = Program::find("kubectl", &["version", "--client"], [1, 27])?;
        let program = program.with_arguments(server.flags("--context"));
        Ok(Kubectl { program, server: server.clone() })
    }

    /// The same program, for another server.
    pub fn for_server(&self, server: Server) -> Kubectl {
        Kubectl { program: self.program.clone().with_arguments(server.flags("--context")), server }
    }

    /// The first call to a server, in which the kubeconfig's login plugin can talk to the user.
    pub fn log_in(&self, show: Prompt) -> Result<()> {
        self.program.attend(self.program.command(&["get", "--raw", "/version"]), show)
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    fn with_stubs(&self, arguments: &[&str], objects: &[&Node]) -> Result<String> {
        let stubs = objects.iter().map(|object| {
            let metadata = &object["metadata"];
            stub(
                object.api_version(),
                object.kind(),
                metadata["namespace"].text(),
                metadata["name"].text(),
            )
        });
        match objects {
            [] => Ok(String::new()),
            _ => self.program.pipe(
                self.program
                    .command(&[arguments, &["--ignore-not-found", "--filename=-"]].concat()),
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

    pub fn annotate(&self, objects: &[&Node], key: &str, value: &str) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let command = self.program.command(&[
            "annotate",
            "--overwrite",
            "--filename=-",
            &format!("{key}={value}"),
        ]);
        self.program.pipe(command, &stream(objects.iter().copied().cloned())).map(drop)
    }

    pub fn list(&self, arguments: &[&str]) -> Result<Vec<Node>> {
        objects_in(&self.program.run(&[&["get", "--output=json"], arguments].concat())?)
    }

    /// The objects of a custom kind in all namespaces. There are none if its CRD is missing.
    pub fn list_custom(&self, crd: &str) -> Result<Vec<Node>> {
        if self.program.run(&["get", "crd", crd, "--ignore-not-found", "--output=name"])?.is_empty()
        {
            return Ok(Vec::new());
        }
        self.list(&[crd, "--all-namespaces"])
    }

    /// The name of each object, with the value of each of `labels`, or an empty one.
    pub fn labels<const N: usize>(
        &self,
        arguments: &[&str],
        labels: [&str; N],
    ) -> Result<Vec<(String, [String; N])>> {
        let columns =
            labels.map(|label| format!("LABEL:.metadata.labels.{}", label.replace('.', "\\.")));
        let output = format!("--output=custom-columns=NAME:.metadata.name,{}", columns.join(","));
        let printed = self.program.run(&[&["get", "--no-headers", &output], arguments].concat())?;
        let row = |line: &str| {
            let mut cells = line.split_whitespace().map(|cell| cell.replace("<none>", ""));
            Some((cells.next()?, labels.map(|_| cells.next().unwrap_or_default())))
        };
        Ok(printed.lines().filter_map(row).collect())
    }

    /// It uses kubectl's own field manager, whose fields Flux takes over.
    pub fn apply(&self, objects: &[&Node]) -> Result<()> {
        self.apply_with(&[], objects).map(drop)
    }

    /// The objects as the server would store them. It stores nothing.
    pub fn preview(&self, objects: &[&Node]) -> Result<Vec<Node>> {
        objects_in(&self.apply_with(&["--dry-run=server", "--output=json"], objects)?)
    }

    fn apply_with(&self, flags: &[&str], objects: &[&Node]) -> Result<String> {
        if objects.is_empty() {
            return Ok(String::new());
        }
        let arguments =
            [&["apply", "--server-side", "--force-conflicts", "--filename=-"], flags].concat();
        self.program
            .pipe(self.program.command(&arguments), &stream(objects.iter().copied().cloned()))
    }
}
