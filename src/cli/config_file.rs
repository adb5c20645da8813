//! Reads the configs that a command is given, and their package if they depend on it.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::cli::folder::{self, Checkout, Folder, Locator, Workspace};
use crate::cli::text;
use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::path::KPTFILE;
use crate::package::CONFIG_KIND;
use crate::pipeline;
use crate::yaml::{self, Node};

pub fn read(
    target: &Path,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(Folder, Vec<ConfigInput>)> {
    let name = target.display().to_string();
    if target.is_dir() {
        let workspace = Workspace::open(target)?;
        let only = workspace.packages.first().filter(|_| workspace.packages.len() == 1);
        let folder = workspace.read(only.unwrap_or(&workspace.start))?;
        let configs = workspace.configs_of(&folder);
        ensure!(
            !configs.is_empty(),
            "{name} is not a package with a ClusterBootstrap config; name the config's file"
        );
        return Ok((folder, configs));
    }
    let source = read_text(target)?;
    let mut configs = match folder::documents_of(&name, &source) {
        Ok(documents) => documents,
        Err(error) => {
            diagnostics.push(folder::invalid_yaml(error, "fix the file").in_file(&name));
            return Ok((Folder::default(), Vec::new()));
        }
    };
    ensure!(!configs.is_empty(), "{name} is empty; write a ClusterBootstrap config in it");
    // Without a ClusterBootstrap, the file has a short form or a mistake.
    let is_config = |config: &ConfigInput| config.object["kind"].text() == CONFIG_KIND;
    if configs.iter().any(is_config) {
        configs.retain(is_config);
    }
    let folder = match pipeline::may_read_items(&source) {
        true => Folder::read(&package_of(target, &configs[0].object)?)?,
        false => Folder::default(),
    };
    Ok((folder, configs))
}

/// The package of the config in `target`, if the config depends on it or has been rendered into it.
pub fn related_package(target: &Path, config: &Node) -> Result<Folder> {
    let (package, text) = (package_of(target, config)?, yaml::to_yaml(config));
    let is_rendered = Locator::new(None).rendered_around(&package) == Some(&package);
    match is_rendered || pipeline::may_read_items(&text) {
        true => Folder::read(&package),
        false => Ok(Folder::default()),
    }
}

pub fn package_of(target: &Path, config: &Node) -> Result<PathBuf> {
    let name = target.display();
    let file = target.canonicalize().with_context(|| format!("cannot open {name}"))?;
    let own_folder = file.parent().context("the config is not in a folder")?;
    let locator = Locator::new(Checkout::around(own_folder));
    let checkout = &locator.checkout;
    // As for a render from the top, which accepts any package above the config.
    let top = checkout.as_ref().map_or(own_folder, |checkout| &checkout.root);
    let nearest =
        own_folder.ancestors().find(|folder| folder.join(KPTFILE).is_file() && checkout.is_none());
    let package = locator.package_of(&file, config, nearest.unwrap_or(top));
    Ok(package.to_owned())
}

pub fn read_text(file: &Path) -> Result<String> {
    let name = file.display();
    let bytes = File::open(file)
        .and_then(|source| text::read_up_to(source, text::MAX_BYTES, 0))
        .with_context(|| format!("cannot read {name}"))?
        .ok_or_else(|| anyhow!("{name} {}", text::TOO_LARGE))?;
    text::decode(&bytes)
        .map(String::from)
        .map_err(|cause| anyhow!("{name} {cause}; save it as UTF-8"))
}
