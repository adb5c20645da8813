//! A cluster or a hub: the folders that its generated objects sync, and where those are on disk.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::prepare::Selection;
use crate::api::flux_build::BuildSettings;
use crate::api::kustomization_file::KustomizationFile;
use crate::api::meta::Resource;
use crate::krm::path;
use crate::layout::{FLEET_SOURCE, LISTING};
use crate::ops::load::PlannedPackage;
use crate::package::Package;
use crate::plan::applied::{Manifest, Outcome};
use crate::plan::{
    Cluster, Content, Payload, Plan, PlannedCluster, Repository, Step, Sync, Target,
};
use crate::yaml::Node;

const HUB_RESOURCES: &str = "hub.resources";

pub struct Site {
    /// The top of the checkout, or else the package.
    root: PathBuf,
    is_checkout: bool,
    /// The package's folder: from `root`, from the folder that the user named, and as the config says.
    package: String,
    shown_package: String,
    declared_package: String,
    /// Whether a folder that the disk lacks is known to be missing from the fleet repository.
    is_in_fleet_repository: bool,
    pub(super) syncs: Vec<Sync>,
    /// The ids of those whose folders have only generated files.
    generated: HashSet<String>,
    /// For a hub, the user's entries in the package's kustomization.
    hub_resources: Option<Vec<String>>,
    /// The namespace and the name of the fleet repository's source.
    pub(super) fleet_source: (String, String),
    pub(super) fleet: Repository,
    /// The ConfigMap and the Secrets with variables that steps may deliver. A Secret has only its keys.
    pub(super) variables: Vec<Arc<Manifest>>,
}

impl Site {
    /// `syncs` are the generated ones.
    pub fn of_cluster(
        planned: &PlannedCluster,
        mut syncs: Vec<Sync>,
        at: &PlannedPackage<'_>,
    ) -> Site {
        let cluster = planned.cluster();
        let layout = &cluster.layout;
        syncs.extend(extended_steps(&planned.plan, at.package));
        let is_generated = |sync: &&Sync| {
            let folder = layout.in_package(&format!("/{}", sync.path));
            folder != "."
                && !at.package.has_user_files_below(&folder)
                && at.package.sees_folder(&folder)
        };
        let variables = planned.pending.items.iter().find_map(|item| match &item.content {
            Content::Object(object)
                if object.identity().is("", "ConfigMap")
                    && object.identity().name == layout.variables() =>
            {
                Some(Arc::new(Manifest::new(object.to_node(), String::new(), false)))
            }
            _ => None,
        });
        let variables =
            variables.into_iter().chain(delivered_secrets(&planned.plan, at.package)).collect();
        let mut site = Site::empty(cluster, at);
        let mut repositories = syncs.iter().map(|sync| &sync.repository);
        site.fleet_source = (layout.flux_namespace().to_owned(), layout.source(FLEET_SOURCE));
        if let Some(fleet) = repositories.find(|each| each.source == site.fleet_source.1) {
            site.fleet.ignore.clone_from(&fleet.ignore);
            site.fleet.revision.clone_from(&fleet.revision);
        }
        site.generated = syncs.iter().filter(is_generated).map(|sync| sync.id.clone()).collect();
        Site { syncs, variables, ..site }
    }

    /// The user's own objects on the hub. `None` if no hub syncs the package.
    pub fn of_hub(at: &PlannedPackage<'_>) -> Option<Site> {
        let mut clusters = at.clusters.iter().map(PlannedCluster::cluster);
        let cluster = clusters.find(|cluster| cluster.hub_syncs_package())?;
        let mut site = Site::empty(cluster, at);
        let source = &cluster.hub.source;
        let namespace = source.namespace.as_ref().unwrap_or(&cluster.hub.namespace);
        site.fleet_source = (namespace.clone(), source.name.clone());
        site.hub_resources = hub_resources(at.package);
        if site.hub_resources.as_ref().is_some_and(Vec::is_empty) {
            site.generated.insert(HUB_RESOURCES.to_owned());
        }
        site.syncs.push(Sync {
            id: HUB_RESOURCES.to_owned(),
            name: HUB_RESOURCES.to_owned(),
            repository: site.fleet.clone(),
            path: site.declared_package.clone(),
            prunes: true,
            decrypts: true,
            settings: Some(BuildSettings::default()),
            ..Sync::default()
        });
        Some(site)
    }

    fn empty(cluster: &Cluster, at: &PlannedPackage<'_>) -> Site {
        let url = cluster.fleet_url.clone().unwrap_or_default();
        let declared_package = cluster.layout.in_repository("");
        let folder = at.checkout.map(|checkout| checkout.path_of(at.folder)).unwrap_or_default();
        // What kustomize builds has no folder of its own, so its paths start where it says.
        let checkout_of_build = if at.package.host.has_files { None } else { at.checkout };
        let package = if checkout_of_build.is_some() { &declared_package } else { &folder };
        let is_in_fleet_repository = cluster.is_in_fleet_repository(at.package)
            || checkout_of_build.is_some_and(|checkout| checkout.is_clone_of(Some(&url)));
        Site {
            root: at.checkout.map_or(at.folder, |checkout| &checkout.root).to_owned(),
            is_checkout: at.checkout.is_some(),
            package: package.clone(),
            shown_package: path::join(at.path, &path::relative(&folder, package)),
            declared_package,
            is_in_fleet_repository,
            syncs: Vec::new(),
            generated: HashSet::new(),
            hub_resources: None,
            fleet_source: Default::default(),
            fleet: Repository { url, is_fleet: true, ..Repository::default() },
            variables: Vec::new(),
        }
    }

