//! The configs and the graph that the manual shows.

#[path = "../schema/validator.rs"]
mod validator;

use serde::Deserialize;
use serde_json::Value;

use crate::assert_none;
use crate::page::Page;
use crate::support::repo::Repo;
use crate::support::tools::{BINARY, bootstrap_cluster, checkout};
use crate::support::{files, yaml};
use validator::Validator;

/// A config with one of these reads the items beside it, so alone it can only meet the schema.
const READS_ITEMS: [&str; 5] = ["discover:", "nameFrom:", "valuesFrom:", "staged:", "{package}"];
const QUICKSTART: &str = "testdata/quickstart/bootstrap.yaml";

fn check(block: &str, validator: &Validator) -> Result<(), String> {
    for document in serde_yaml::Deserializer::from_str(block) {
        let document = Value::deserialize(document).map_err(|error| error.to_string())?;
        if document["kind"] != "ClusterBootstrap" {
            continue;
        }
        validator.check(&document)?;
        if !READS_ITEMS.iter().any(|word| block.contains(word)) {
            let repo = Repo::empty();
            let explain =
                repo.write("block.yaml", block).tool(BINARY).args(["explain", "block.yaml"]);
            explain.try_stdout().map_err(|error| error.to_string())?;
        }
    }
    Ok(())
}

#[test]
fn every_yaml_block_parses_and_every_config_in_one_is_valid() {
    let (pages, validator) = (Page::all(), &Validator::new());
    assert_none(pages.iter().flat_map(|page| {
        page.blocks("yaml")
            .filter_map(|block| Some(page.fault(block.line, check(&block.text, validator).err()?)))
    }));
}

#[test]
fn the_readme_shows_the_quickstart_config_and_its_graph() {
    let readme = Page::read("README.md");
    let first = |language| readme.blocks(language).next().unwrap().text.as_str();
    let quickstart = checkout(QUICKSTART);
    assert_eq!(yaml::document(first("yaml")), yaml::document(&files::read(&quickstart)));
    let graph = bootstrap_cluster().args(["explain", "--mermaid"]).arg(quickstart).succeeds();
    assert_eq!(first("mermaid"), graph.stdout);
}
