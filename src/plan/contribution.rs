//! What one section wants for a cluster. It cannot see what the others want.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::cluster::Cluster;
use super::flux_install::FluxInstall;
use super::folders::SyncedFolder;
use super::inventory::Inventory;
use super::item::PendingItem;
use super::prerequisite::RootFolder;
use super::secret::{Origin, Secret};
use super::step::{Artifact, Capability, Payload, Step};
use crate::api::core::is_builtin_namespace;
use crate::api::meta::StringMap;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::Identity;
use crate::layout;
use crate::yaml::Node;

pub struct Contribution {
    pub steps: Vec<Step>,
    /// What belongs to no step.
    pub items: Vec<PendingItem>,
    pub synced_folders: Vec<SyncedFolder>,
    /// Only the section that manages Flux has these three.
    pub flux: Option<FluxInstall>,
    pub flux_artifact: Option<Artifact>,
    pub root_folder: Option<RootFolder>,
    pub pull_secrets: Vec<String>,
    pub declared: Inventory,
    /// The objects that something other than a step makes on the cluster, as the config asks for.
    pub implied_objects: Vec<Node>,
    /// The Secrets that the config leaves to others.
    pub existing_secrets: Vec<Identity>,
    /// The user's files that it has been planned from, besides the config.
    pub input_files: BTreeSet<String>,
    /// Whether variables are filled in in a folder of another repository.
    pub substitutes_elsewhere: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The mistakes that only a render reports. The plan stays usable, so that `diff` can show their fix.
    pub render_diagnostics: Vec<Diagnostic>,
    /// The position of the step that creates `namespaces`. It has no objects yet.
    pub(super) namespace_step: Option<usize>,
    pub(super) namespaces: IndexMap<String, NamespaceLabels>,
    namespace_step_name: &'static str,
}

#[derive(Default)]
pub struct NamespaceLabels {
    pub labels: StringMap,
    /// Whether they are kept applied. Otherwise only a new namespace gets them.
    pub are_kept: bool,
}

impl NamespaceLabels {
    pub(super) fn extend(&mut self, other: NamespaceLabels) {
        self.labels.extend(other.labels);
        self.are_kept |= other.are_kept;
    }
}

impl Contribution {
    pub fn new(cluster: &Cluster) -> Contribution {
        Contribution {
            steps: Vec::new(),
            items: Vec::new(),
            synced_folders: Vec::new(),
            flux: None,
            flux_artifact: None,
            root_folder: None,
            pull_secrets: Vec::new(),
            declared: Inventory::default(),
            implied_objects: Vec::new(),
            existing_secrets: Vec::new(),
            input_files: BTreeSet::new(),
            substitutes_elsewhere: false,
            diagnostics: Vec::new(),
            render_diagnostics: Vec::new(),
            namespace_step_name: cluster.layout.namespace_step(),
            namespace_step: None,
            namespaces: IndexMap::new(),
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
        if self.namespace_step.is_none() {
            self.namespace_step = Some(self.steps.len());
            let step =
                Step::new(self.namespace_step_name, "cluster", &[], Payload::Objects(Vec::new()));
            self.steps.push(Step { prune: false, ..step });
        }
        self.namespaces.entry(namespace.to_owned()).or_default();
        self.namespace_step_name.to_owned()
    }

    /// Plans a namespace with labels.
    pub fn label_namespace(&mut self, namespace: &str, labels: NamespaceLabels) {
        self.create_namespace(namespace);
        self.namespaces[namespace].extend(labels);
    }

    fn leave_to_others(&mut self, secret: &Secret) {
        if let Some(key) = secret.added_key() {
            let cause = format!(
                "this Secret needs the key `{key}` from the config, and an existing one is not changed"
            );
            self.error(secret.field.key("existing"), &cause, "put that key in the Secret itself and remove it here, or use `seal`, `copy` or `env`");
        }
        self.existing_secrets.push(secret.identity());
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
            if matches!(secret.origin, Origin::Existing) {
                self.leave_to_others(&secret);
                continue;
            }
            let name = layout::secrets_step(prefix, secret.copied_from());
            groups.entry(name).or_default().push(secret);
        }
        groups.sort_by_key(|_, group| group[0].copied_from().is_some());
        let mut names = Vec::new();
        for (name, secrets) in groups {
            let mut requires = vec![Capability::Kubeconfig];
            let mut after: &[String] = &[];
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
            let early = secrets.iter().filter(|secret| secret.is_needed_early);
            let provides = early
                .map(|secret| Capability::EarlySecrets(secret.metadata.namespace.clone()))
                .collect();
            let step = Step::new(&name, secrets[0].field.clone(), after, Payload::secrets(secrets));
            names.extend(self.add(Step { provides, requires, ..step }));
        }
        names
    }
}
