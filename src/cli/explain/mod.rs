//! `explain CONFIG`: what a config would do, without sealing or writing anything.

mod mermaid;
mod prose;

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};

use super::folder::Folder;
use super::progress::Progress;
use super::{process, text};
use crate::config::{self, Cluster, Document};
use crate::krm::has_error;
use crate::model::{Body, Plan};
use crate::yaml::{self, Node};
use crate::{deliver, pipeline, sections};

/// What makes a config depend on the items beside it.
const NEEDS_ITEMS: [&str; 5] = ["discover", "nameFrom", "valuesFrom", "staged", "{package}"];

pub fn run(file: &Path, as_mermaid: bool) -> Result<ExitCode> {
    let name = file.display().to_string();
    if file.is_dir() {
        bail!("{name} is a folder; name the config's file");
    }
    let bytes = File::open(file).and_then(|source| text::read_up_to(source, text::MOST_BYTES, 0));
    let bytes = bytes
        .with_context(|| format!("cannot read {name}"))?
        .ok_or_else(|| anyhow!("{name} {}", text::TOO_LARGE))?;
    let source =
        text::decode(bytes).map_err(|cause| anyhow!("{name} {cause}; save it as UTF-8"))?;
    let mut configs = yaml::documents(&source)
        .map_err(|error| anyhow!("{name} is no valid YAML: {error}; mend it"))?;
    if configs.iter().any(|(_, node)| node["kind"].text() == config::KIND) {
        configs.retain(|(_, node)| node["kind"].text() == config::KIND);
    } else if configs.is_empty() {
        bail!("{name} is empty; write a ClusterBootstrap config in it");
    }

    let needs_items = NEEDS_ITEMS.iter().any(|word| source.contains(word));
    let folder = if needs_items { Folder::read(&package_of(file)?)? } else { Folder::default() };
    let mut findings = Vec::new();
    let package = folder.package("", &Progress::start(), &mut findings);
    let documents =
        configs.iter().filter_map(|(_, node)| Document::open(node, &name, &mut findings)).collect();
    let fleet = config::read(documents, &package);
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
