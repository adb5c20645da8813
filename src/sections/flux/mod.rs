//! Installs Flux, gives it credentials and a key, and points it at the cluster's folder.

mod cluster_part;
mod config;
mod conflicts;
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
mod sources;
mod sync;
#[cfg(test)]
mod tests;
mod version;

use self::cluster_part::ClusterPart;
pub use self::config::Flux;
use self::key_update::KeyUpdate;
use super::repository::Repository;
use super::repository_access::Connection;
use super::section::{Context, Convention, Removal, Section};
use crate::api::flux::NAMESPACE;
use crate::config::checked::text_of;
use crate::config::rules::Rule;
use crate::diagnostic::Diagnostic;
use crate::layout::{self, Part, Scheme};
use crate::plan::key::Guard;
use crate::plan::{Cluster, Contribution, Generated, Inventory, KeyEntries, Secret, Step};
use crate::yaml::Node;

impl Section for Flux {
    const RULES: &[(&str, Rule)] = config::RULES;
    const MANAGES_FLUX: bool = true;
    const DELIVERS_LISTED_SECRETS: bool = true;

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn plan(&self, context: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(context.cluster);

        let part = ClusterPart::new(self, context, &mut contribution);
        contribution.flux = Some(part.installation.describe());
        match &self.osm {
            Some(osm) => osm::plan(osm, &part, &mut contribution),
            None => plan_standard(&part, &mut contribution),
        }
        for step in &mut contribution.steps {
            if step.interval.is_none() {
                step.interval = text_of(&self.interval);
            }
        }
        contribution.diagnostics.extend(version::check(
            self,
            context.cluster,
            part.sources.repositories.values().filter_map(Repository::feature),
        ));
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

    fn convention(&self, config: &crate::config::Cluster) -> Option<Convention> {
        if let Some(osm) = &self.osm {
            return Some(osm::convention(osm, &config.name));
        }
        let root = text_of(&self.sync.name);
        let root_source = text_of(&self.sync.source);
        let scheme = Scheme::Standard { root, root_source };
        Some(Convention { scheme, namespace: None, provisioner: None })
    }
}

fn plan_standard(part: &ClusterPart<'_>, contribution: &mut Contribution) {
    let layout = part.layout();
    let root = part.sources.root();
    let installed = part.installation.add_steps(&[], contribution);
    let mut secrets = Vec::from_iter(plan_key(part.context, contribution));
    let connection =
        root.map(|root| root.connection(layout.root(), NAMESPACE, layout, contribution));
    let Connection { access, secrets: of_root } = connection.unwrap_or_default();
    secrets.extend(of_root);
    secrets.extend(part.plan(contribution));
    let delivered = contribution.add_secrets("", Some((NAMESPACE, &installed)), secrets);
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
