//! The flux program. It never talks to a cluster here.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::program::{OFFLINE, Program};
use crate::api::flux::NAMESPACE;
use crate::api::source::OciReference;
use crate::api::version::newest;
use crate::plan::Artifact;

pub struct Flux(Program);

#[derive(Clone, Copy, Default)]
pub struct BuildOptions<'o> {
    /// Whether a variable without a value fails the build, as from Flux 2.9.
    pub is_strict: bool,
    /// Whether kustomize may fetch remote bases.
    pub may_fetch: bool,
    pub stdin: &'o str,
}

impl Flux {
    /// The name of the Kustomization that [`build`](Self::build) is given.
    pub const BUILT_NAME: &'static str = "build";

    pub fn new() -> Result<Flux> {
        // From 2.3 its build has strict substitution.
        let found = Program::find("flux", &["--version"], [2, 3]);
        found
            .map(Flux)
            .map_err(|error| anyhow!("{error:#}, as https://fluxcd.io/flux/installation/ shows"))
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

    /// Runs kustomize-controller's own build of `folder`, for the Kustomization in the file. Returns
    /// the objects, or why Flux cannot build them. The outer error is one of the program.
    pub fn build(
        folder: &Path,
        kustomization: &Path,
        options: BuildOptions<'_>,
    ) -> Result<Result<String, String>> {
        // Asking for its version takes as long as a build, so that waits until one fails oddly.
        let flux = Program::named("flux");
        let arguments =
            ["build", "kustomization", Self::BUILT_NAME, "--dry-run", "--namespace", NAMESPACE];
        let mut command = flux.command(&arguments);
        if !options.may_fetch {
            command.envs(OFFLINE);
        }
        command.arg("--path").arg(folder).arg("--kustomization-file").arg(kustomization);
        command.arg(format!("--strict-substitute={}", options.is_strict));
        let error = match flux.pipe(command, options.stdin) {
            Ok(objects) => return Ok(Ok(objects)),
            Err(error) => error,
        };
        match error.to_string().split_once("✗ ") {
            Some((_, reason)) if !reason.starts_with("unknown flag") => Ok(Err(reason.to_owned())),
            _ => Flux::new().and(Err(error)),
        }
    }
}
