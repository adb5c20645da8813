//! Builds what each site syncs, and then what the Kustomizations among those objects sync.
//! All sites go through each level together, so that they share their runs of Flux.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::builder::Builder;
use super::prepare::Prepared;
use super::site::Site;
use super::variables::VariableSources;
use crate::api::flux::KustomizationSpec;
use crate::api::meta::Spec;
use crate::api::views::{KustomizationView, SourceView};
use crate::diagnostic::Code;
use crate::plan::applied::{AppliedFolder, Manifest, Outcome, UNSEEN_VALUE};
use crate::plan::{Repository, Sync, Update};
use crate::workspace::has_same_name;
use crate::yaml::Node;

const MAX_DEPTH: usize = 32;
const MAX_FOLDERS: usize = 20_000;

/// The state of one site.
struct Walk<'w> {
    site: &'w Site,
    done: Vec<AppliedFolder>,
    /// The folders of the next level.
    next: Vec<AppliedFolder>,
    /// The generated Kustomizations that the root delivers, and so may patch.
    delivered: Vec<Sync>,
    known_ids: HashSet<String>,
    /// By namespace and name, the sources that fetch the fleet repository.
    fleet_sources: HashMap<(String, String), Repository>,
    variables: VariableSources,
}

/// A folder of the current level, and the position of its site.
type Visit = (usize, AppliedFolder);

/// Returns each site's folders, with parents first. `is_wanted` is given the site's position and a
/// folder whose inputs are known, and says whether to build it.
pub fn walk(
    builder: &mut Builder<'_>,
    sites: &[&Site],
    is_wanted: impl Fn(usize, &AppliedFolder) -> bool,
) -> Result<Vec<Vec<AppliedFolder>>> {
    let mut walks: Vec<Walk<'_>> = sites.iter().map(|site| Walk::new(site)).collect();
    for depth in 0.. {
        let mut level: Vec<Visit> = Vec::new();
        for (position, walk) in walks.iter_mut().enumerate() {
            ensure!(
                walk.next.is_empty() || (depth < MAX_DEPTH && walk.known_ids.len() <= MAX_FOLDERS),
                "the Flux Kustomizations of one cluster are past the limit of {MAX_DEPTH} levels or {MAX_FOLDERS} in all; look for one that creates copies of itself [{}]",
                Code::TOO_LARGE.name
            );
            level.extend(walk.next.drain(..).map(|folder| (position, folder)));
        }
        if level.is_empty() {
            break;
        }
        let prepared = find_inputs(builder, sites, &mut level);
        kustomize(builder, &mut level, &prepared, &is_wanted)?;
        for (position, folder) in &level {
            walks[*position].variables.learn(folder.templates.iter());
        }
        for (position, folder) in &mut level {
            walks[*position].variables.resolve(folder);
        }
        substitute(builder, &mut level)?;
        for (position, folder) in &mut level {
            add_common_metadata(folder);
            walks[*position].learn(folder);
        }
        for (position, folder) in level {
            walks[position].follow(folder);
        }
        for walk in &mut walks {
            walk.next.extend(walk.delivered.drain(..).map(|sync| AppliedFolder::new(sync, None)));
        }
    }
    Ok(walks.into_iter().map(|walk| walk.done).collect())
}

/// Returns, by their positions in `level`, the folders that only a build can tell more of.
fn find_inputs(
    builder: &mut Builder<'_>,
    sites: &[&Site],
    level: &mut [Visit],
) -> HashMap<usize, Arc<Prepared>> {
    let mut selections = Vec::new();
    for (index, (position, folder)) in level.iter_mut().enumerate() {
        if folder.sync.path.contains(UNSEEN_VALUE) {
            folder.outcome =
                Outcome::Unseen("its path has a variable that only the cluster knows".into());
            continue;
        }
        match sites[*position].select(&folder.sync) {
            Ok(selection) => selections.push((index, selection)),
            Err(outcome) => folder.outcome = outcome,
        }
    }
    let prepared = builder.prepare(&Vec::from_iter(selections.iter().map(|(_, each)| each)));
    let mut buildable = HashMap::new();
    for ((index, _), prepared) in selections.into_iter().zip(prepared) {
        let (position, folder) = &mut level[index];
        folder.inputs = Arc::clone(&prepared.inputs);
        match &prepared.outcome {
            Some(Outcome::Missing) => folder.outcome = sites[*position].missing_folder(),
            Some(known) => folder.outcome = known.clone(),
            None if folder.inputs.user_files().next().is_none() => {
                folder.outcome = Outcome::Built(Arc::default())
            }
            None => _ = buildable.insert(index, prepared),
        }
    }
    buildable
}

fn kustomize(
    builder: &mut Builder<'_>,
    level: &mut [Visit],
    prepared: &HashMap<usize, Arc<Prepared>>,
    is_wanted: impl Fn(usize, &AppliedFolder) -> bool,
) -> Result<()> {
    let no_settings = Node::Map(Vec::new());
    let mut indexes = Vec::new();
    let mut jobs = Vec::new();
    for (index, (position, folder)) in level.iter().enumerate() {
        if let Some(prepared) = prepared.get(&index)
            && is_wanted(*position, folder)
        {
            let settings =
                folder.sync.settings.as_ref().map_or(&no_settings, |each| &each.kustomize);
            indexes.push(index);
            jobs.push((&**prepared, settings));
        }
    }
    for (index, outcome) in indexes.into_iter().zip(builder.kustomize(&jobs)?) {
        let (_, folder) = &mut level[index];
        if let Outcome::Built(templates) = &outcome {
            folder.templates = Arc::clone(templates);
        }
        folder.outcome = outcome;
    }
    Ok(())
}

