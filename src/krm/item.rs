//! One resource of a package: its untouched text under a small typed header.

use std::fmt;

use super::annotation::{self, is_bookkeeping};
use super::path;
use crate::yaml::{self, Entry, Node};

/// What tells one object on an API server from another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Identity {
    pub fn of(object: &Node) -> Identity {
        let api_version = object["apiVersion"].text();
        Identity {
            group: api_version.split_once('/').map_or("", |(group, _)| group).to_owned(),
            kind: object["kind"].text().to_owned(),
            namespace: object["metadata"]["namespace"].text().to_owned(),
            name: object["metadata"]["name"].text().to_owned(),
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(f, "{} {}", self.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}

/// The marks on an item that this function generated.
pub struct Owner {
    pub cluster: String,
    pub id: String,
    pub relies_on_key: bool,
    pub fingerprint: u64,
}

pub struct Header {
    pub identity: Identity,
    /// From the package's folder; empty where the host gives none.
    pub path: String,
    pub index: usize,
    /// Under `kpt fn render`, the folder on disk that `path` starts from.
    pub package_path: String,
    pub owner: Option<Owner>,
    /// Whether it is the `kustomization.yaml` that we keep at the top of a package.
    pub is_listing: bool,
    pub is_selected: bool,
    pub is_krm: bool,
    pub is_local_config: bool,
    pub is_sealed: bool,
    pub nephio_cluster: Option<String>,
    /// For a CRD, the group and kind that it defines.
    pub defines: Option<Box<[String; 2]>>,
}

impl Header {
    pub fn of(object: &Node) -> Header {
        let annotations = &object["metadata"]["annotations"];
        let get = |key: &str| annotations[key].as_str();
        let owner = get(annotation::CLUSTER).zip(get(annotation::ID));
        let index = get(annotation::INDEX).or(get(annotation::LEGACY_INDEX));
        let file = get(annotation::PATH).or(get(annotation::LEGACY_PATH));
        let nephio_label = object["metadata"]["labels"][annotation::NEPHIO_CLUSTER].as_str();
        Header {
            identity: Identity::of(object),
            path: path::join("", file.unwrap_or_default()),
            index: index.and_then(|index| index.parse().ok()).unwrap_or(0),
            package_path: get(annotation::PACKAGE_PATH).unwrap_or_default().to_owned(),
            owner: owner.map(|(cluster, id)| Owner {
                cluster: cluster.to_owned(),
                id: id.to_owned(),
                relies_on_key: get(annotation::KEY).is_some(),
                fingerprint: object.fingerprint(&is_bookkeeping),
            }),
            is_listing: get(annotation::ID) == Some(annotation::LISTING_ID),
            is_selected: get(annotation::SELECTED).is_some(),
            is_krm: !object["apiVersion"].text().is_empty() && !object["kind"].text().is_empty(),
            is_local_config: get(annotation::LOCAL_CONFIG).is_some_and(|value| value != "false"),
            is_sealed: object["sops"].is_map(),
            defines: (object["kind"].text() == "CustomResourceDefinition").then(|| {
                Box::new(
                    [&object["spec"]["group"], &object["spec"]["names"]["kind"]]
                        .map(|node| node.text().to_owned()),
                )
            }),
            nephio_cluster: get(annotation::NEPHIO_CLUSTER).or(nephio_label).map(str::to_owned),
        }
    }
}

pub struct Item<'a>(pub Entry<'a, Header>);

impl Item<'_> {
    /// The whole object. It is read again on each call: most items are never asked.
    pub fn object(&self) -> Node {
        let read = || match yaml::parse(self.0.text) {
            Ok(Node::List(mut entry)) => entry.pop().unwrap_or_default(),
            other => other.unwrap_or_default(),
        };
        self.0.tree.clone().unwrap_or_else(read)
    }

    pub fn is_secret(&self) -> bool {
        self.identity.is("", "Secret")
    }

    /// Our id for the item; empty for a user's.
    pub fn id(&self) -> &str {
        self.owner.as_ref().map_or("", |owner| &owner.id)
    }

    /// Where a user finds the item.
    pub fn place(&self) -> String {
        match self.path.as_str() {
            "" => self.identity.to_string(),
            file => file.to_owned(),
        }
    }
}

impl std::ops::Deref for Item<'_> {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.0.value
    }
}
