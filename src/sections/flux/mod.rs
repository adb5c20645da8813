//! Installs Flux, gives it credentials and a key, and points it at the cluster's folder.

mod cluster_part;
mod config;
mod conflicts;
mod defined;
mod defined_root;
mod definition;
mod disagreement;
mod install;
mod inventory;
mod key;
mod key_update;
mod manifests;
mod members;
mod mirror;
mod osm;
mod osm_config;
mod removal;
mod settings;
mod sources;
mod sync;
#[cfg(test)]
mod tests;
mod variables;
mod version;

use self::cluster_part::ClusterPart;
use self::config::FluxOwner;
use self::key_update::KeyUpdate;
use super::repository::Repository;
use super::section::{Context, Convention, Removal, Section};
use crate::api::source::Access;
use crate::config::checked::text_of;
use crate::config::rules::Rule;
use crate::diagnostic::Diagnostic;
use crate::layout::{self, ChosenNames, Part, Scheme};
use crate::package::Package;
use crate::plan::key::Guard;
use crate::plan::{Cluster, Contribution, Generated, Inventory, KeyEntries, Payload, Secret, Step};
use crate::yaml::Node;

pub use self::config::Flux;

impl Section for Flux {
    const RULES: &[(&str, Rule)] = config::RULES;
    const MANAGES_FLUX: bool = true;
    const DELIVERS_LISTED_SECRETS: bool = true;

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn plan(&self, context: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(context.cluster);

        let layout = &context.cluster.layout;
        if self.from.is_some() {
            defined::check_fields(self, layout, &mut contribution);
        }
        let Some(definition) =
            contribution.accept(definition::read(self, context.config, context.package))
        else {
            // Others may name the step, and should not fail for that too.
            contribution.add(Step::new(
                layout.flux_step(),
                definition::FIELD,
                &[],
                Payload::Objects(Vec::new()),
            ));
            return contribution;
        };
        contribution.input_files.extend(definition.iter().flat_map(|each| each.files.clone()));
        let part = ClusterPart::new(self, definition, context, &mut contribution);
        let install = part.installation.describe(part.definition.as_ref());
        match &self.osm {
            Some(osm) => osm::plan(osm, &part, &mut contribution),
            None => plan_standard(&part, &mut contribution),
        }
        for step in &mut contribution.steps {
            if step.interval.is_none() {
                step.interval = text_of(&self.interval);
            }
        }
        if part.has_own_objects() {
            let features = part.sources.repositories.values().filter_map(Repository::feature);
            contribution.diagnostics.extend(version::check(
                self,
                &install.version,
                context.cluster,
                features,
            ));
        }
        contribution.flux = Some(install);
        contribution
    }

    fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
        inventory::take(objects, cluster, inventory);
    }

    fn removal_notes(removal: &Removal<'_>) -> Vec<Diagnostic> {
        removal::notes(removal)
    }

    fn expand_shorthand(tree: &mut Node) {
        if tree.is_null() {
            *tree = Node::Map(Vec::new());
        } else if tree.get("osm").is_some_and(Node::is_null) {
            tree.set("osm", Node::Map(Vec::new()));
        }
    }

    fn cluster_name(tree: &Node, name: String) -> String {
        if tree["osm"].is_null() { name } else { layout::osm::cluster_name(&name) }
    }

    fn convention(
        &self,
        config: &crate::config::Cluster,
        package: &Package<'_>,
    ) -> Option<Convention> {
        let names =
            ChosenNames { variables: text_of(&self.vars_config_map), ..ChosenNames::default() };
        if let Some(osm) = &self.osm {
            return Some(Convention { names, ..osm::convention(osm, &config.name) });
        }
        let root = text_of(&self.sync.name);
        let root_source = text_of(&self.sync.source);
        let convention = Convention {
            scheme: Scheme::Standard { root, root_source },
            names,
            ..Convention::default()
        };
        // Planning reports why a definition cannot be read.
        match definition::read(self, config, package) {
            Ok(Some(definition)) => Some(defined_root::convention(&definition, config, convention)),
            _ => Some(convention),
        }
    }
}

fn plan_standard(part: &ClusterPart<'_>, contribution: &mut Contribution) {
    let layout = part.layout();
    let namespace = layout.flux_namespace();
    let to_create =
        if part.section.owner(layout) == FluxOwner::None { None } else { part.definition.as_ref() };
    let mut installed = part.installation.add_steps(&[], contribution);
    installed.extend(
        to_create
            .iter()
            .flat_map(|definition| defined::add_manifests(definition, layout, contribution)),
    );

    let mut secrets = Vec::new();
    if part.has_key_secret() {
        secrets.extend(plan_key(part.context, contribution));
    }
    let mut access = Access::default();
    if let Some(root) = part.defined_root() {
        secrets.extend(defined_root::plan(root, part, contribution));
    } else if let Some(root) = part.sources.root() {
        let connection = root.connection(layout.root(), namespace, layout, contribution);
        access = connection.access;
        secrets.extend(connection.secrets);
    }
    secrets.extend(part.plan(contribution));

    // The Secrets come before a FluxInstance, and so nothing has created their namespace yet.
    let instance = to_create.filter(|definition| definition.settings.has_operator);
    let existing = instance.is_none().then_some((namespace, &installed[..]));
    let mut delivered = contribution.add_secrets("", existing, secrets);
    if let Some(definition) = instance {
        if part.defined_root().is_some_and(|root| root.is_made_by_operator) {
            delivered.extend(sync::add_variables_step(layout, contribution));
        }
        installed = defined::add_instance(definition, &delivered, part, contribution);
    }

    let step = sync::step(&[installed, delivered].concat(), access, part, contribution);
    // A cluster that has never fetched holds one of the hub's workers for the whole timeout.
    contribution.add(Step { timeout: "1m".into(), ..step });
}

/// Returns the Secret that gives a new cluster its key.
fn plan_key(context: Context<'_>, contribution: &mut Contribution) -> Option<Secret> {
    let Some(ring) = key::ring(&Part::Step(key::creating_step()), context, contribution) else {
        return key::provided(context, contribution);
    };
    let secret = || key::generated(key::metadata(context), KeyEntries::FLUX, &ring);
    let guard = Guard::new(&key::metadata(context), &ring);
    let update = KeyUpdate {
        secret: secret(),
        entries: KeyEntries::FLUX,
        guard: guard.clone(),
        after: key::creating_step(),
    };
    update.plan(&ring, context.cluster, contribution);
    Some(key::create_only(secret(), guard))
}
