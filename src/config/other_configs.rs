//! The other configs of a package, which other runs of its pipeline render.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cluster::ClusterConfig;
use super::document::ConfigInput;
use super::read::{self, Loaded};
use super::section_table::SectionTable;
use super::types::State;
use crate::layout::Part;
use crate::package::{Function, Item, Package, fingerprint, is_config};
use crate::plan::OtherConfigs;
use crate::yaml::Node;

/// The package's configs, in either form, that are not among `own`.
pub fn find(own: &[ConfigInput], package: &Package<'_>) -> Vec<Node> {
    let own: HashSet<u64> = own.iter().map(|input| fingerprint(&input.object)).collect();
    let items =
        package.items.iter().filter(|item| is_config(&item.identity) && package.is_own(item));
    let mut configs: Vec<Node> = items.map(Item::object).collect();
    configs.retain(|config| !own.contains(&fingerprint(config)));
    let is_other = |config: &Node| {
        cluster_of(&config["data"]).is_some() && !own.contains(&fingerprint(config))
    };
    configs.extend(config_maps_of_pipeline(package).into_iter().filter(is_other));
    configs
}

/// The config of each function in the Kptfile's pipeline that has a ConfigMap.
fn config_maps_of_pipeline(package: &Package<'_>) -> Vec<Node> {
    let mut all = Vec::new();
    for function in Function::mutators(&package.kptfile_object()) {
        if let Some(file) = function.config_path() {
            let maps = package.in_file(file).filter(|(_, item)| item.identity.kind == "ConfigMap");
            all.extend(maps.map(|(_, item)| item.object()));
        }
        all.extend(function.inline_config());
    }
    all
}

fn cluster_of(short_form: &Node) -> Option<&str> {
    short_form["cluster"].as_str().or(short_form["cluster.name"].as_str())
}

/// An invalid config is skipped, since its own run reports it.
pub fn summarize<S: SectionTable>(
    configs: Vec<Node>,
    own: &[ClusterConfig<S>],
    package: &Package<'_>,
) -> OtherConfigs {
    let own_parts =
        own.iter().map(|config| (config.cluster.name.as_str(), &config.cluster.part)).collect();
    let mut others = OtherConfigs::default();
    for object in configs {
        // Until that run has its mistake fixed, its cluster must not count as forgotten.
        others.clusters.extend(cluster_of(&object["data"]).map(str::to_owned));
        let input = ConfigInput { object, source: None };
        if let Some(config) = read::clusters::<S>(vec![input], package, None, &mut Vec::new()) {
            add(&mut others, config, &own_parts);
        }
    }
    others
}

fn add<S>(others: &mut OtherConfigs, config: Loaded<S>, own_parts: &HashMap<&str, &Part>) {
    let mut recipients = BTreeSet::new();
    let mut seals = false;
    for ClusterConfig { cluster, .. } in &config.clusters {
        others.clusters.insert(cluster.name.clone());
        let hub = &cluster.settings.hub;
        let is_running = cluster.spec.state != State::Absent;
        let own_part = own_parts.get(cluster.name.as_str());
        seals |= is_running && !hub.recipients.is_empty() && own_part != Some(&&cluster.part);
        if own_part.is_some() {
            continue;
        }
        others.hub_resources.extend(hub.resources.iter().flatten().map(ToString::to_string));
        others.hub_recipients.extend(hub.recipients.iter().map(ToString::to_string));
        if is_running {
            recipients.extend(hub.recipients.iter().map(ToString::to_string));
        }
    }
    for name in &config.inputs.secret_sources {
        others.recipients_by_source.entry(name.clone()).or_default().extend(recipients.clone());
        if seals {
            others.sealed_sources.insert(name.clone());
        }
    }
    others.inputs.extend(config.inputs);
    others.allowances.push(config.allowances);
}
