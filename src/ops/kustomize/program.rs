//! Has kustomize build a folder with another kustomization, in a temporary folder of links.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tempfile::TempDir;

use crate::krm::{annotation, path};
use crate::tools::kustomize;
use crate::workspace::kustomization;
use crate::yaml::{self, Node};

/// A function runs before kustomize drops local config, and before it adds hashes to names.
const KEEP_AS_IS: &str = r#"
apiVersion: builtin
kind: AnnotationsTransformer
metadata: {name: keep-as-is}
annotations:
  config.kubernetes.io/local-config: "false"
  internal.config.kubernetes.io/needsHashSuffix: disabled
fieldSpecs: [{path: metadata/annotations, create: true}]
"#;

pub fn build(folder: &Path, kustomization: &Node) -> Result<Vec<Node>> {
    let mut kustomization = kustomization.clone();
    let transformers = [kustomization["transformers"].items(), &[KEEP_AS_IS.into()]].concat();
    kustomization.set("transformers", Node::List(transformers));
    let text = yaml::to_yaml(&kustomization);

    let scratch = TempDir::new()?;
    let levels = text.lines().map(|line| line.matches("..").count()).max().unwrap_or(0);
    let top = folder.ancestors().take(levels + 1).last().unwrap_or(folder);
    let scratch_top = scratch.path().canonicalize()?;
    let stand_in = link_down_to(folder, top, &scratch_top)?;
    fs::write(stand_in.join(path::KUSTOMIZATION_NAMES[0]), text)?;

    let built = kustomize::build(&stand_in).map_err(|error| {
        let reason =
            error.to_string().replace(&*scratch_top.to_string_lossy(), &top.to_string_lossy());
        anyhow!("cannot build {}: {reason}", folder.display())
    })?;
    let mut objects = kustomization::objects_of(&built)?;
    for object in &mut objects {
        annotation::all_mut(object).remove(annotation::LOCAL_CONFIG);
    }
    Ok(objects)
}

/// Makes `scratch` look like `top`, but for the kustomization of `folder`. Returns that one's place.
fn link_down_to(folder: &Path, top: &Path, scratch: &Path) -> Result<PathBuf> {
    let stand_in = scratch.join(folder.strip_prefix(top)?);
    fs::create_dir_all(&stand_in)?;
    for (real, copy) in
        folder.ancestors().zip(stand_in.ancestors()).take_while(|(real, _)| real.starts_with(top))
    {
        for entry in fs::read_dir(real)? {
            let name = entry?.file_name();
            let is_replaced = real == folder && path::is_kustomization(&name.to_string_lossy());
            if !is_replaced && !copy.join(&name).exists() {
                symlink(real.join(&name), copy.join(&name))?;
            }
        }
    }
    Ok(stand_in)
}
