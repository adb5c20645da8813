//! All that the sections want for one cluster.

use indexmap::IndexMap;

use super::output::Output;
use super::secret::{Origin, Secret};
use super::step::{Content, Manifest, Step};
use super::{flux, k8s};
use crate::krm::Finding;
use crate::yaml::{Node, map};

/// The names and paths of a cluster's hub part.
pub struct Layout {
    /// What a step's Kustomization has before the step's name.
    pub step_prefix: String,
    pub hub_file: String,
    pub interval: &'static str,
    pub labels: Vec<(&'static str, String)>,
    pub namespace_step: &'static str,
}

impl Layout {
    pub fn standard(cluster: &str) -> Layout {
        Layout {
            step_prefix: format!("{cluster}-"),
            hub_file: format!("hub/{}", k8s::file_for(cluster)),
            interval: flux::DEFAULT_INTERVAL,
            labels: Vec::new(),
            namespace_step: "namespaces",
        }
    }
}

/// Who decrypts the sealed Secrets of a folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Opener {
    Cluster,
    Hub,
    Nobody,
}

/// A folder of the package, with the user's manifests, that is applied to the cluster.
pub struct SyncedFolder {
    pub path: String,
    pub opener: Opener,
    /// The entry of the config that names it, unless it is one of ours.
    pub named_by: Option<String>,
}

pub struct Plan {
    pub layout: Layout,
    pub steps: Vec<Step>,
    /// What belongs to no step: the cluster part, profile markers and the like.
    pub outputs: Vec<Output>,
    pub synced_folders: Vec<SyncedFolder>,
    /// The step that puts the cluster's kubeconfig on the hub, if one does.
    pub kubeconfig_step: Option<String>,
    /// What provisions the cluster, beside `cluster.dependsOn`.
    pub provisioned_by: Option<(String, String)>,
    /// The step that installs Flux, and with it Flux's namespace.
    pub flux_step: Option<String>,
    /// Operators that the hub must run, beside Flux.
    pub hub_operators: Vec<&'static str>,
    pub findings: Vec<Finding>,
}

impl Plan {
    pub fn new(cluster: &str) -> Plan {
        Plan {
            layout: Layout::standard(cluster),
            steps: Vec::new(),
            outputs: Vec::new(),
            synced_folders: Vec::new(),
            kubeconfig_step: None,
            provisioned_by: None,
            flux_step: None,
            hub_operators: Vec::new(),
            findings: Vec::new(),
        }
    }

    pub fn error(&mut self, field: impl Into<String>, cause: &str, remedy: &str) {
        self.findings.push(Finding::error(field, cause, remedy));
    }

    /// Adds a step, and gives what a later step has to come after.
    pub fn add(&mut self, step: Step) -> Vec<String> {
        let name = step.name.clone();
        self.steps.push(step);
        vec![name]
    }

    /// Has the namespace created, and gives the step that does it. One step creates them all, only
    /// where they are missing, and never prunes: a chart or a profile may own them as well.
    pub fn create_namespace(&mut self, namespace: &str) -> String {
        let name = self.layout.namespace_step;
        let is_ours = |step: &Step| step.name == name && !step.prune;
        let position = self.steps.iter().position(is_ours).unwrap_or_else(|| {
            let step = Step::new(name, "cluster", &[], Content::Manifests(Vec::new()));
            self.steps.push(Step { prune: false, ..step });
            self.steps.len() - 1
        });
        let annotations = Node::pairs([flux::NEVER_PRUNE, flux::CREATE_ONLY]);
        let metadata = map! {"name" => namespace, "annotations" => annotations};
        let object = map! {"apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata};
        let manifest = Manifest::object(namespace, object);
        if let Content::Manifests(manifests) = &mut self.steps[position].content
            && manifests.iter().all(|known| known.file != manifest.file)
        {
            manifests.push(manifest);
        }
        name.to_owned()
    }

    /// Adds the steps that bring `secrets` to the cluster: `<prefix>secrets` for the sealed ones,
    /// and `<prefix>copy-<name>` for each hub Secret, as Flux would substitute in what it decrypts.
    /// Namespaces other than `ready_namespace` are created first. Gives what comes before the next.
    pub fn add_secrets(
        &mut self,
        prefix: &str,
        after: &[String],
        ready_namespace: Option<&str>,
        secrets: Vec<Secret>,
    ) -> Vec<String> {
        let mut groups: IndexMap<String, Vec<Secret>> = IndexMap::new();
        for secret in secrets {
            let name = match &secret.origin {
                Origin::Copy { from, .. } => k8s::derived_name(format!("{prefix}copy-{from}")),
                _ => format!("{prefix}secrets"),
            };
            groups.entry(name).or_default().push(secret);
        }
        groups.sort_by(|_, a, _, b| is_copy(a).cmp(&is_copy(b)));
        let mut names = Vec::new();
        for (name, secrets) in groups {
            let mut after = after.to_vec();
            for namespace in secrets.iter().map(|secret| secret.namespace.as_str()) {
                if Some(namespace) != ready_namespace && !k8s::is_builtin_namespace(namespace) {
                    after.push(self.create_namespace(namespace));
                }
            }
            let field = secrets[0].field.clone();
            let content = Content::Manifests(secrets.into_iter().map(Manifest::from).collect());
            names.extend(self.add(Step::new(&name, &field, &after, content)));
        }
        if names.is_empty() { after.to_vec() } else { names }
    }
}

fn is_copy(group: &[Secret]) -> bool {
    matches!(group[0].origin, Origin::Copy { .. })
}
