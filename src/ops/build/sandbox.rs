//! A temporary folder to build in. `flux build` writes to the folder that it builds, and would
//! read the files that a Flux source leaves out.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::api::flux::{KustomizationSpec, NAMESPACE};
use crate::api::meta::{Spec, stub};
use crate::tools::{BuildOptions, Flux};
use crate::yaml::{self, Node};

pub struct Sandbox {
    /// It stands for the top of the repository.
    root: PathBuf,
    scratch: TempDir,
}

impl Sandbox {
    pub fn new() -> Result<Sandbox> {
        let scratch = TempDir::new()?;
        Ok(Sandbox { root: scratch.path().canonicalize()?.join("source"), scratch })
    }

    /// A link leaves no copy of the file behind.
    pub fn link(&self, file: &str, target: &Path) -> Result<()> {
        Ok(symlink(target, self.place(file)?)?)
    }

    pub fn write(&self, file: &str, content: &Node) -> Result<()> {
        Ok(fs::write(self.place(file)?, yaml::to_yaml(content))?)
    }

    fn place(&self, file: &str) -> Result<PathBuf> {
        let place = self.root.join(file);
        fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
        Ok(place)
    }

    /// Builds `folder` for a Kustomization with `spec`. The inner error is Flux's reason, with
    /// paths that start at the top of the repository.
    pub fn build(
        &self,
        folder: &str,
        spec: Node,
        options: BuildOptions<'_>,
    ) -> Result<Result<Vec<Node>, String>> {
        let mut object = stub(
            KustomizationSpec::API_VERSION,
            KustomizationSpec::KIND,
            NAMESPACE,
            Flux::BUILT_NAME,
        );
        object.set("spec", spec);
        let kustomization = &self.scratch.path().join("flux.yaml");
        fs::write(kustomization, yaml::to_yaml(&object))?;

        let folder = &self.root.join(folder);
        let built = Flux::build(folder, kustomization, options)?;
        let root = self.root.to_string_lossy();
        Ok(match built.as_deref().map(yaml::documents) {
            Ok(Ok(documents)) => Ok(documents.into_iter().map(|(_, object)| object).collect()),
            Ok(Err(error)) => Err(format!("its output cannot be read: {}", error.cause)),
            Err(reason) => Err(reason.replace(&format!("{root}/"), "").replace(&*root, ".")),
        })
    }
}
