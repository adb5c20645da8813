//! helm.

use anyhow::Result;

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

    /// Installs or upgrades. `timeout` is `None` in order not to wait.
    pub fn install(&self, chart: &Chart, label: &str, timeout: Option<&str>) -> Result<()> {
        let mut command = self.0.command(&[
            "upgrade",
            "--install",
            "--create-namespace",
            "--reset-values",
            "--values=-",
            &chart.release,
        ]);
        command.args([
            format!("--namespace={}", chart.namespace),
            format!("--version={}", chart.version),
            format!("--labels={label}"),
        ]);
        command.args(
            timeout
                .into_iter()
                .flat_map(|timeout| ["--wait".to_owned(), format!("--timeout={timeout}")]),
        );
        command.args(self.location(chart));
        self.0
            .pipe(command, &yaml::to_yaml(chart.values.as_ref().unwrap_or(&Node::Map(Vec::new()))))
            .map(drop)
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
