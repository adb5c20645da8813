//! The other configs of a package, which other runs of its pipeline take care of.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::document::{Document, is_config};
use super::read::{Fleet, read};
use crate::krm::Package;

fn configs<'p>(package: &'p Package<'p>) -> impl Iterator<Item = Fleet> {
    let items = package.items.iter().filter(|item| is_config(item) && package.is_own(item));
    let documents = items.filter_map(|item| Document::open(&item.object(), "", &mut Vec::new()));
    documents.map(|document| read(vec![document], package))
}

/// The clusters that any config in the package names.
pub fn clusters_named_among(package: &Package<'_>) -> HashSet<String> {
    let clusters = configs(package).flat_map(|fleet| fleet.clusters);
    let mut names: HashSet<String> = clusters.map(|cluster| cluster.name).collect();
    for (_, kptfile) in package.in_file("Kptfile") {
        for function in kptfile.object()["pipeline"]["mutators"].items() {
            let files =
                function["configPath"].as_str().into_iter().flat_map(|file| package.in_file(file));
            let config_maps = files.map(|(_, item)| item.object()["data"].clone());
            for data in config_maps.chain([function["configMap"].clone()]) {
                let name = data["cluster"].as_str().or(data["cluster.name"].as_str());
                names.extend(name.map(str::to_owned));
            }
        }
    }
    names
}

/// For each source that clusters other than `own` name, the keys that they seal it to.
pub fn recipients_elsewhere(
    package: &Package<'_>,
    own: &HashSet<&str>,
) -> HashMap<String, BTreeSet<String>> {
    let mut recipients: HashMap<String, BTreeSet<String>> = HashMap::new();
    for fleet in configs(package) {
        let others = fleet
            .clusters
            .iter()
            .filter(|cluster| !cluster.is_absent() && !own.contains(&*cluster.name));
        let keys: BTreeSet<String> = others
            .flat_map(|cluster| &cluster.config.hub.recipients)
            .map(ToString::to_string)
            .collect();
        for name in fleet.sealed_names {
            recipients.entry(name).or_default().extend(keys.iter().cloned());
        }
    }
    recipients
}
