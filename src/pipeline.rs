//! The whole flow, from a package and its configs to the changes that they call for.
//!
//! ```text
//! Package -> ClusterConfig -> Plan -> pending items -> sealed items -> Changes
//!           config/        sections/  delivery/       secrets/        merge/
//! ```

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::check::{self, Claims, ClusterView, Holdings, Reseal, Run, Surroundings};
use crate::config::{self, ClusterConfig, ConfigInput, Fleet, neighbours, schema};
use crate::delivery::{self, Prerequisite, Summary, delivery_of};
use crate::diagnostic::consolidate;
use crate::diagnostic::{Diagnostic, Severity, has_error};
use crate::merge::shared_rules::{self, Reader};
use crate::merge::{self, Contents, Update};
use crate::package::{Changes, Package};
use crate::plan::{
    Cluster, Generated, History, Inventory, Pending, PendingItem, Plan, Secret, budget,
};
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
    /// What its objects keep running.
    pub inventory: Inventory,
    pub history: History,
    sections: Arc<Sections>,
}

pub struct Rendered {
    pub changes: Changes,
    pub clusters: Vec<Cluster>,
    pub holdings: Holdings,
    pub summary: Summary,
    /// A note for each line of `allow` that overrules nothing.
    pub unused_allowances: Vec<Diagnostic>,
    /// The user's files that `rekey` has to seal again.
    pub reseals: Vec<Reseal>,
    pub clusters_with_generated_key: Vec<String>,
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
    let Fleet { clusters, secret_sources, mut allowances } =
        config::load::<Sections>(configs, package, diagnostics)?;
    let total = clusters.len();
    let planned: Vec<_> = clusters
        .into_par_iter()
        .map(|config| {
            let mut found = Vec::new();
            let mut cluster = plan_cluster(config, package, &mut found);
            let patch_usage = std::mem::take(&mut cluster.pending.patch_usage);
            let claims = Claims::of(&cluster.plan, &cluster.pending, package.host);
            let found = cluster.plan.cluster.locate_all(found);
            (((claims, patch_usage), then(cluster, total)), found)
        })
        .collect();
    let ((claims, patch_usage), clusters): ((Vec<Claims>, Vec<_>), Vec<T>) = planned
        .into_iter()
        .map(|(each, found)| {
            diagnostics.extend(found);
            each
        })
        .collect();
    diagnostics.extend(delivery::unused_patches(patch_usage.iter().flatten()));
    diagnostics.extend(check::collisions(&claims, package));
    allowances.apply(diagnostics);
    Some((Fleet { clusters, secret_sources, allowances }, Holdings::of(claims, package)))
}

fn plan_cluster(
    config: ClusterConfig<Sections>,
    package: &Package<'_>,
    found: &mut Vec<Diagnostic>,
) -> PlannedCluster {
    let mut plan = sections::plan(&config, package, found);
    let stored = Generated::stored(&plan.cluster.name, &plan.cluster.part, package);
    let delivery = delivery_of(&plan.cluster);
    if plan.cluster.layout.delivery.has_hub {
        plan.steps.extend(delivery::kept_releases(&stored, &plan));
    }
    delivery.adapt(&mut plan, found);
    let mut pending = delivery::pending_items(&plan, delivery, found);
    found.extend(secrets::check_new_key(&plan.cluster, &pending, package));

    let cluster = &plan.cluster;
    let inventory =
        take_inventory(&Generated::planned(&pending.items), cluster, plan.declared.clone());
    let history = History::read(cluster, &stored, package, |objects| {
        take_inventory(objects, cluster, Inventory::default())
    });
    pending.items.extend(history.next_record(&inventory, cluster, package));
    if cluster.is_absent() {
        pending.items.extend(delivery::kept_cluster_folder(&stored));
    }
    let prerequisites = delivery.prerequisites(&plan);
    PlannedCluster { plan, prerequisites, pending, inventory, history, sections: config.sections }
}

fn take_inventory(objects: &[Generated], cluster: &Cluster, mut inventory: Inventory) -> Inventory {
    Sections::take_inventory(objects, cluster, &mut inventory);
    delivery::take_inventory(objects, &mut inventory);
    inventory
}

