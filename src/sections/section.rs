//! What a section has to implement.

use crate::api::flux::Dependency;
use crate::config;
use crate::config::rules::Rule;
use crate::diagnostic::Diagnostic;
use crate::layout::{ChosenNames, Scheme};
use crate::package::{Difference, Package};
use crate::plan::{Cluster, Contribution, Generated, Inventory, Plan};
use crate::yaml::Node;

/// What a section plans from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub config: &'a config::Cluster,
    pub cluster: &'a Cluster,
    pub package: &'a Package<'a>,
}

/// What a render has removed or changed for one cluster.
pub struct Removal<'a> {
    pub plan: &'a Plan,
    pub cluster: &'a Cluster,
    pub package: &'a Package<'a>,
    pub difference: &'a Difference,
}

/// A section's way to lay out a cluster, which then applies to all sections.
#[derive(Default)]
pub struct Convention {
    pub scheme: Scheme,
    /// The hub namespace of the steps, if the section sets one.
    pub namespace: Option<String>,
    pub provisioner: Option<Dependency>,
    pub names: ChosenNames,
    /// In place of `fleet.url`.
    pub fleet_url: Option<String>,
}

/// Implemented by the type of the section's field in the config.
pub trait Section {
    /// The rules of the checked types that the section defines.
    const RULES: &[(&str, Rule)] = &[];
    /// A cluster can have only one section that manages Flux.
    const MANAGES_FLUX: bool = false;
    /// Whether a config that has it goes without the default section.
    const REPLACES_DEFAULT: bool = true;
    /// Whether it delivers `spec.secrets` in its own steps.
    const DELIVERS_LISTED_SECRETS: bool = false;

    fn is_enabled(&self) -> bool {
        true
    }

    /// What it needs of another section, its steps name as a `Capability`.
    fn plan(&self, context: Context<'_>) -> Contribution;

    /// Adds what the section's own kinds among `objects` keep running.
    fn take_inventory(_objects: &[Generated], _cluster: &Cluster, _inventory: &mut Inventory) {}

    /// Says what stays behind when the section's objects are removed.
    fn removal_notes(_removal: &Removal<'_>) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// A section's name with nothing after it enables the section with its defaults.
    fn expand_shorthand(tree: &mut Node) {
        if tree.is_null() {
            *tree = Node::Map(Vec::new());
        }
    }

    /// Adapts the cluster's name. This is needed before the section can be decoded.
    fn cluster_name(_tree: &Node, name: String) -> String {
        name
    }

    fn convention(&self, _config: &config::Cluster, _package: &Package<'_>) -> Option<Convention> {
        None
    }
}
