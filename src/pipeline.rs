//! The whole flow, from a package and its configs to the changes that they call for.
//!
//! ```text
//! Package -> ClusterConfig -> Plan -> pending items -> sealed items -> Changes
//!           config/        sections/  delivery/       secrets/        merge/
//! ```

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use crate::config::{self, ConfigInput, Fleet, neighbours, schema};
use crate::delivery::{self, Prerequisite, Summary, delivery_of};
use crate::diagnostic::{Diagnostic, Severity, consolidate, has_error};
use crate::merge::shared_rules::{self, Reader};
use crate::merge::{self, Claims, Contents, Holdings, Surroundings, Update};
use crate::package::{Changes, Package};
use crate::parallel;
use crate::plan::{Cluster, Pending, PendingItem, Plan, Secret};
use crate::secrets::{self, Embedding, Keyring, Sealer, SecretFile, SecretSources};
use crate::sections::{self, Sections};

pub const JSON_SCHEMA: fn() -> serde_json::Value = schema::json_schema::<Sections>;
pub const CRD: fn() -> serde_json::Value = schema::crd::<Sections>;

/// Whether the config with this text may depend on the items next to it.
pub fn may_read_items(text: &str) -> bool {
    let of_sections = Sections::ITEM_FIELDS.iter().copied().flatten();
    config::ITEM_WORDS.iter().chain(of_sections).any(|word| text.contains(word))
}

/// Everything that a run takes from outside its input.
pub struct Environment<'e> {
    pub keyring: &'e Keyring,
    pub now: SystemTime,
    /// Called once for each finished cluster, with the number of clusters.
    pub progress: &'e (dyn Fn(usize) + Sync),
}

pub struct PlannedCluster {
    pub plan: Plan,
    pub prerequisites: Vec<Prerequisite>,
    pub pending: Pending,
    sections: Arc<Sections>,
}

pub struct Rendered {
    pub changes: Changes,
    pub clusters: Vec<Cluster>,
    pub holdings: Holdings,
    pub summary: Summary,
}

/// Plans every cluster, passes each to `then`, and runs all checks that need no ciphertext.
///
/// Returns `None` if a field is invalid. Other errors do not stop it, so that they come together.
pub fn plan<T: Send>(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    diagnostics: &mut Vec<Diagnostic>,
    then: impl Fn(PlannedCluster, usize) -> T + Sync,
) -> Option<(Fleet<T>, Holdings)> {
    let Fleet { clusters, secret_sources } =
        config::load::<Sections>(configs, package, diagnostics)?;
    let total = clusters.len();
    let planned = parallel::map_reporting(clusters, diagnostics, |config| {
        let mut found = Vec::new();
        let mut plan = sections::plan(&config, package, &mut found);
        let delivery = delivery_of(&plan.cluster);
        delivery.adapt(&mut plan, &mut found);
        let mut pending = delivery::pending_items(&plan, delivery, &mut found);
        let patch_usage = std::mem::take(&mut pending.patch_usage);
        found.extend(secrets::check_new_key(&plan.cluster, &pending, package));
        let (claims, found) =
            (Claims::of(&plan, &pending, package.host), plan.cluster.locate_all(found));
        let prerequisites = delivery.prerequisites(&plan);
        let cluster = PlannedCluster { plan, prerequisites, pending, sections: config.sections };
        (((claims, patch_usage), then(cluster, total)), found)
    });
    let ((claims, patch_usage), clusters): ((Vec<Claims>, Vec<_>), Vec<T>) =
        planned.into_iter().collect();
    diagnostics.extend(delivery::unused_patches(patch_usage.iter().flatten()));
    diagnostics.extend(merge::collisions(&claims, package));
    Some((Fleet { clusters, secret_sources }, Holdings::of(claims, package)))
}