/// Plans, seals and merges. Nothing changes if there is an error among `diagnostics`.
pub fn render(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    environment: &Environment<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Rendered {
    let rendered = try_render(package, configs, environment, diagnostics);
    budget::keep_only_refusal(diagnostics);
    consolidate(diagnostics);
    rendered.filter(|_| !has_error(diagnostics)).unwrap_or_else(|| Rendered {
        changes: Changes::none(package.items.len()),
        clusters: Vec::new(),
        holdings: Holdings::default(),
        summary: Summary::default(),
        unused_allowances: Vec::new(),
        reseals: Vec::new(),
        clusters_with_generated_key: Vec::new(),
    })
}

/// The synced files that `rekey` has to seal again, for a config that only kustomize renders.
pub fn synced_reseals(
    package: &Package<'_>,
    config: ConfigInput,
    environment: &Environment<'_>,
) -> Vec<Reseal> {
    // The messages are about files that such a config never writes.
    let rendered = try_render(package, vec![config], environment, &mut Vec::new());
    let mut reseals = rendered.map_or(Vec::new(), |rendered| rendered.reseals);
    // Other files may belong to another overlay, whose keys this run does not know.
    reseals.retain(|reseal| reseal.has_reader);
    reseals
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
    budget::keep_only_refusal(diagnostics);
    // The warnings are about files, and the config may be for a host that has none.
    diagnostics.retain(|found| found.severity() != Severity::Warning);
    let (Fleet { clusters, mut secret_sources, .. }, _) =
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
    let mut finished: Vec<_> = fleet
        .clusters
        .into_par_iter()
        .map(|stage| match stage {
            Stage::Waiting(cluster) => finish(*cluster, &sources, total),
            Stage::Finished(finished) => *finished,
        })
        .collect();

    let summary = Summary::of(
        finished.iter_mut().map(|each| (&each.cluster, std::mem::take(&mut each.prerequisites))),
    );
    let (mut clusters, mut updates) = (Vec::with_capacity(total), Vec::with_capacity(total));
    let mut used_sources = Vec::with_capacity(total);
    let (mut readers, mut synced_folders) = (Vec::with_capacity(total), BTreeSet::new());
    for each in finished {
        clusters.push(each.cluster);
        updates.push(each.update);
        let users = each.reader.folders.iter().filter(|folder| folder.entry.is_some());
        synced_folders.extend(users.map(|folder| folder.path.clone()));
        readers.push(each.reader);
        fleet.secret_sources.extend(each.unused_secret_sources);
        diagnostics.extend(each.diagnostics);
        used_sources.push(each.secret_sources);
    }
    // A cluster that is renamed is not retired, although its old name is.
    let old_names: HashSet<&str> =
        clusters.iter().filter_map(|each| each.predecessor(package)).collect();
    diagnostics.retain(|found| {
        !found.is_note() || found.cluster.as_deref().is_none_or(|name| !old_names.contains(name))
    });
    let names = clusters.iter().map(|cluster| cluster.name.as_str()).collect();
    let contents = Contents {
        package,
        synced_folders,
        secret_sources: &fleet.secret_sources,
        clusters: names,
    };
    let forgotten = merge::departed_clusters(package, &clusters, || {
        neighbours::cluster_names::<Sections>(package)
    });
    updates.extend(forgotten.iter().filter_map(|cluster| merge::remove_retired(cluster, package)));

    let resources = contents.hub_resources(&clusters);
    let hub_resources = resources.entries.clone();

    let other_patterns = || neighbours::hub_resources::<Sections>(package, &contents.clusters);
    let (mut changes, listing) = merge::combine(
        &contents,
        &clusters,
        updates,
        resources,
        other_patterns,
        sources.into_rewritten(),
        diagnostics,
    );
    shared_rules::update(package, &clusters, &readers, &mut changes);

    let other_recipients = || neighbours::hub_recipients::<Sections>(package, &contents.clusters);
    secrets::finish_rotation(&clusters, &other_recipients, &sealer, &mut changes, diagnostics);

    fleet.allowances.apply(diagnostics);
    let views = clusters.iter().zip(&readers).zip(&used_sources).map(
        |((cluster, reader), secret_sources)| ClusterView {
            cluster,
            synced_folders: &reader.folders,
            public_keys: &reader.public_keys,
            secret_sources,
        },
    );
    let run = Run {
        package,
        changes: &changes,
        listing: listing.as_ref(),
        contents: &contents,
        clusters: views.collect(),
        secret_sources: &fleet.secret_sources,
        hub_resources: &hub_resources,
        forgotten: &forgotten,
        other_recipients: &other_recipients,
        other_secret_sources: &|| neighbours::secret_sources::<Sections>(package, &clusters),
        has_failed: has_error(diagnostics),
    };
    let reseals = check::changes(&run, diagnostics);

    fleet.allowances.apply(diagnostics);
    // Each run of a pipeline sees the whole package, so what one config allows holds for all.
    if diagnostics.iter().any(|found| found.allowance.is_some() && found.cluster.is_none()) {
        let (mut of_package, of_clusters) =
            diagnostics.drain(..).partition(|found| found.cluster.is_none());
        for mut allowances in neighbours::allowances::<Sections>(package) {
            allowances.apply(&mut of_package);
        }
        *diagnostics = [of_clusters, of_package].concat();
    }
    let unused_allowances = fleet.allowances.unused();
    let mut clusters_with_generated_key = Vec::new();
    for (cluster, reader) in clusters.iter().zip(&readers) {
        if cluster.provided_key.is_none() && !reader.public_keys.is_empty() {
            clusters_with_generated_key.push(cluster.name.clone());
        }
    }
    Some(Rendered {
        changes,
        clusters,
        holdings,
        summary,
        unused_allowances,
        reseals,
        clusters_with_generated_key,
    })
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
    secret_sources: Vec<String>,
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
    let PlannedCluster {
        plan: Plan { cluster, .. },
        prerequisites,
        pending,
        inventory,
        history,
        sections,
    } = planned;
    let mut found = check::prune::check(&history, &inventory, &cluster, package);
    let (sealed, public_keys) = secrets::seal(&cluster, &pending, sources, &mut found);
    surroundings.check(&sealed, &cluster, &pending.synced_folders, &mut found);
    let (update, difference) = merge::compare(&cluster, sealed, package, &mut found);
    found.extend(surroundings.check_removed(&update.vacated_files));
    found.extend(delivery_of(&cluster).removal_notes(&cluster, &difference));
    found.extend(sections.removal_notes(&cluster, &difference, package));
    let prerequisites = delivery::mark_new(prerequisites, &cluster, update.has_changes(), package);
    let used = pending
        .items
        .iter()
        .filter_map(|item| item.content.secret())
        .flat_map(Secret::secret_sources);
    let secret_sources = used.map(|(name, _)| name.to_owned()).collect();
    let Pending { synced_folders, unused_secret_sources, .. } = pending;
    FinishedCluster {
        diagnostics: cluster.locate_all(found),
        cluster,
        prerequisites,
        reader: Reader { folders: synced_folders, public_keys },
        secret_sources,
        unused_secret_sources,
        update,
    }
}
