//! kustomize's own file, and the patches and images that Flux passes on to it.

use serde::Serialize;

use super::meta::{ObjectMeta, Resource};
use crate::krm::Identity;
use crate::yaml::{self, Node};

const API_VERSION: &str = "kustomize.config.k8s.io/v1beta1";
const ARGUMENTS: &str = "/spec/template/spec/containers/0/args";
const KIND: &str = "Kustomization";

/// The fields that a `kustomization.yaml` may have.
pub const FIELDS: [&str; 34] = [
    "apiVersion",
    "kind",
    "metadata",
    "openapi",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "commonAnnotations",
    "patchesStrategicMerge",
    "patchesJson6902",
    "patches",
    "images",
    "imageTags",
    "replacements",
    "replicas",
    "vars",
    "sortOptions",
    "resources",
    "components",
    "crds",
    "bases",
    "configMapGenerator",
    "secretGenerator",
    "helmGlobals",
    "helmCharts",
    "helmChartInflationGenerator",
    "generatorOptions",
    "configurations",
    "generators",
    "transformers",
    "validators",
    "buildMetadata",
];

/// A `kustomization.yaml`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KustomizationFile {
    api_version: &'static str,
    kind: &'static str,
    metadata: Option<ObjectMeta>,
    resources: Vec<String>,
}

impl KustomizationFile {
    pub fn empty(metadata: Option<ObjectMeta>) -> Self {
        KustomizationFile { api_version: API_VERSION, kind: KIND, metadata, resources: Vec::new() }
    }
}

impl Resource for KustomizationFile {
    fn identity(&self) -> Identity {
        Identity::new(API_VERSION, KIND, "", "")
    }

    fn to_node(&self) -> Node {
        Node::of(self)
    }
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Patch {
    Targeted {
        target: Selector,
        patch: String,
    },
    /// An entry of `patches` that is passed on as it is.
    Verbatim(Node),
}

impl Patch {
    pub fn delete(target: Selector) -> Patch {
        let patch = "$patch: delete\napiVersion: v1\nkind: Any\nmetadata:\n  name: any\n";
        Patch::Targeted { target, patch: patch.to_owned() }
    }

    /// A JSON 6902 patch that adds an argument to the first container of each Deployment.
    pub fn add_argument(target: Selector, argument: &str) -> Patch {
        let patch = format!("- op: add\n  path: {ARGUMENTS}/-\n  value: {argument}\n");
        Patch::Targeted { target, patch }
    }

    pub fn remove_first_argument(target: Selector) -> Patch {
        Patch::Targeted { target, patch: format!("- op: remove\n  path: {ARGUMENTS}/0\n") }
    }

    /// A strategic merge patch that annotates every object that `target` selects.
    pub fn annotate(target: Selector, (key, value): (&str, &str)) -> Patch {
        // kustomize wants a kind and a name in the patch, and ignores both if there is a target.
        let metadata =
            Node::pairs([("annotations", Node::pairs([(key, value)])), ("name", "any".into())]);
        let kind = target.kind.unwrap_or("Any");
        let patch = Node::pairs([
            ("apiVersion", "v1".into()),
            ("kind", kind.into()),
            ("metadata", metadata),
        ]);
        Patch::Targeted { target, patch: yaml::to_yaml(&patch) }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Selector {
    kind: Option<&'static str>,
    name: Option<String>,
    label_selector: Option<String>,
}

impl Selector {
    pub fn everything() -> Selector {
        Selector::default().named(".*")
    }

    pub fn kind(kind: &'static str) -> Selector {
        Selector { kind: Some(kind), ..Selector::default() }
    }

    pub fn labels(selector: &str) -> Selector {
        Selector { label_selector: Some(selector.to_owned()), ..Selector::default() }
    }

    /// `pattern` is a regular expression.
    pub fn named(self, pattern: &str) -> Selector {
        Selector { name: Some(pattern.to_owned()), ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub name: String,
    pub new_name: String,
}

/// The files, folders and URLs that a kustomization builds.
pub fn entries(kustomization: &Node) -> impl Iterator<Item = &str> {
    ["resources", "bases", "components"]
        .iter()
        .flat_map(|key| kustomization[key].items())
        .map(Node::text)
}

pub fn is_remote(entry: &str) -> bool {
    entry.contains("://") || entry.starts_with("git@") || entry.starts_with("github.com/")
}

/// The objects of a kustomization's generators, without the hash in their names.
pub fn generated(kustomization: &Node) -> impl Iterator<Item = Identity> {
    [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")].into_iter().flat_map(
        |(key, kind)| {
            let new = kustomization[key]
                .items()
                .iter()
                .filter(|each| ["", "create"].contains(&each["behavior"].text()));
            new.map(move |each| {
                Identity::new("v1", kind, each["namespace"].text(), each["name"].text())
            })
        },
    )
}

pub fn renamed(mut object: Identity, kustomization: &Node) -> Identity {
    if !["Namespace", "CustomResourceDefinition", "APIService"].contains(&&*object.kind) {
        object.name =
            [kustomization["namePrefix"].text(), &object.name, kustomization["nameSuffix"].text()]
                .concat()
                .into();
    }
    in_namespace(object, kustomization["namespace"].text())
}

/// An empty `namespace` changes nothing. Without a cluster to ask, a kind's scope is told from its name.
pub fn in_namespace(mut object: Identity, namespace: &str) -> Identity {
    let is_cluster_wide = |kind: &str| {
        ["CustomResourceDefinition", "APIService", "PersistentVolume"].contains(&kind)
            || (kind.starts_with("Cluster") && kind != "Cluster")
            || ["Class", "WebhookConfiguration"].iter().any(|ending| kind.ends_with(ending))
    };
    match &*object.kind {
        kind if namespace.is_empty() || is_cluster_wide(kind) => {}
        "Namespace" => object.name = namespace.into(),
        _ => object.namespace = namespace.into(),
    }
    object
}
