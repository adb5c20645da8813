//! All clusters of a run, planned. Every command starts from this.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::allowance::Allowances;
use super::assembly::Plan;
use super::cluster::Cluster;
use super::history::History;
use super::inventory::{Generated, Inventory};
use super::item::Pending;
use crate::diagnostic::Diagnostic;
use crate::layout::Role;
use crate::package::{Item, Package};

pub struct Fleet {
    pub clusters: Vec<PlannedCluster>,
    /// The Secrets that the configs name to be sealed, whether or not this run uses them.
    pub secret_sources: BTreeSet<String>,
    pub allowances: Allowances,
    pub others: OtherConfigs,
    /// Whether it has no cluster since only the package's clones will have one.
    pub is_blueprint: bool,
    /// The file and index of each item that any config of the package reads.
    inputs: HashSet<(String, usize)>,
    input_files: HashSet<String>,
}

pub struct PlannedCluster {
    pub plan: Plan,
    pub pending: Pending,
    /// What its objects keep running.
    pub inventory: Inventory,
    pub history: History,
}

/// What the configs of a run say besides their clusters.
pub struct Declarations {
    pub inputs: InputNames,
    pub allowances: Allowances,
    pub others: OtherConfigs,
    pub is_blueprint: bool,
}

/// The items that configs name.
#[derive(Default)]
pub struct InputNames {
    pub secret_sources: BTreeSet<String>,
    /// Those with Helm values or variables.
    pub config_maps: BTreeSet<String>,
}

/// What the package's other configs say, which other runs of its pipeline render.
#[derive(Default)]
pub struct OtherConfigs {
    pub clusters: HashSet<String>,
    pub inputs: InputNames,
    /// The secret sources that those runs will seal: for other clusters, or for another part.
    pub sealed_sources: BTreeSet<String>,
    /// For each secret source, the keys that other clusters seal it to.
    pub recipients_by_source: HashMap<String, BTreeSet<String>>,
    pub hub_recipients: BTreeSet<String>,
    pub hub_resources: BTreeSet<String>,
    pub allowances: Vec<Allowances>,
}

impl InputNames {
    pub fn extend(&mut self, other: InputNames) {
        self.secret_sources.extend(other.secret_sources);
        self.config_maps.extend(other.config_maps);
    }
}

impl PlannedCluster {
    /// `stored` are the cluster's objects from the last render. `take_inventory` adds what such
    /// objects keep running.
    pub fn new(
        plan: Plan,
        mut pending: Pending,
        stored: &[Generated],
        take_inventory: fn(&[Generated], &Cluster, &mut Inventory),
        package: &Package<'_>,
    ) -> PlannedCluster {
        let cluster = &plan.cluster;
        let mut objects = Generated::planned(&pending.items);
        if cluster.is_absent() {
            // Its folder stays only to suspend what it has.
            objects.retain(|each| each.id.role() != Role::ClusterObject);
        }
        let mut inventory = plan.declared.clone();
        take_inventory(&objects, cluster, &mut inventory);

        let history = History::read(cluster, stored, package, take_inventory);
        pending.items.extend(history.next_record(&inventory, cluster, package));
        PlannedCluster { plan, pending, inventory, history }
    }

    pub fn cluster(&self) -> &Cluster {
        &self.plan.cluster
    }
}

impl Fleet {
    pub fn new(
        clusters: Vec<PlannedCluster>,
        declared: Declarations,
        package: &Package<'_>,
    ) -> Fleet {
        let Declarations {
            inputs: InputNames { mut secret_sources, config_maps },
            allowances,
            others,
            is_blueprint,
        } = declared;
        for each in &clusters {
            secret_sources.extend(each.pending.secret_sources().map(str::to_owned));
            secret_sources.extend(each.pending.unused_secret_sources.iter().cloned());
        }

        let mut inputs = HashSet::new();
        for (kind, own, of_others) in [
            ("Secret", &secret_sources, &others.inputs.secret_sources),
            ("ConfigMap", &config_maps, &others.inputs.config_maps),
        ] {
            let found = own.union(of_others).flat_map(|name| package.inputs_named(kind, name));
            inputs.extend(found.map(|(_, item)| (item.path.clone(), item.index)));
        }
        let input_files =
            clusters.iter().flat_map(|each| &each.plan.input_files).cloned().collect();
        Fleet { clusters, secret_sources, allowances, others, is_blueprint, inputs, input_files }
    }

    pub fn each_cluster(&self) -> impl Iterator<Item = &Cluster> + Clone {
        self.clusters.iter().map(PlannedCluster::cluster)
    }

    /// Whether a config reads the item: as a secret source, for its values, or as a definition.
    pub fn is_input(&self, item: &Item<'_>) -> bool {
        if self.input_files.contains(&item.path) {
            return true;
        }
        let is_possible = item.is_secret() || item.identity.is("", "ConfigMap");
        is_possible && self.inputs.contains(&(item.path.clone(), item.index))
    }

    /// Each run of a pipeline sees the whole package, so what one config allows of that holds for all.
    pub fn overrules(&self, diagnostic: &Diagnostic) -> bool {
        let allows = |allowances: &Allowances| allowances.overruling(diagnostic).is_some();
        allows(&self.allowances)
            || (diagnostic.cluster.is_none() && self.others.allowances.iter().any(allows))
    }

    /// Whether one of `diagnostics` is an error that no line of `allow` overrules.
    pub fn has_error(&self, diagnostics: &[Diagnostic]) -> bool {
        diagnostics.iter().any(|each| each.is_error() && !self.overrules(each))
    }
}
