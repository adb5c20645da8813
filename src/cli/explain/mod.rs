//! `explain CONFIG`: what a config would do, without sealing or writing anything.

mod mermaid;
mod prose;
mod self_sync;

use std::path::Path;

use anyhow::Result;

use super::console::{Console, Exit};
use super::{config_file, planned};
use crate::diagnostic::{consolidate, has_error};
use crate::pipeline;

pub fn run(
    target: &Path,
    only: Option<&str>,
    as_mermaid: bool,
    console: &mut Console<'_>,
) -> Result<Exit> {
    let mut diagnostics = Vec::new();
    let (folder, configs) = config_file::read(target, &mut diagnostics)?;
    let package = folder.package(&console.progress(), &mut diagnostics);
    let fleet = pipeline::plan(&package, configs, &mut diagnostics, |cluster, _| cluster);
    consolidate(&mut diagnostics);
    let code = console.report(&diagnostics);
    if let Some((mut fleet, _)) = fleet.filter(|_| !has_error(&diagnostics)) {
        if let Some(name) = only {
            let names: Vec<String> =
                fleet.clusters.iter().map(|each| each.plan.cluster.name.clone()).collect();
            planned::check_selection(only, &names)?;
            fleet.clusters.retain(|each| each.plan.cluster.name == name);
        }
        console.print([match as_mermaid {
            true => mermaid::draw(&fleet.clusters),
            false => prose::describe(&fleet.clusters, only.is_some(), &diagnostics),
        }])?;
    }
    Ok(code)
}
