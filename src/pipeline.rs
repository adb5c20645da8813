//! The whole flow, from a package and its configs to the changes that they call for.
//! Each stage adds to `found` and goes on, so that one run reports every mistake.

use crate::check::{self, MergeContext, Reseal};
use crate::config::{self, ClusterConfig, ConfigInput};
use crate::delivery;
use crate::diagnostic::{Diagnostic, par_map};
use crate::merge::{self, Merged, Update};
use crate::package::Package;
use crate::plan::{Cluster, Fleet, Generated, Inventory, PlannedCluster, check_substitution};
use crate::secrets::{self, Sealer, SecretSources};
use crate::sections::{self, Sections};

type Found = Vec<Diagnostic>;

/// Decides what each cluster gets. Returns `None` if a field of a config is invalid.
/// With `preview`, a blueprint is planned as the clone of that name.
pub fn plan(
    package: &Package,
    configs: Vec<ConfigInput>,
    preview: Option<&str>,
    found: &mut Found,
) -> Option<Fleet> {
    check::package(package, found);
    let configs = config::load::<Sections>(configs, package, preview, found)?;
    let clusters = par_map(&configs.clusters, found, |config| plan_cluster(config, package));
    let fleet = Fleet::new(clusters, configs.declared, package);
    check::plan(&fleet, package, found);
    Some(fleet)
}

fn plan_cluster(config: &ClusterConfig<Sections>, package: &Package) -> (PlannedCluster, Found) {
    let mut found = Found::new();
    let mut plan = sections::plan(config, package, &mut found);
    let mut stored = Generated::stored(&plan.cluster.name, &plan.cluster.part, package);
    if plan.cluster.is_absent() && !package.host.keeps_output {
        stored = delivery::releases_of(sections::plan_as_present(config, package));
    }
    let pending = delivery::deliver(&mut plan, &stored, &mut found);
    let planned = PlannedCluster::new(plan, pending, &stored, take_inventory, package);
    found.extend(check_substitution(&planned, package));
    let found = planned.cluster().locate_all(found);
    (planned, found)
}

fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
    sections::take_inventory(objects, cluster, inventory);
    delivery::take_inventory(objects, inventory);
}

/// Seals the plan and compares it with the package. Also returns what `rekey` has to seal again.
pub fn render<'p>(
    package: &'p Package<'p>,
    fleet: &'p Fleet,
    sealer: &Sealer,
    found: &mut Found,
) -> (Merged<'p>, Vec<Reseal>) {
    let sources = SecretSources::prepare(fleet, sealer, found);
    let context = MergeContext::of(package);
    let updates = par_map(&fleet.clusters, found, |each| render_cluster(each, &sources, &context));
    let mut merged = merge::combine(package, fleet, updates, sources.into_rewritten(), found);
    secrets::finish_rotation(fleet, sealer, &mut merged.changes, found);
    let reseals = check::changes(&merged, &context, found);
    (merged, reseals)
}

fn render_cluster(
    planned: &PlannedCluster,
    sources: &SecretSources,
    context: &MergeContext,
) -> (Update, Found) {
    let mut found = Found::new();
    let sealed = secrets::seal(planned, sources, &mut found);
    check::items(planned, &sealed.items, context, &mut found);
    let packed = delivery::pack(sealed, planned.cluster(), context.package.host);
    let (update, difference) = merge::compare(planned, packed, context.package, &mut found);
    found.extend(delivery::removal_notes(planned.cluster(), &difference));
    found.extend(sections::removal_notes(&planned.plan, &difference, context.package));
    (update, planned.cluster().locate_all(found))
}
