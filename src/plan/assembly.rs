//! Joins the contributions of a cluster's sections into one ordered plan.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::Cluster;
use super::contribution::{Contribution, NamespaceLabels};
use super::flux_install::FluxInstall;
use super::folders::{self, SyncedFolder};
use super::inventory::Inventory;
use super::item::{Destination, PendingItem};
use super::order::order;
use super::prerequisite::RootFolder;
use super::step::{Artifact, Capability, Payload, Step, Target};
use crate::api::core::Namespace;
use crate::api::meta::Resource;
use crate::diagnostic::Diagnostic;
use crate::krm::Identity;
use crate::layout::ItemId;
use crate::package::{Item, Package};
use crate::yaml::Node;

pub struct Plan {
    pub cluster: Cluster,
    /// Each step comes after those that it waits for.
    pub steps: Vec<Step>,
    /// What belongs to no step: the cluster part, the profiles' markers and the like.
    pub items: Vec<PendingItem>,
    pub synced_folders: Vec<SyncedFolder>,
    /// `None` without the `flux` section.
    pub flux: Option<FluxInstall>,
    /// Where Flux's manifests are, whether or not a step installs them.
    pub flux_artifact: Artifact,
    /// The user's folder that the cluster's root Kustomization syncs.
    pub root_folder: Option<RootFolder>,
    /// The user's Secrets with which the hub pulls artifacts.
    pub pull_secrets: Vec<String>,
    /// The part of the inventory that no generated object shows.
    pub declared: Inventory,
    /// These four are those of [`Contribution`].
    pub render_diagnostics: Vec<Diagnostic>,
    pub implied_objects: Vec<Node>,
    pub existing_secrets: Vec<Identity>,
    pub input_files: BTreeSet<String>,
    /// Whether variables are filled in in a folder of another repository.
    pub substitutes_elsewhere: bool,
}