fn substitute(builder: &mut Builder<'_>, level: &mut [Visit]) -> Result<()> {
    let mut indexes = Vec::new();
    let mut jobs = Vec::new();
    for (index, (_, folder)) in level.iter().enumerate() {
        if let (Outcome::Built(templates), Some(variables)) = (&folder.outcome, &folder.variables) {
            indexes.push(index);
            jobs.push((templates, variables));
        }
    }
    for (index, outcome) in indexes.into_iter().zip(builder.substitute(&jobs)?) {
        level[index].1.outcome = outcome;
    }
    Ok(())
}

/// The controller adds it after substitution, and it may keep objects from being pruned.
fn add_common_metadata(folder: &mut AppliedFolder) {
    let Some(settings) = &folder.sync.settings else { return };
    if let Outcome::Built(manifests) = &mut folder.outcome
        && settings.common_metadata.is_map()
    {
        let extend = |manifest: &Arc<Manifest>| {
            let mut object = manifest.object.clone();
            object.entry("metadata").merge(&settings.common_metadata);
            Arc::new(manifest.with_object(object))
        };
        *manifests = Arc::new(manifests.iter().map(extend).collect());
    }
}

impl<'w> Walk<'w> {
    fn new(site: &'w Site) -> Walk<'w> {
        let (delivered, first): (Vec<Sync>, _) =
            site.syncs.iter().cloned().partition(|sync| sync.file.is_some());
        let mut variables = VariableSources::default();
        variables.learn(&site.variables);
        let mut walk = Walk {
            site,
            done: Vec::new(),
            next: first.into_iter().map(|sync| AppliedFolder::new(sync, None)).collect(),
            delivered,
            known_ids: site.syncs.iter().map(|sync| sync.id.clone()).collect(),
            fleet_sources: HashMap::from([(site.fleet_source.clone(), site.fleet.clone())]),
            variables,
        };
        if walk.next.is_empty() {
            walk.next.extend(walk.delivered.drain(..).map(|sync| AppliedFolder::new(sync, None)));
        }
        walk
    }

    /// Notes the folder's variables, and its sources of the fleet repository.
    fn learn(&mut self, folder: &AppliedFolder) {
        if folder.is_for_other_cluster() {
            return;
        }
        self.variables.learn(folder.manifests());
        let fleet = &self.site.fleet;
        for manifest in folder.manifests().filter(|each| each.identity.kind == "GitRepository") {
            let source = SourceView::of(&manifest.object);
            let is_same_revision = fleet.revision.is_empty() || source.revision == fleet.revision;
            if is_same_revision && source.url.is_some_and(|url| has_same_name(url, &fleet.url)) {
                let name =
                    (manifest.identity.namespace.to_string(), manifest.identity.name.to_string());
                let ignore = source.ignore.lines().map(str::to_owned).collect();
                self.fleet_sources.insert(name, Repository { ignore, ..fleet.clone() });
            }
        }
    }

    /// Queues the Kustomizations among the folder's objects.
    fn follow(&mut self, folder: AppliedFolder) {
        let mut definitions = Vec::new();
        if let Outcome::Built(manifests) = &folder.outcome
            && !folder.is_for_other_cluster()
        {
            definitions.extend(
                manifests.iter().filter(|each| KustomizationSpec::describes(&each.identity)),
            );
        }
        // A root that is only created becomes what its own folder says.
        let own = definitions.iter().find(|each| each.identity.to_string() == folder.sync.id);
        if let Some(own) = own
            && folder.sync.update == Update::Never
        {
            let mut sync = Sync { update: Update::Unordered, ..as_defined(&folder.sync, own) };
            sync.repository.ignore = self.sync_of(own).repository.ignore;
            return self.next.push(AppliedFolder::new(sync, None));
        }
        for definition in definitions {
            let id = definition.identity.to_string();
            if let Some(sync) = self.delivered.iter_mut().find(|sync| sync.id == id) {
                if definition.is_generated() {
                    *sync = as_defined(sync, definition);
                }
            } else if !definition.is_generated() && self.known_ids.insert(id) {
                let sync = self.sync_of(definition);
                self.next.push(AppliedFolder::new(sync, Some(Arc::clone(definition))));
            }
        }
        self.done.push(folder);
    }

    fn sync_of(&self, definition: &Manifest) -> Sync {
        let source = KustomizationView::of(&definition.object).source;
        let key = (source.namespace.to_owned(), source.name.to_owned());
        let fleet = if crate::api::source::KINDS.contains(&source.kind) {
            self.fleet_sources.get(&key)
        } else {
            None
        };
        let repository = Repository { source: key.1, ..fleet.cloned().unwrap_or_default() };
        Sync {
            kustomization: Some(definition.identity.name.to_string()),
            ..Sync::of_kustomization(&definition.object, repository)
        }
    }
}

/// A generated sync with the spec that a build gives it.
fn as_defined(generated: &Sync, definition: &Manifest) -> Sync {
    Sync {
        name: generated.name.clone(),
        kustomization: generated.kustomization.clone(),
        file: generated.file.clone(),
        field: generated.field.clone(),
        update: generated.update,
        ..Sync::of_kustomization(&definition.object, generated.repository.clone())
    }
}
