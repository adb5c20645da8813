//! The other configs of a package, which other runs of its pipeline render.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cluster::ClusterConfig;
use super::document::ConfigInput;
use super::load::{Fleet, load};
use super::section_table::SectionTable;
use super::types::State;
use crate::krm::path::KPTFILE;
use crate::package::{Package, is_config};

/// An invalid config is skipped. Its own run reports it.
fn configs<'p, S: SectionTable>(
    package: &'p Package<'p>,
) -> impl Iterator<Item = Fleet<ClusterConfig<S>>> {
    let items =
        package.items.iter().filter(|item| is_config(&item.identity) && package.is_own(item));
    let inputs = items.map(|item| ConfigInput { object: item.object(), source: None });
    inputs.filter_map(|input| load(vec![input], package, &mut Vec::new()))
}

/// The clusters that any config in the package names.
pub fn cluster_names<S: SectionTable>(package: &Package<'_>) -> HashSet<String> {
    let clusters = configs::<S>(package).flat_map(|fleet| fleet.clusters);
    let mut names: HashSet<String> = clusters.map(|config| config.cluster.name).collect();
    for (_, kptfile) in package.in_file(KPTFILE) {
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

/// For each secret source, the keys that clusters other than `own` seal it to.
pub fn recipients<S: SectionTable>(
    package: &Package<'_>,
    own: &HashSet<&str>,
) -> HashMap<String, BTreeSet<String>> {
    let mut recipients: HashMap<String, BTreeSet<String>> = HashMap::new();
    for fleet in configs::<S>(package) {
        let keys: BTreeSet<String> = (fleet.clusters.iter().map(|config| &config.cluster))
            .filter(|cluster| cluster.spec.state != State::Absent && !own.contains(&*cluster.name))
            .flat_map(|cluster| &cluster.settings.hub.recipients)
            .map(ToString::to_string)
            .collect();
        for name in fleet.secret_sources {
            recipients.entry(name).or_default().extend(keys.iter().cloned());
        }
    }
    recipients
}

/// The `hub.resources` of clusters other than `own`.
pub fn hub_resources<S: SectionTable>(
    package: &Package<'_>,
    own: &HashSet<&str>,
) -> BTreeSet<String> {
    let clusters =
        configs::<S>(package).flat_map(|fleet| fleet.clusters).map(|config| config.cluster);
    let others = clusters.filter(|cluster| !own.contains(&*cluster.name));
    let patterns =
        others.flat_map(|cluster| cluster.settings.hub.resources.clone().unwrap_or_default());
    patterns.map(|pattern| pattern.to_string()).collect()
}
