//! Collects what the sections want for one cluster, and turns it into an ordered plan.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::Cluster;
use super::folders::{self, SyncedFolder};
use super::inventory::Inventory;
use super::item::{Destination, PendingItem};
use super::order::order;
use super::secret::Secret;
use super::step::{Artifact, Capability, Payload, Step, Target};
use super::substitution;
use crate::api::core::{Namespace, is_builtin_namespace};
use crate::api::flux::{CREATE_ONLY, NEVER_PRUNE, SourceReference};
use crate::api::meta::ObjectMeta;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout::{self, Role};
use crate::package::Package;

pub struct Plan {
    pub cluster: Cluster,
    /// Each step comes after those that it waits for.
    pub steps: Vec<Step>,
    /// What belongs to no step: the cluster part, the profiles' markers and the like.
    pub items: Vec<PendingItem>,
    pub synced_folders: Vec<SyncedFolder>,
    /// Where Flux's manifests are, whether or not a step installs them.
    pub flux_artifact: Artifact,
    /// The user's folder that the cluster's root Kustomization syncs.
    pub root_folder: Option<RootFolder>,
    /// The user's Secrets with which the hub pulls artifacts.
    pub pull_secrets: Vec<String>,
    /// The part of the inventory that no generated object shows.
    pub declared: Inventory,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RootFolder {
    pub source: SourceReference,
    pub url: String,
    pub path: String,
}

impl Plan {
    pub fn provides(&self, capability: &Capability) -> bool {
        self.steps.iter().any(|step| step.provides.contains(capability))
    }

    /// Whether the cluster gets a root Kustomization.
    pub fn has_root(&self) -> bool {
        self.root_folder.is_some()
            || self.items.iter().any(|item| item.destination == Destination::ClusterPart)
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
            flux_artifact: Artifact::default(),
            root_folder: None,
            pull_secrets: Vec::new(),
            declared: Inventory::default(),
        }
    }
}

pub struct Planner {
    pub steps: Vec<Step>,
    pub items: Vec<PendingItem>,
    pub synced_folders: Vec<SyncedFolder>,
    pub flux_artifact: Artifact,
    pub root_folder: Option<RootFolder>,
    pub pull_secrets: Vec<String>,
    pub declared: Inventory,
    /// Whether variables are filled in in a folder of another repository.
    pub substitutes_elsewhere: bool,
    pub diagnostics: Vec<Diagnostic>,
    namespace_step_name: &'static str,
    namespace_step: Option<usize>,
    created_namespaces: HashSet<String>,
}

impl Planner {
    pub fn new(cluster: &Cluster) -> Planner {
        Planner {
            steps: Vec::new(),
            items: Vec::new(),
            synced_folders: Vec::new(),
            flux_artifact: Artifact::default(),
            root_folder: None,
            pull_secrets: Vec::new(),
            declared: Inventory::default(),
            substitutes_elsewhere: false,
            diagnostics: Vec::new(),
            namespace_step_name: cluster.layout.namespace_step(),
            namespace_step: None,
            created_namespaces: HashSet::new(),
        }
    }

