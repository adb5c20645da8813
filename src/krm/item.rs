//! One resource of the input: its untouched text, and a small summary of its content.

use super::identity::Identity;
use super::object::ObjectExt;
use super::{annotation, path};
use crate::yaml::{self, Entry, Node};

/// What a function wants to know of every item without parsing it a second time.
pub trait Summary {
    fn of(object: &Node, header: &Header) -> Self;
}

pub struct Header {
    pub identity: Identity,
    /// Relative to the package's folder. Empty if the host gives none.
    pub path: String,
    pub index: usize,
    /// Under `kpt fn render`, the folder on disk that `path` is relative to.
    pub package_path: String,
    pub is_selected: bool,
    pub is_krm: bool,
    pub is_local_config: bool,
}

impl Header {
    pub fn of(object: &Node) -> Header {
        let annotations = &object["metadata"]["annotations"];
        let get = |key: &str| annotations[key].as_str();
        let index = get(annotation::INDEX).or(get(annotation::LEGACY_INDEX));
        let file = get(annotation::PATH).or(get(annotation::LEGACY_PATH));
        Header {
            identity: Identity::of(object),
            path: path::join("", file.unwrap_or_default()),
            index: index.and_then(|index| index.parse().ok()).unwrap_or(0),
            package_path: get(annotation::PACKAGE_PATH).unwrap_or_default().to_owned(),
            is_selected: annotation::SELECTED.iter().any(|key| get(key).is_some()),
            is_krm: !object.api_version().is_empty() && !object.kind().is_empty(),
            is_local_config: get(annotation::LOCAL_CONFIG).is_some_and(|value| value != "false"),
        }
    }
}

pub struct Item<'a, S> {
    pub header: Header,
    pub marks: S,
    pub text: &'a str,
    /// Kept only if `text` cannot be parsed on its own.
    tree: Option<Node>,
    pub(super) anchor_owners: Vec<Option<usize>>,
}

impl<'a, S: Summary> Item<'a, S> {
    /// The document number `index` of `file`.
    pub fn in_file(text: &'a str, object: &Node, file: &str, index: usize) -> Self {
        let path = file.to_owned();
        let header = Header { path, index, package_path: String::new(), ..Header::of(object) };
        let (header, marks) = summarize(object, header);
        Item { header, marks, text, tree: None, anchor_owners: Vec::new() }
    }
}

pub(super) fn summarize<S: Summary>(object: &Node, header: Header) -> (Header, S) {
    let marks = S::of(object, &header);
    (header, marks)
}

impl<'a, S> Item<'a, S> {
    pub(super) fn in_list(entry: Entry<'a, (Header, S)>) -> Self {
        let Entry { text, value: (header, marks), tree, anchor_owners } = entry;
        Item { header, marks, text, tree, anchor_owners }
    }

    /// The whole object. Each call parses it again, since most items are never asked for it.
    pub fn object(&self) -> Node {
        let read = || match yaml::parse(self.text) {
            Ok(Node::List(mut entry)) => entry.pop().unwrap_or_default(),
            other => other.unwrap_or_default(),
        };
        self.tree.clone().unwrap_or_else(read)
    }

    /// Whether it is a `List`, as `kubectl get -o yaml` writes one.
    pub fn is_list(&self) -> bool {
        self.identity.kind.ends_with("List") && self.identity.name.is_empty()
    }

    /// The entries of a list, or else the object itself.
    pub fn objects(&self) -> Vec<Node> {
        let object = self.object();
        if self.is_list() { object["items"].items().to_vec() } else { vec![object] }
    }

    pub fn is_secret(&self) -> bool {
        self.identity.is("", "Secret")
    }

    /// The item's file, or its name if the host gives no paths.
    pub fn location(&self) -> String {
        match self.path.as_str() {
            "" => self.identity.to_string(),
            file => file.to_owned(),
        }
    }
}

impl<S> std::ops::Deref for Item<'_, S> {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.header
    }
}
