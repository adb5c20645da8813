//! helm.

use std::process::Command;

use anyhow::{Result, anyhow};

use super::kubectl::Server;
use super::program::Program;
use crate::plan::Chart;
use crate::yaml::{self, Node};

pub struct Helm(Program);

impl Helm {
    pub fn new(server: &Server) -> Result<Helm> {
        // From 3.13 a release can have labels.
        let program = Program::find("helm", &["version", "--short"], [3, 13])?;
        Ok(Helm(program.with_arguments(server.flags("--kube-context"))))
    }

    /// A command for the release of `chart`. `timeout` is `None` in order not to wait.
    fn command(&self, arguments: &[&str], chart: &Chart, timeout: Option<&str>) -> Command {
        let mut command = self.0.command(arguments);
        // These would lead helm to another cluster than the one that kubectl has checked.
        command.env_remove("HELM_KUBECONTEXT").env_remove("HELM_KUBEAPISERVER");
        command.arg(&chart.release).arg(format!("--namespace={}", chart.namespace));
        if let Some(timeout) = timeout {
            command.arg("--wait").arg(format!("--timeout={timeout}"));
        }
        command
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
        let mut command = self.command(&upgrade, chart, timeout);
        command.arg(format!("--version={}", chart.version)).arg(format!("--labels={labels}"));
        command.args(self.location(chart));
        self.0.pipe(command, &yaml::to_yaml(values)).map(drop)
    }

    pub fn uninstall(&self, chart: &Chart, timeout: Option<&str>) -> Result<()> {
        self.0.pipe(self.command(&["uninstall"], chart, timeout), "").map(drop)
    }

    /// The `revision`, `chart` and `description` of each revision, oldest first.
    pub fn history(&self, chart: &Chart) -> Result<Vec<Node>> {
        let printed = self.0.pipe(self.command(&["history", "--output=json"], chart, None), "")?;
        let history =
            yaml::parse(&printed).map_err(|error| anyhow!("cannot read helm's output: {error}"))?;
        Ok(history.into_items())
    }

    /// helm has the login of a repository only under the name that it was added with.
    fn location(&self, Chart { repository, name, .. }: &Chart) -> Vec<String> {
        let url = repository.trim_end_matches('/');
        if url.starts_with("oci://") {
            return vec!["--".to_owned(), format!("{url}/{name}")];
        }
        let added = self
            .0
            .run(&["repo", "list", "--output=json"])
            .ok()
            .and_then(|printed| yaml::parse(&printed).ok())
            .unwrap_or_default();
        match added.items().iter().find(|each| each["url"].text().trim_end_matches('/') == url) {
            Some(known) => {
                // If this fails, so does the install, with a better message.
                _ = self.0.run(&["repo", "update", known["name"].text()]);
                vec!["--".to_owned(), format!("{}/{name}", known["name"].text())]
            }
            None => vec![format!("--repo={url}"), "--".to_owned(), name.clone()],
        }
    }
}
