//! The flux program. It never talks to a cluster here.

use std::path::Path;

use anyhow::{Context, Result};

use super::program::Program;
use crate::api::meta::StringMap;
use crate::api::source::OciReference;
use crate::api::version::newest;
use crate::plan::Artifact;

pub struct Flux(Program);

impl Flux {
    pub fn new() -> Result<Flux> {
        Program::find("flux", &["--version"], [2, 3]).map(Flux)
    }

    pub fn pull(
        &self,
        Artifact { url, reference, access, .. }: &Artifact,
        folder: &Path,
    ) -> Result<()> {
        let provider = format!("--provider={}", access.provider.unwrap_or("generic"));
        let address = match reference {
            OciReference::Tag { tag } => format!("{url}:{tag}"),
            OciReference::Digest { digest } => format!("{url}@{digest}"),
            OciReference::Range { semver } => {
                let table = self.0.run(&[
                    "list",
                    "artifacts",
                    url,
                    &provider,
                    &format!("--filter-semver={semver}"),
                ])?;
                let tags = table
                    .lines()
                    .filter_map(|line| Some(line.split_whitespace().next()?.rsplit_once(':')?.1));
                format!(
                    "{url}:{}",
                    newest(tags)
                        .with_context(|| format!("{url} has no release in the range {semver}"))?
                )
            }
        };
        let mut command =
            self.0.command(&["pull", "artifact", &address, &provider, "--timeout=5m", "--output"]);
        command.arg(folder);
        self.0.pipe(command, "").map(drop)
    }

    pub fn substitute(&self, manifests: &str, variables: &StringMap) -> Result<String> {
        // The user's own variables must not reach a manifest.
        let mut command = self.0.isolated_command(&["envsubst"]);
        command.envs(variables);
        self.0.pipe(command, manifests)
    }
}