    /// The folder of a sync, or else what is known without looking at it.
    pub(super) fn select(&self, sync: &Sync) -> Result<Selection, Outcome> {
        let Repository { source, url, ignore, is_fleet, .. } = &sync.repository;
        if !is_fleet {
            let name = if url.is_empty() { format!("the source {source}") } else { url.clone() };
            return Err(Outcome::Unseen(format!("it is in {name}")));
        }
        if self.generated.contains(&sync.id) {
            return Err(Outcome::Built(Arc::default()));
        }
        if path::is_outside(&sync.path) {
            return Err(Outcome::Missing);
        }
        let folder = path::join(&self.package, &path::relative(&self.declared_package, &sync.path));
        if path::is_outside(&folder) {
            let place =
                if self.is_checkout { "checkout" } else { "package, which is in no Git checkout" };
            return Err(Outcome::Unseen(format!("its folder is outside the {place}")));
        }
        Ok(Selection {
            root: self.root.clone(),
            is_checkout: self.is_checkout,
            folder,
            resources: if sync.id == HUB_RESOURCES { self.hub_resources.clone() } else { None },
            components: sync.settings.as_ref().map(BuildSettings::components).unwrap_or_default(),
            ignore: ignore.clone(),
            fetches_remote_bases: false,
        })
    }

    /// What it means that the disk lacks a folder.
    pub(super) fn missing_folder(&self) -> Outcome {
        if self.is_in_fleet_repository {
            return Outcome::Missing;
        }
        Outcome::Unseen("this may not be the fleet repository, and lacks its folder".to_owned())
    }

    /// A file of a build, from the package.
    pub fn in_package(&self, file: &str) -> String {
        path::relative(&self.package, file)
    }

    /// A file of a build, from the folder that the user named.
    pub fn shown(&self, file: &str) -> String {
        let in_package = self.in_package(file);
        let shown = path::join(&self.shown_package, &in_package);
        if shown.is_empty() { ".".to_owned() } else { shown }
    }

    pub fn on_disk(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }
}

/// The steps in whose generated folders the user has put manifests for the cluster.
fn extended_steps(Plan { cluster, steps, .. }: &Plan, package: &Package<'_>) -> Vec<Sync> {
    let layout = &cluster.layout;
    if cluster.is_absent() || !package.has_user_files_below(&layout.steps_folder()) {
        return Vec::new();
    }
    let mut syncs = Vec::new();
    for step in steps.iter().filter(|step| step.target == Target::Cluster) {
        let folder = layout.step_folder(&step.name);
        let has_folder = matches!(step.payload, Payload::Objects(_) | Payload::Secrets(_));
        if has_folder && package.has_user_files_below(&folder) {
            syncs.push(Sync {
                id: folder.clone(),
                name: format!("the step {}", step.name),
                repository: Repository { is_fleet: true, ..Repository::default() },
                path: layout.in_repository(&folder),
                prunes: step.prune && layout.delivery.has_hub,
                decrypts: true,
                settings: Some(step.build_settings()),
                ..Sync::default()
            });
        }
    }
    syncs
}

/// `None` if the package's kustomization does more than list, and so has to be built whole.
fn hub_resources(package: &Package<'_>) -> Option<Vec<String>> {
    let mut files = path::KUSTOMIZATION_NAMES.iter().flat_map(|name| package.in_file(name));
    let Some((_, item)) = files.next() else { return Some(Vec::new()) };
    let object = item.object();
    let only_lists = ["apiVersion", "kind", "metadata", "resources"];
    if !object.entries().iter().all(|(key, _)| only_lists.contains(&key.as_str())) {
        return None;
    }
    let mut resources = KustomizationFile::of(&object).resources;
    resources.retain(|entry| {
        let entry = path::join("", entry);
        !package.is_generated_file(&entry) && !package.is_listing_file(&path::join(&entry, LISTING))
    });
    Some(resources)
}

fn delivered_secrets(plan: &Plan, package: &Package<'_>) -> Vec<Arc<Manifest>> {
    let mut all = Vec::new();
    for secret in
        plan.steps.iter().filter(|step| step.target == Target::Cluster).flat_map(Step::secrets)
    {
        if let Some(keys) = secret.keys(&plan.cluster, package) {
            let mut object = secret.without_values().to_node();
            object.set("data", Node::pairs(keys.iter().map(|key| (key, ""))));
            all.push(Arc::new(Manifest::new(object, String::new(), false)));
        }
    }
    all
}
