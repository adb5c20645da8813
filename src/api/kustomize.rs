//! An empty `kustomization.yaml`, and the patches and images that Flux passes on to kustomize.

use serde::Serialize;

use super::meta::{ObjectMeta, Resource};
use crate::krm::Identity;
use crate::yaml::{self, Node};

const API_VERSION: &str = "kustomize.config.k8s.io/v1beta1";
const ARGUMENTS: &str = "/spec/template/spec/containers/0/args";
const KIND: &str = "Kustomization";

/// A `kustomization.yaml` that lists nothing yet.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EmptyKustomization {
    api_version: &'static str,
    kind: &'static str,
    metadata: Option<ObjectMeta>,
    resources: Vec<String>,
}

impl EmptyKustomization {
    pub fn empty(metadata: Option<ObjectMeta>) -> Self {
        EmptyKustomization { api_version: API_VERSION, kind: KIND, metadata, resources: Vec::new() }
    }
}

impl Resource for EmptyKustomization {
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

    /// A JSON 6902 patch that adds arguments to the first container of each Deployment.
    pub fn add_arguments(target: Selector, arguments: &[&str]) -> Patch {
        let add = |argument| format!("- op: add\n  path: {ARGUMENTS}/-\n  value: {argument}\n");
        Patch::Targeted { target, patch: arguments.iter().map(add).collect() }
    }

    pub fn remove_first_argument(target: Selector) -> Patch {
        Patch::Targeted { target, patch: format!("- op: remove\n  path: {ARGUMENTS}/0\n") }
    }

    /// A strategic merge patch that annotates every object that `target` selects.
    pub fn annotate(target: Selector, (key, value): (&str, &str)) -> Patch {
        // kustomize wants a kind and a name in the patch, and ignores both if there is a target.
        let metadata =
            Node::pairs([("annotations", Node::pairs([(key, value)])), ("name", "any".into())]);
        let kind = target.kind.as_deref().unwrap_or("Any");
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
    group: Option<String>,
    kind: Option<String>,
    name: Option<String>,
    label_selector: Option<String>,
}

impl Selector {
    pub fn everything() -> Selector {
        Selector::default().named(".*")
    }

    pub fn kind(kind: &str) -> Selector {
        Selector { kind: Some(kind.to_owned()), ..Selector::default() }
    }

    pub fn group(group: &str) -> Selector {
        Selector { group: Some(regex_lite::escape(group)), ..Selector::default() }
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
