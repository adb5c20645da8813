//! The other configs of a package, which other runs of its pipeline take care of.

use std::collections::HashSet;

use super::document::{Document, is_config};
use super::read::read;
use crate::krm::Package;

/// The clusters that any config in the package names.
pub fn clusters_named_among(package: &Package<'_>) -> HashSet<String> {
    let mut names = HashSet::new();
    let mut documents = Vec::new();
    for item in package.items.iter().filter(|item| package.is_own(item)) {
        if is_config(item) {
            documents.extend(Document::open(&item.object(), "", &mut Vec::new()));
        } else if item.path == "Kptfile" {
            for function in item.object()["pipeline"]["mutators"].items() {
                let files = function["configPath"]
                    .as_str()
                    .into_iter()
                    .flat_map(|file| package.in_file(file));
                let config_maps = files.map(|(_, item)| item.object()["data"].clone());
                for data in config_maps.chain([function["configMap"].clone()]) {
                    names.extend(
                        data["cluster"]
                            .as_str()
                            .or(data["cluster.name"].as_str())
                            .map(str::to_owned),
                    );
                }
            }
        }
    }
    names.extend(read(documents, package).clusters.into_iter().map(|cluster| cluster.name));
    names
}
