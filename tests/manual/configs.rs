//! The configs that the manual shows.

use crate::support::schema_validator as validator;

use serde::Deserialize;
use serde_json::Value;

use crate::manual::assert_none;
use crate::manual::page::Page;
use crate::support::repo::Repo;
use crate::support::tools::checkout;
use crate::support::{files, yaml};
use validator::Validator;

/// A config with one of these reads the items beside it, so alone it is only checked by the schema.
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
            let explain = repo.write("block.yaml", block).explain("block.yaml");
            explain.try_stdout().map_err(|error| error.to_string())?;
        }
    }
    Ok(())
}

#[test]
fn every_yaml_block_parses_and_every_config_in_one_is_valid() {
    let pages = Page::all();
    let validator = &Validator::new();
    assert_none(pages.iter().flat_map(|page| {
        page.blocks("yaml").filter_map(|block| {
            Some(page.problem(block.line, check(&block.text, validator).err()?))
        })
    }));
}

#[test]
fn the_first_config_of_the_manual_is_the_quickstart() {
    let page = Page::read("docs/concepts.md");
    let shown = &page.blocks("yaml").next().unwrap().text;
    assert_eq!(yaml::document(shown), yaml::document(&files::read(&checkout(QUICKSTART))));
}
