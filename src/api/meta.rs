//! What all objects have in common.

use std::any::Any;

use indexmap::IndexMap;
use serde::Serialize;

use crate::krm::Identity;
use crate::yaml::Node;

pub type StringMap = IndexMap<String, String>;

/// An object of any kind.
pub trait Resource: Any + Send + Sync {
    fn identity(&self) -> Identity;
    fn to_node(&self) -> Node;
}

impl dyn Resource {
    pub fn downcast<R: Resource>(&self) -> Option<&R> {
        (self as &dyn Any).downcast_ref()
    }
}

/// An object that has no type of its own.
impl Resource for Node {
    fn identity(&self) -> Identity {
        Identity::of(self)
    }

    fn to_node(&self) -> Node {
        self.clone()
    }
}

/// The `spec` of a kind.
pub trait Spec: Serialize + Send + Sync + 'static {
    const API_VERSION: &'static str;
    const KIND: &'static str;

    /// Whether `identity` is of this kind, in any version.
    fn describes(identity: &Identity) -> bool {
        let group = Self::API_VERSION.split_once('/').map_or("", |(group, _)| group);
        identity.is(group, Self::KIND)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Object<S> {
    api_version: &'static str,
    kind: &'static str,
    pub metadata: ObjectMeta,
    pub spec: S,
}

impl<S: Spec> Object<S> {
    pub fn new(metadata: ObjectMeta, spec: S) -> Self {
        Object { api_version: S::API_VERSION, kind: S::KIND, metadata, spec }
    }
}

impl<S: Spec> Resource for Object<S> {
    fn identity(&self) -> Identity {
        self.metadata.identity(S::API_VERSION, S::KIND)
    }

    fn to_node(&self) -> Node {
        Node::of(self)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectMeta {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Empty for a cluster-scoped object.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: StringMap,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owner_references: Vec<OwnerReference>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub annotations: StringMap,
}

impl ObjectMeta {
    pub fn new(name: &str, namespace: &str) -> ObjectMeta {
        ObjectMeta { name: name.to_owned(), namespace: namespace.to_owned(), ..Self::default() }
    }

    pub fn annotated(mut self, (key, value): (&str, &str)) -> ObjectMeta {
        self.annotations.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn labelled(mut self, (key, value): (&str, &str)) -> ObjectMeta {
        self.labels.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn identity(&self, api_version: &str, kind: &str) -> Identity {
        Identity::new(api_version, kind, &self.namespace, &self.name)
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
    pub block_owner_deletion: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct LocalObjectReference {
    pub name: String,
}

impl From<&str> for LocalObjectReference {
    fn from(name: &str) -> Self {
        LocalObjectReference { name: name.to_owned() }
    }
}

pub(super) fn is_false(value: &bool) -> bool {
    !value
}

/// An object with nothing but its identity.
pub fn stub(api_version: &str, kind: &str, namespace: &str, name: &str) -> Node {
    let metadata = Node::pairs(
        [("name", name), ("namespace", namespace)]
            .into_iter()
            .filter(|(_, value)| !value.is_empty()),
    );
    Node::pairs([("apiVersion", api_version.into()), ("kind", kind.into()), ("metadata", metadata)])
}
