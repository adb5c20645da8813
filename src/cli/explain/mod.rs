//! `explain CONFIG`: what a config would do, without sealing or writing anything.

mod mermaid;
mod prose;

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};

use super::folder::{Config, Folder};
use super::progress::Progress;
use super::{process, text};
use crate::config::{self, Cluster, Document};
use crate::krm::has_error;
use crate::model::{Body, Plan};
use crate::yaml::{self, Node};
use crate::{deliver, pipeline, sections};

/// What makes a config depend on the items beside it.
const NEEDS_ITEMS: [&str; 5] = ["discover", "nameFrom", "valuesFrom", "staged", "{package}"];

pub fn run(target: &Path, as_mermaid: bool) -> Result<ExitCode> {
    let (folder, configs);
    if target.is_dir() {
        folder = Folder::read(target)?;
        configs = folder.configs().remove("").with_context(|| {
            format!(
                "{} is no package with a ClusterBootstrap config; name the config's file",
                target.display()
            )
        })?;
    } else {
        let source = read(target)?;
        let needs_items = NEEDS_ITEMS.iter().any(|word| source.contains(word));
        folder = if needs_items { Folder::read(&package_of(target)?)? } else { Folder::default() };
        configs = configs_in(&source, &target.display().to_string())?;
    }
    let mut findings = Vec::new();
    let package = folder.package("", &Progress::start(), &mut findings);
    let documents =
        configs.iter().filter_map(|(file, node)| Document::open(node, file, &mut findings));
    let fleet = config::read(documents.collect(), &package);
    let mut later = Vec::new();
    let mut plan = |cluster: &Cluster| {
        let mut plan = sections::plan(cluster, &package);
        deliver::order(&mut plan);
        later.extend(plan.findings.drain(..).map(|finding| cluster.locate(finding)));
        plan
    };
    let plans: Vec<(&Cluster, Plan)> =
        fleet.clusters.iter().map(|cluster| (cluster, plan(cluster))).collect();
    pipeline::report(&fleet, later, &mut findings);
    let code = process::report(&findings);
    if !has_error(&findings) {
        process::print([if as_mermaid {
            mermaid::draw(&plans)
        } else {
            prose::describe(&plans, &findings)
        }])?;
    }
    Ok(code)
}

fn read(file: &Path) -> Result<String> {
    let name = file.display();
    let bytes = File::open(file)
        .and_then(|source| text::read_up_to(source, text::MOST_BYTES, 0))
        .with_context(|| format!("cannot read {name}"))?
        .ok_or_else(|| anyhow!("{name} {}", text::TOO_LARGE))?;
    text::decode(bytes).map_err(|cause| anyhow!("{name} {cause}; save it as UTF-8"))
}

/// The ClusterBootstraps of a file, or else all that it holds: a short form, or a mistake.
fn configs_in(source: &str, file: &str) -> Result<Vec<Config>> {
    let mut documents = yaml::documents(source)
        .map_err(|error| anyhow!("{file} is no valid YAML: {error}; mend it"))?;
    ensure!(!documents.is_empty(), "{file} is empty; write a ClusterBootstrap config in it");
    let is_config = |(_, node): &(&str, Node)| node["kind"].text() == config::KIND;
    if documents.iter().any(is_config) {
        documents.retain(is_config);
    }
    Ok(documents.into_iter().map(|(_, node)| (file.to_owned(), node)).collect())
}

/// The nearest folder with a Kptfile inside the repository, or else the file's own.
fn package_of(file: &Path) -> Result<std::path::PathBuf> {
    let file = std::path::absolute(file)?;
    let mut folders = file.ancestors().skip(1);
    let own = folders.clone().next().context("the config is in no folder")?;
    let stop =
        folders.find(|folder| folder.join("Kptfile").is_file() || folder.join(".git").exists());
    Ok(stop.filter(|folder| folder.join("Kptfile").is_file()).unwrap_or(own).to_owned())
}

/// The Kustomizations that the cluster runs by itself.
fn own_kustomizations(plan: &Plan) -> impl Iterator<Item = &Node> {
    plan.outputs.iter().filter_map(|output| match &output.body {
        Body::Object(object) if object["kind"].text() == "Kustomization" => Some(object),
        _ => None,
    })
}

fn dependencies(kustomization: &Node) -> impl Iterator<Item = &str> {
    kustomization["spec"]["dependsOn"].items().iter().map(|entry| entry["name"].text())
}