impl Plan {
    /// The order of `contributions` only decides that of steps which do not depend on each other.
    pub fn assemble(
        cluster: Cluster,
        contributions: Vec<Contribution>,
        package: &Package<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Plan {
        let mut all = Contribution::new(&cluster);
        for contribution in contributions {
            append(&mut all, contribution);
        }
        diagnostics.append(&mut all.diagnostics);
        if let Some(position) = all.namespace_step {
            fill_namespace_step(&mut all.steps[position], &all.namespaces);
            yield_namespace_step_name(&mut all.steps, position, &cluster, package);
        }
        replace_defaults(&mut all.steps);
        folders::check(&mut all.synced_folders, &cluster, package, diagnostics);
        Plan {
            steps: order(all.steps, cluster.variables.budget(), diagnostics),
            cluster,
            items: all.items,
            synced_folders: all.synced_folders,
            flux: all.flux,
            flux_artifact: all.flux_artifact.unwrap_or_default(),
            root_folder: all.root_folder,
            pull_secrets: all.pull_secrets,
            declared: all.declared,
            render_diagnostics: all.render_diagnostics,
            implied_objects: all.implied_objects,
            existing_secrets: all.existing_secrets,
            input_files: all.input_files,
            substitutes_elsewhere: all.substitutes_elsewhere,
        }
    }

    pub fn provides(&self, capability: &Capability) -> bool {
        self.steps.iter().any(|step| step.provides.contains(capability))
    }

    /// The keys of a Secret on the cluster. `None` unless a step delivers it with known keys.
    pub fn keys_of(&self, secret: &Identity, package: &Package<'_>) -> Option<Vec<String>> {
        let steps = self.steps.iter().filter(|step| step.target == Target::Cluster);
        steps
            .flat_map(Step::secrets)
            .find(|each| each.identity() == *secret)?
            .keys(&self.cluster, package)
    }

    /// Whether the cluster gets a root Kustomization.
    pub fn has_root(&self) -> bool {
        self.root_folder.is_some()
            || self.items.iter().any(|item| item.destination == Destination::ClusterPart)
    }
}

fn append(all: &mut Contribution, mut next: Contribution) {
    // The cluster has one step for all namespaces.
    if let Some(position) = next.namespace_step {
        if all.namespace_step.is_some() {
            next.steps.remove(position);
        } else {
            all.namespace_step = Some(all.steps.len() + position);
        }
    }
    for (name, labels) in next.namespaces {
        all.namespaces.entry(name).or_default().extend(labels);
    }
    all.implied_objects.extend(next.implied_objects);
    all.existing_secrets.extend(next.existing_secrets);
    all.input_files.extend(next.input_files);
    all.steps.extend(next.steps);
    all.items.extend(next.items);
    all.synced_folders.extend(next.synced_folders);
    all.flux = all.flux.take().or(next.flux);
    all.flux_artifact = all.flux_artifact.take().or(next.flux_artifact);
    all.root_folder = all.root_folder.take().or(next.root_folder);
    all.pull_secrets.extend(next.pull_secrets);
    all.declared.syncs.extend(next.declared.syncs);
    all.declared.uninstalled.extend(next.declared.uninstalled);
    all.substitutes_elsewhere |= next.substitutes_elsewhere;
    all.diagnostics.extend(next.diagnostics);
    all.render_diagnostics.extend(next.render_diagnostics);
}

fn fill_namespace_step(step: &mut Step, namespaces: &IndexMap<String, NamespaceLabels>) {
    let mut objects: Vec<Arc<dyn Resource>> = Vec::new();
    for (name, NamespaceLabels { labels, are_kept }) in namespaces {
        let mut namespace =
            if *are_kept { Namespace::never_pruned(name) } else { Namespace::if_missing(name) };
        namespace.metadata.labels.clone_from(labels);
        objects.push(Arc::new(namespace));
        step.provides.push(Capability::EmptyNamespace(name.clone()));
    }
    step.payload = Payload::Objects(objects);
}

/// A step of the user's keeps this name, unless the generated one, at `position`, has it already.
fn yield_namespace_step_name(
    steps: &mut [Step],
    position: usize,
    cluster: &Cluster,
    package: &Package<'_>,
) {
    let name = cluster.layout.namespace_step();
    let is_taken = steps.iter().filter(|step| step.name == name).count() > 1;
    let is_its_object = |item: &Item<'_>| {
        item.identity.is("", "Namespace")
            && item.id().and_then(ItemId::step_of_object) == Some(name)
    };
    if !is_taken || package.generated_for(&cluster.name).any(|(_, item)| is_its_object(item)) {
        return;
    }
    let other = cluster.layout.other_namespace_step();
    steps[position].name.clone_from(&other);

    // Until the user's step was added, the name could only mean the generated one.
    let earlier = steps.iter_mut().take_while(|step| step.name != name);
    for step in earlier.filter(|step| !step.is_user_ordered) {
        for dependency in step.after.iter_mut().filter(|each| *each == name) {
            dependency.clone_from(&other);
        }
    }
}

/// Drops the default step, if another has taken its place.
fn replace_defaults(steps: &mut Vec<Step>) {
    let Some(position) = steps.iter().position(|step| step.is_default_for.is_some()) else {
        return;
    };
    let default = steps.remove(position);
    let is_replacement =
        |step: &&mut Step| default.is_default_for.iter().any(|each| step.provides.contains(each));
    match steps.iter_mut().find(is_replacement) {
        Some(step) => step.provides.extend(default.provides),
        None => steps.insert(position, default),
    }
}

#[cfg(test)]
impl Plan {
    /// A plan for [`Cluster::example`].
    pub fn example(steps: Vec<Step>) -> Plan {
        Plan {
            cluster: Cluster::example(),
            steps,
            items: Vec::new(),
            synced_folders: Vec::new(),
            flux: None,
            flux_artifact: Artifact::default(),
            root_folder: None,
            pull_secrets: Vec::new(),
            declared: Inventory::default(),
            render_diagnostics: Vec::new(),
            implied_objects: Vec::new(),
            existing_secrets: Vec::new(),
            input_files: BTreeSet::new(),
            substitutes_elsewhere: false,
        }
    }
}