    pub fn error(&mut self, field: impl Into<FieldPath>, cause: &str, remedy: &str) {
        self.diagnostics.push(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field));
    }

    /// Returns the value, or reports the error so that planning can go on without it.
    pub fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// Adds a step, and returns the next step's dependencies.
    pub fn add(&mut self, step: Step) -> Vec<String> {
        let name = step.name.clone();
        self.steps.push(step);
        vec![name]
    }

    /// Plans a namespace, and returns the name of the step that creates it. One step creates all
    /// that are missing. It never changes or prunes one, since a chart or a profile may own it.
    pub fn create_namespace(&mut self, namespace: &str) -> String {
        let name = self.namespace_step_name;
        let position = *self.namespace_step.get_or_insert_with(|| {
            let step = Step::new(name, "cluster", &[], Payload::Objects(Vec::new()));
            self.steps.push(Step { prune: false, ..step });
            self.steps.len() - 1
        });
        let step = &mut self.steps[position];
        let capability = Capability::EmptyNamespace(namespace.to_owned());
        if let Payload::Objects(objects) = &mut step.payload
            && self.created_namespaces.insert(namespace.to_owned())
        {
            let metadata =
                ObjectMeta::new(namespace, "").annotated(NEVER_PRUNE).annotated(CREATE_ONLY);
            objects.push(Arc::new(Namespace { metadata }));
            step.provides.push(capability);
        }
        name.to_owned()
    }

    /// Adds a step that applies one Secret to the hub, and returns the next step's dependencies.
    pub fn add_hub_secret(&mut self, name: &str, secret: Secret) -> Vec<String> {
        let step = Step::new(name, secret.field.clone(), &[], Payload::secrets([secret]));
        self.add(Step { target: Target::Hub, requires: Vec::new(), ..step })
    }

    /// Adds the steps that deliver `secrets`, and returns their names.
    ///
    /// Sealed Secrets share the step `<prefix>secrets`. Each hub Secret that is copied gets a step
    /// `<prefix>copy-<name>`, since Flux would also substitute variables in what it decrypts.
    ///
    /// A Secret waits only for its namespace, which is created. `existing` is a namespace that other
    /// steps create, with their names. They may need a Secret themselves, so a Secret that is needed
    /// early does not wait for them.
    pub fn add_secrets(
        &mut self,
        prefix: &str,
        existing: Option<(&str, &[String])>,
        secrets: impl IntoIterator<Item = Secret>,
    ) -> Vec<String> {
        let mut groups: IndexMap<String, Vec<Secret>> = IndexMap::new();
        for secret in secrets {
            let name = layout::secrets_step(prefix, secret.copied_from());
            groups.entry(name).or_default().push(secret);
        }
        groups.sort_by_key(|_, group| group[0].copied_from().is_some());
        let mut names = Vec::new();
        for (name, secrets) in groups {
            let (mut requires, mut after): (_, &[String]) = (vec![Capability::Kubeconfig], &[]);
            let is_early = secrets.iter().any(|secret| secret.is_needed_early);
            let existing = existing.filter(|(_, providers)| providers.is_empty() || !is_early);
            for namespace in secrets.iter().map(|secret| secret.metadata.namespace.as_str()) {
                if let Some((_, providers)) = existing.filter(|(name, _)| *name == namespace) {
                    after = providers;
                } else if !is_builtin_namespace(namespace) {
                    self.create_namespace(namespace);
                    requires.push(Capability::EmptyNamespace(namespace.to_owned()));
                }
            }
            let step = Step::new(&name, secrets[0].field.clone(), after, Payload::secrets(secrets));
            names.extend(self.add(Step { requires, ..step }));
        }
        names
    }

    /// A step of the user's keeps this name, unless the generated one has it already.
    fn yield_namespace_step_name(&mut self, cluster: &Cluster, package: &Package<'_>) {
        let name = self.namespace_step_name;
        let is_stored = || {
            package.generated_for(&cluster.name).any(|(_, item)| {
                item.identity.is("", "Namespace")
                    && item.id().is_some_and(|id| id.role() == Role::StepObject { step: name })
            })
        };
        if let Some(position) = self.namespace_step
            && self.steps.iter().filter(|step| step.name == name).count() > 1
            && !is_stored()
        {
            let other = cluster.layout.other_namespace_step();
            self.steps[position].name.clone_from(&other);
            // Until the user's step was added, the name could only mean the generated one.
            let earlier = self.steps.iter_mut().take_while(|step| step.name != name);
            for step in earlier.filter(|step| !step.is_user_ordered) {
                step.after
                    .iter_mut()
                    .filter(|each| *each == name)
                    .for_each(|each| each.clone_from(&other));
            }
        }
    }

    fn check_substitution(
        &self,
        cluster: &Cluster,
        package: &Package<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let mut has_unseen = self.substitutes_elsewhere;
        for folder in self.synced_folders.iter().filter(|folder| folder.is_substituted) {
            has_unseen |= folder.entry.is_some() && !package.sees_folder(&folder.path);
            if package.has_user_files_below(&folder.path) {
                diagnostics.extend(substitution::check(folder, cluster, package));
            }
        }
        if has_unseen {
            diagnostics.extend(substitution::check_values(&cluster.variables));
        }
    }

    /// Orders the steps and checks the synced folders.
    pub fn finish(
        mut self,
        cluster: Cluster,
        package: &Package<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Plan {
        diagnostics.append(&mut self.diagnostics);
        self.yield_namespace_step_name(&cluster, package);
        self.check_substitution(&cluster, package, diagnostics);
        folders::check(&mut self.synced_folders, &cluster, package, diagnostics);
        let steps = order(std::mem::take(&mut self.steps), diagnostics);
        let Planner {
            items,
            synced_folders,
            flux_artifact,
            root_folder,
            pull_secrets,
            declared,
            ..
        } = self;
        Plan {
            cluster,
            steps,
            items,
            synced_folders,
            flux_artifact,
            root_folder,
            pull_secrets,
            declared,
        }
    }
}
