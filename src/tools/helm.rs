//! helm.

use std::env;
use std::io::Write;
use std::process::Command;

use anyhow::{Result, anyhow};
use tempfile::{NamedTempFile, TempDir};

use super::kubectl::Server;
use super::program::Program;
use crate::krm::ObjectExt;
use crate::plan::Chart;
use crate::yaml::{self, Node};

/// The variables whose paths may be relative to the user's folder.
const PATH_VARIABLES: [&str; 9] = [
    "PATH",
    "KUBECONFIG",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "DOCKER_CONFIG",
    "HELM_CONFIG_HOME",
    "HELM_REGISTRY_CONFIG",
    "HELM_REPOSITORY_CONFIG",
    "HELM_REPOSITORY_CACHE",
];

pub struct Helm {
    program: Program,
    /// Helm 3 prefers a file in its working folder to the chart of that name in the repository.
    empty_folder: TempDir,
    /// For the CA of each chart that has one.
    ca_folder: TempDir,
}

impl Helm {
    pub fn new(server: &Server) -> Result<Helm> {
        // From 3.13 a release can have labels.
        let program = Program::find("helm", &["version", "--short"], [3, 13])?;
        let program = program.with_arguments(server.flags("--kube-context"));
        Ok(Helm { program, empty_folder: TempDir::new()?, ca_folder: TempDir::new()? })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program.command(arguments);
        command.current_dir(self.empty_folder.path());
        for (name, value) in env::vars_os() {
            // These would lead helm to another cluster or user than the one that kubectl has checked.
            if name.to_string_lossy().starts_with("HELM_KUBE") {
                command.env_remove(name);
            } else if PATH_VARIABLES.iter().any(|known| name == *known) {
                let paths =
                    env::split_paths(&value).map(|path| std::path::absolute(&path).unwrap_or(path));
                command.env(name, env::join_paths(paths).unwrap_or_default());
            }
        }
        command
    }

    /// A command for the release of `chart`. `timeout` is `None` in order not to wait.
    fn release_command(&self, arguments: &[&str], chart: &Chart, timeout: Option<&str>) -> Command {
        let mut command = self.command(arguments);
        command.arg(&chart.release).arg(format!("--namespace={}", chart.namespace));
        if let Some(timeout) = timeout {
            command.arg("--wait").arg(format!("--timeout={timeout}"));
        }
        command
    }

    /// The CRDs in the `crds` folders of the chart, and of the subcharts that `values` turn on.
    pub fn crds(&self, chart: &Chart, values: &Node) -> Result<Vec<Node>> {
        let location = self.location(chart)?;
        let mut show = self.command(&["show", "crds"]);
        show.args(&location);
        let mut crds = objects_in(&self.program.pipe(show, "")?)?;
        if !crds.is_empty() {
            let template =
                ["template", "--include-crds", "--is-upgrade", "--dry-run=server", "--values=-"];
            let mut template = self.release_command(&template, chart, None);
            template.args(&location);
            let used = objects_in(&self.program.pipe(template, &yaml::to_yaml(values))?)?;
            crds.retain(|crd| used.contains(crd));
        }
        Ok(crds)
    }

    /// Every CRD that an install would apply, those among the templates too. It asks no cluster.
    pub fn rendered_crds(&self, chart: &Chart, values: &Node) -> Result<Vec<Node>> {
        let mut template = self.release_command(
            &["template", "--include-crds", "--no-hooks", "--values=-"],
            chart,
            None,
        );
        template.args(self.location(chart)?);
        let mut objects = objects_in(&self.program.pipe(template, &yaml::to_yaml(values))?)?;
        objects.retain(|object| object.kind() == "CustomResourceDefinition");
        Ok(objects)
    }

    /// Those that the release was given.
    pub fn values(&self, chart: &Chart) -> Result<Node> {
        let printed = self
            .program
            .pipe(self.release_command(&["get", "values", "--output=json"], chart, None), "")?;
        yaml::parse(&printed).map_err(|_| anyhow!("cannot read helm's output"))
    }

    /// Installs or upgrades. The values may be secret, so they go on stdin.
    pub fn install(
        &self,
        chart: &Chart,
        values: &Node,
        labels: &str,
        timeout: Option<&str>,
    ) -> Result<()> {
        let upgrade =
            ["upgrade", "--install", "--create-namespace", "--reset-values", "--values=-"];
        let mut command = self.release_command(&upgrade, chart, timeout);
        // As on a hub, the release adopts the objects and the fields that exist already.
        if self.program.version >= [3, 17] {
            command.arg("--take-ownership");
        }
        if self.program.version >= [4, 0] {
            command.args(["--server-side=true", "--force-conflicts"]);
        }
        if chart.options.skips_crds {
            command.arg("--skip-crds");
        }
        if chart.options.skips_hooks {
            command.arg("--no-hooks");
        }
        command.arg(format!("--labels={labels}")).args(self.location(chart)?);
        self.program.pipe(command, &yaml::to_yaml(values)).map(drop)
    }

    pub fn uninstall(&self, chart: &Chart, timeout: Option<&str>) -> Result<()> {
        self.program.pipe(self.release_command(&["uninstall"], chart, timeout), "").map(drop)
    }

    /// The `revision`, `chart` and `description` of each revision, oldest first.
    pub fn history(&self, chart: &Chart) -> Result<Vec<Node>> {
        let printed = self
            .program
            .pipe(self.release_command(&["history", "--output=json"], chart, None), "")?;
        let history =
            yaml::parse(&printed).map_err(|error| anyhow!("cannot read helm's output: {error}"))?;
        Ok(history.into_items())
    }

    /// The last arguments of a command, which say where the chart is.
    fn location(&self, chart: &Chart) -> Result<Vec<String>> {
        let mut arguments = Vec::new();
        if let Some(ca) = &chart.ca_bundle {
            let (mut file, path) = NamedTempFile::new_in(&self.ca_folder)?.keep()?;
            file.write_all(ca.as_bytes())?;
            arguments.push(format!("--ca-file={}", path.display()));
        }
        match &chart.digest {
            Some(digest) => arguments
                .extend(["--".to_owned(), format!("{}/{}@{digest}", chart.repository, chart.name)]),
            None => {
                arguments.push(format!("--version={}", chart.version));
                arguments.extend(self.address(chart));
            }
        }
        Ok(arguments)
    }

    /// helm has the login of a repository only under the name that it was added with.
    fn address(&self, Chart { repository, name, .. }: &Chart) -> Vec<String> {
        let url = repository.trim_end_matches('/');
        if url.starts_with("oci://") {
            return vec!["--".to_owned(), format!("{url}/{name}")];
        }
        let added = self
            .program
            .run(&["repo", "list", "--output=json"])
            .ok()
            .and_then(|printed| yaml::parse(&printed).ok())
            .unwrap_or_default();
        match added.items().iter().find(|each| each["url"].text().trim_end_matches('/') == url) {
            Some(known) => {
                // If this fails, so does the install, with a better message.
                _ = self.program.run(&["repo", "update", known["name"].text()]);
                vec!["--".to_owned(), format!("{}/{name}", known["name"].text())]
            }
            None => vec![format!("--repo={url}"), "--".to_owned(), name.clone()],
        }
    }
}

/// The error quotes nothing, since the objects may have secret values.
fn objects_in(printed: &str) -> Result<Vec<Node>> {
    let documents = yaml::documents(printed).map_err(|_| anyhow!("cannot read helm's output"))?;
    Ok(documents
        .into_iter()
        .map(|(_, object)| object)
        .filter(|object| !object.kind().is_empty())
        .collect())
}
