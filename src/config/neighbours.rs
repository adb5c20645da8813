//! The other configs of a package, which other runs of its pipeline render.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::cluster::ClusterConfig;
use super::document::ConfigInput;
use super::load::{Fleet, load};
use super::section_table::SectionTable;
use super::types::State;
use crate::krm::path::KPTFILE;
use crate::layout::Part;
use crate::package::{Package, is_config};
use crate::plan::Allowances;
use crate::plan::Cluster;
use crate::yaml::Node;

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
    names.extend(short_forms(package).iter().filter_map(cluster_of).map(str::to_owned));
    names
}

/// The settings of each function in the Kptfile's pipeline.
fn short_forms(package: &Package<'_>) -> Vec<Node> {
    let mut all = Vec::new();
    for (_, kptfile) in package.in_file(KPTFILE) {
        for function in kptfile.object()["pipeline"]["mutators"].items() {
            let files =
                function["configPath"].as_str().into_iter().flat_map(|file| package.in_file(file));
            all.extend(files.map(|(_, item)| item.object()["data"].clone()));
            all.push(function["configMap"].clone());
        }
    }
    all
}

fn cluster_of(short_form: &Node) -> Option<&str> {
    short_form["cluster"].as_str().or(short_form["cluster.name"].as_str())
}

/// The secret sources that other runs will seal: for other clusters, or for another part of `clusters`.
pub fn secret_sources<S: SectionTable>(
    package: &Package<'_>,
    clusters: &[Cluster],
) -> BTreeSet<String> {
    let own: HashMap<&str, &Part> = clusters.iter().map(|each| (&*each.name, &each.part)).collect();
    let mut names = BTreeSet::new();
    for fleet in configs::<S>(package) {
        let seals = |config: &ClusterConfig<S>| {
            let cluster = &config.cluster;
            own.get(&*cluster.name) != Some(&&cluster.part)
                && cluster.spec.state != State::Absent
                && !cluster.settings.hub.recipients.is_empty()
        };
        if fleet.clusters.iter().any(seals) {
            names.extend(fleet.secret_sources);
        }
    }
    for settings in short_forms(package) {
        if cluster_of(&settings).is_some_and(|cluster| !own.contains_key(cluster)) {
            let sealed = settings.entries().iter().filter(|(field, _)| field.ends_with(".seal"));
            names.extend(sealed.map(|(_, name)| name.text().to_owned()));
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

/// What each config in the package allows.
pub fn allowances<S: SectionTable>(package: &Package<'_>) -> Vec<Allowances> {
    configs::<S>(package).map(|fleet| fleet.allowances).collect()
}

/// The `hub.recipients` of clusters other than `own`.
pub fn hub_recipients<S: SectionTable>(
    package: &Package<'_>,
    own: &HashSet<&str>,
) -> BTreeSet<String> {
    let clusters =
        configs::<S>(package).flat_map(|fleet| fleet.clusters).map(|config| config.cluster);
    let others = clusters.filter(|cluster| !own.contains(&*cluster.name));
    let keys = others.flat_map(|cluster| cluster.settings.hub.recipients.clone());
    keys.map(|key| key.to_string()).collect()
}