/// Plans, seals and merges. Nothing changes if there is an error among `diagnostics`.
pub fn render(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    environment: &Environment<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Rendered {
    let rendered = try_render(package, configs, environment, diagnostics);
    consolidate(diagnostics);
    rendered.filter(|_| !has_error(diagnostics)).unwrap_or_else(|| Rendered {
        changes: Changes::none(package.items.len()),
        clusters: Vec::new(),
        holdings: Holdings::default(),
        summary: Summary::default(),
    })
}

/// Plans and seals, for a config that keeps its own Secrets. Of `files`, it takes those that it names.
pub fn embed(
    package: &Package<'_>,
    config: ConfigInput,
    files: &[SecretFile],
    environment: &Environment<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Embedding> {
    let planned = plan(package, vec![config], diagnostics, |cluster, _| cluster);
    // The warnings are about files, and the config may be for a host that has none.
    diagnostics.retain(|found| found.severity != Severity::Warning);
    let (Fleet { clusters, mut secret_sources }, _) =
        planned.filter(|_| !has_error(diagnostics))?;
    let clusters: Vec<_> =
        clusters.iter().map(|each| (&each.plan.cluster, &each.pending)).collect();
    let sealer = Sealer::new(package, environment.keyring, environment.now);
    let items = clusters.iter().flat_map(|(_, pending)| &pending.items);
    let used = items.filter_map(|item| item.content.secret()).flat_map(Secret::secret_sources);
    secret_sources.extend(used.map(|(name, _)| name.to_owned()));
    let files: Vec<_> = files.iter().filter(|file| secret_sources.contains(file.name())).collect();
    secrets::embed(&clusters, &files, &sealer, diagnostics)
}

fn try_render(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    environment: &Environment<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Rendered> {
    let sealer = Sealer::new(package, environment.keyring, environment.now);
    let (mut sources, surroundings) = (SecretSources::new(&sealer), Surroundings::of(package));
    let finish = |cluster: PlannedCluster, sources: &SecretSources<'_>, total: usize| {
        (environment.progress)(total);
        seal_and_compare(cluster, sources, &surroundings, package)
    };

    // A cluster without secret sources is finished at once, so that its plan can be freed.
    let (mut fleet, holdings) = plan(package, configs, diagnostics, |cluster, total| {
        match SecretSources::are_used_by(&cluster.pending) {
            true => Stage::Waiting(cluster.into()),
            false => Stage::Finished(finish(cluster, &sources, total).into()),
        }
    })?;
    let other_recipients = |own: &HashSet<&str>| neighbours::recipients::<Sections>(package, own);
    sources.prepare(fleet.clusters.iter().map(Stage::pending), other_recipients, diagnostics);
    let total = fleet.clusters.len();
    let mut finished = parallel::map(fleet.clusters, |stage| match stage {
        Stage::Waiting(cluster) => finish(*cluster, &sources, total),
        Stage::Finished(finished) => *finished,
    });

    let summary = Summary::of(
        finished.iter_mut().map(|each| (&each.cluster, std::mem::take(&mut each.prerequisites))),
    );
    let (mut clusters, mut updates) = (Vec::with_capacity(total), Vec::with_capacity(total));
    let (mut readers, mut synced_folders) = (Vec::with_capacity(total), BTreeSet::new());
    for each in finished {
        clusters.push(each.cluster);
        updates.push(each.update);
        let users = each.reader.folders.iter().filter(|folder| folder.entry.is_some());
        synced_folders.extend(users.map(|folder| folder.path.clone()));
        readers.push(each.reader);
        fleet.secret_sources.extend(each.unused_secret_sources);
        diagnostics
            .extend(each.diagnostics.into_iter().filter(|found| !sources.has_outdated(found)));
    }
    let names = clusters.iter().map(|cluster| cluster.name.as_str()).collect();
    let contents = Contents {
        package,
        synced_folders,
        secret_sources: &fleet.secret_sources,
        clusters: names,
    };
    let mut changes = merge_package(&contents, &clusters, updates, sources, diagnostics);
    shared_rules::update(package, &clusters, &readers, &mut changes);
    Some(Rendered { changes, clusters, holdings, summary })
}

/// The checks and changes that concern the package as a whole.
fn merge_package(
    contents: &Contents<'_>,
    clusters: &[Cluster],
    updates: Vec<Update>,
    sources: SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Changes {
    let package = contents.package;
    let forgotten = merge::forgotten_clusters(package, clusters, || {
        neighbours::cluster_names::<Sections>(package)
    });
    diagnostics.extend(merge::forgotten_notice(&forgotten));
    diagnostics.extend(secrets::left_out_of_rotation(&forgotten, clusters, package));
    let resources = contents.hub_resources(clusters);
    diagnostics.extend(secrets::unsealed_secrets(
        contents.secret_sources,
        &resources.entries,
        clusters,
        &sources,
    ));
    let other_patterns = || neighbours::hub_resources::<Sections>(package, &contents.clusters);
    merge::combine(
        contents,
        clusters,
        updates,
        resources,
        other_patterns,
        sources.into_rewritten(),
        diagnostics,
    )
}

enum Stage {
    Waiting(Box<PlannedCluster>),
    Finished(Box<FinishedCluster>),
}

impl Stage {
    fn pending(&self) -> (&Cluster, &[PendingItem]) {
        match self {
            Stage::Waiting(each) => (&each.plan.cluster, &each.pending.items),
            Stage::Finished(each) => (&each.cluster, &[]),
        }
    }
}

struct FinishedCluster {
    cluster: Cluster,
    prerequisites: Vec<(Prerequisite, bool)>,
    reader: Reader,
    unused_secret_sources: Vec<String>,
    update: Update,
    diagnostics: Vec<Diagnostic>,
}

fn seal_and_compare(
    planned: PlannedCluster,
    sources: &SecretSources<'_>,
    surroundings: &Surroundings<'_>,
    package: &Package<'_>,
) -> FinishedCluster {
    let PlannedCluster { plan: Plan { cluster, .. }, prerequisites, pending, sections } = planned;
    let mut found = Vec::new();
    let (sealed, public_key) = secrets::seal(&cluster, &pending, sources, &mut found);
    let (update, difference) =
        merge::compare(&cluster, sealed, &pending.synced_folders, surroundings, &mut found);
    found.extend(delivery_of(&cluster).removal_notices(&cluster, &difference));
    found.extend(sections.removal_notices(&cluster, &difference, package));
    let prerequisites = delivery::mark_new(prerequisites, &cluster, update.has_changes(), package);
    let Pending { synced_folders, unused_secret_sources, .. } = pending;
    FinishedCluster {
        diagnostics: cluster.locate_all(found),
        cluster,
        prerequisites,
        reader: Reader { folders: synced_folders, public_key },
        unused_secret_sources,
        update,
    }
}
