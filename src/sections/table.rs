//! The table of sections. To add one, add its line here.

use schemars::JsonSchema;
use serde::Deserialize;

use super::section::{Context, Convention, Removal, Section};
use super::{
    aks, argocd, charts, cluster, credentials, flux, helm_passwords, hub_kubeconfig, kubeconfigs,
    packages,
};
use crate::config::checked::find_rule;
use crate::config::rules::Rule;
use crate::config::{self, ClusterConfig, SectionTable};
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::Part;
use crate::package::{Difference, Package};
use crate::plan::{Cluster, Contribution, Generated, Inventory, Plan, State};
use crate::yaml::Node;

/// The section of a config that has none.
const DEFAULT_SECTION: &str = "flux";

/// A new section would turn off the default `flux` section.
const FLUX_REMOVED: Code = Code::error("flux-removed");

macro_rules! sections {
    ($($(#[$doc:meta])* $field:ident: $section:ty,)*) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct Sections {
            $($(#[$doc])* $field: Option<$section>,)*
        }

        impl SectionTable for Sections {
            fn rule(type_name: &str) -> Option<Rule> {
                find_rule(&[$(<$section>::RULES),*], type_name)
            }

            fn expand_shorthand(tree: &mut Node) {
                $(if tree.get(stringify!($field)).is_some() {
                    <$section>::expand_shorthand(tree.entry(stringify!($field)));
                })*
            }

            fn add_default(tree: &mut Node) {
                let is_replaced = $((!tree[stringify!($field)].is_null() && <$section>::REPLACES_DEFAULT))||*;
                complete_default_section(tree, is_replaced);
            }

            fn cluster_name(tree: &Node, mut name: String) -> String {
                $(name = <$section>::cluster_name(&tree[stringify!($field)], name);)*
                name
            }
        }

        impl Sections {
            $(fn $field(&self) -> Option<&$section> {
                self.$field.as_ref().filter(|section| section.is_enabled())
            })*

            fn convention(&self, config: &config::Cluster, package: &Package<'_>) -> Option<Convention> {
                None$(.or_else(|| self.$field()?.convention(config, package)))*
            }

            fn flux_managers(&self) -> Vec<&'static str> {
                let all = [$((stringify!($field), <$section>::MANAGES_FLUX && self.$field().is_some())),*];
                all.into_iter().filter(|(_, manages)| *manages).map(|(name, _)| name).collect()
            }

            fn delivers_listed_secrets(&self) -> bool {
                $(<$section>::DELIVERS_LISTED_SECRETS && self.$field().is_some())||*
            }

            fn plan_each(&self, context: Context<'_>) -> Vec<Contribution> {
                [$(self.$field().map(|section| section.plan(context))),*].into_iter().flatten().collect()
            }
        }

        /// Adds what `objects` keep running. Sections that are not in the config are asked too.
        pub fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
            $(<$section>::take_inventory(objects, cluster, inventory);)*
        }

        /// Says what stays behind of the objects that a render removes.
        pub fn removal_notes(plan: &Plan, difference: &Difference, package: &Package<'_>) -> Vec<Diagnostic> {
            let removal = Removal { plan, cluster: &plan.cluster, package, difference };
            [$(<$section>::removal_notes(&removal)),*].concat()
        }
    };
}

sections! {
    /// Installs Flux and has the cluster sync itself. It is enabled if no section but `charts` is given. `false` is short for `{enabled: false}`.
    flux: flux::Flux,
    /// Installs Azure's Flux extension through Azure Service Operator.
    aks: aks::Aks,
    /// Installs kube-prometheus-stack, Argo CD and a first Application.
    argocd: argocd::Argocd,
    /// Kubeconfig Secrets to build for the hub.
    kubeconfigs: kubeconfigs::Kubeconfigs,
    /// Applies whole folders of manifests to the cluster.
    packages: packages::Packages,
    /// Helm charts to install, each as a step.
    charts: charts::Charts,
}

/// `is_replaced` says that the tree has a section which goes without the default one.
fn complete_default_section(tree: &mut Node, is_replaced: bool) {
    // A layer that sets it to null beside another section has said that it is not wanted.
    let is_declined = match tree.get(DEFAULT_SECTION) {
        Some(Node::Null) => is_replaced,
        Some(section) => section.text() == "false",
        None => false,
    };
    if is_declined {
        tree.set(DEFAULT_SECTION, Node::pairs([("enabled", false)]));
    } else if !is_replaced {
        tree.set(DEFAULT_SECTION, Node::Map(Vec::new()));
    }
}

/// Adding a section turns the default one off, which is rarely meant for a cluster that has it.
fn check_default_section(
    sections: &Sections,
    cluster: &Cluster,
    package: &Package<'_>,
) -> Option<Diagnostic> {
    let name = cluster.predecessor(package).unwrap_or(&cluster.name);
    let mut stored = package.generated_for(name).filter_map(|(_, item)| item.id());
    if sections.flux.is_some() || !stored.any(|id| id.is_sync_step() || id.is_in_sync_step()) {
        return None;
    }
    let cause = format!(
        "{} has had Flux so far, but beside another section it gets Flux only if the config says so",
        cluster.name
    );
    let remedy = "write `flux: {}` to keep it, or `flux: false` to stop managing it, which leaves everything running";
    Some(Diagnostic::new(FLUX_REMOVED, cause, remedy).at(DEFAULT_SECTION))
}

/// Plans every section of one cluster.
pub fn plan(
    config: &ClusterConfig<Sections>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Plan {
    let convention = config.sections.convention(&config.cluster, package);
    let cluster = cluster::resolve(&config.cluster, convention, package, diagnostics);
    plan_sections(cluster, config, package, diagnostics)
}

/// What a retired cluster would get if it were present. Its mistakes no longer matter.
pub fn plan_as_present(config: &ClusterConfig<Sections>, package: &Package<'_>) -> Plan {
    let convention = config.sections.convention(&config.cluster, package);
    let retired = cluster::resolve(&config.cluster, convention, package, &mut Vec::new());
    let cluster = Cluster { state: State::Present, part: Part::All, ..retired };
    plan_sections(cluster, config, package, &mut Vec::new())
}

fn plan_sections(
    cluster: Cluster,
    ClusterConfig { cluster: config, sections }: &ClusterConfig<Sections>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Plan {
    if let [first, second, ..] = sections.flux_managers()[..] {
        let cause = format!("`{second}` and `{first}` both install Flux");
        diagnostics
            .push(Diagnostic::new(Code::INVALID_FIELD, cause, "keep one of them").at(second));
    }
    let mut contributions = Vec::new();
    if !cluster.is_absent() {
        diagnostics.extend(check_default_section(sections, &cluster, package));
        let context = Context { config, cluster: &cluster, package };
        contributions.push(hub_kubeconfig::plan(context));
        contributions.push(helm_passwords::check_variables(&cluster));
        if !sections.delivers_listed_secrets() {
            contributions.push(plan_listed_secrets(context));
        }
        contributions.extend(sections.plan_each(context));
    }
    Plan::assemble(cluster, contributions, package, diagnostics)
}

fn plan_listed_secrets(context: Context<'_>) -> Contribution {
    let mut contribution = Contribution::new(context.cluster);
    let secrets = credentials::listed_secrets(&context.config.settings, &mut contribution);
    contribution.add_secrets("", None, secrets);
    contribution
}
