//! The document tree.

use std::hash::{BuildHasher, Hash, Hasher};

use compact_str::{CompactString, ToCompactString};
use foldhash::quality::FixedState;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_yaml::Value;

use super::scalar;

/// Most keys and values are short enough to need no allocation.
pub type Text = CompactString;

/// A YAML value. It may hold a secret, so only tests can print it with `Debug`.
#[derive(Clone, Default, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub enum Node {
    #[default]
    Null,
    Str(Text),
    /// Unquoted text that some reader takes for a number, a boolean or a date. It is kept as
    /// typed, so `1.10` and `0755` neither lose a digit nor change their meaning.
    Plain(Text),
    List(Vec<Node>),
    Map(Vec<(Text, Node)>),
}

// serde_yaml's values cannot keep a number as typed, and `Node::of` drops their nulls. A tree inside
// a typed value therefore passes through serde_yaml with these tags.
const PLAIN_TAG: &str = "plain";
const NULL_TAG: &str = "null";

static NULL: Node = Node::Null;

impl Node {
    /// The value that `text` has when it is written without quotes.
    pub fn unquoted(text: impl Into<Text>) -> Node {
        let text = text.into();
        match text.as_str() {
            "" | "~" | "null" | "Null" | "NULL" => Node::Null,
            token if scalar::may_be_typed(token) => Node::Plain(text),
            _ => Node::Str(text),
        }
    }

    pub fn pairs<K: ToCompactString, V: Into<Node>>(
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Node {
        let entry = |(key, value): (K, V)| (key.to_compact_string(), value.into());
        Node::Map(pairs.into_iter().map(entry).collect())
    }

    /// The tree of a typed value, without its `None` fields.
    pub fn of(value: &impl Serialize) -> Node {
        serde_yaml::to_value(value).expect("our types have no map keys that YAML refuses").into()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Node::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Node::Map(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Node::Str(text) | Node::Plain(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar's text; empty for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn is_true(&self) -> bool {
        self.text() == "true"
    }

    pub fn items(&self) -> &[Node] {
        match self {
            Node::List(items) => items,
            _ => &[],
        }
    }

    pub fn into_items(self) -> Vec<Node> {
        if let Node::List(items) = self { items } else { Vec::new() }
    }

    pub fn entries(&self) -> &[(Text, Node)] {
        match self {
            Node::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let (_, value) = self.entries().iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    /// The value under `key`. It is added if missing, and a node that is not a map becomes one.
    pub fn entry(&mut self, key: impl Into<Text>) -> &mut Node {
        let Node::Map(entries) = self else {
            *self = Node::Map(Vec::new());
            return self.entry(key);
        };
        let key = key.into();
        let position = entries.iter().position(|(name, _)| *name == key);
        let position = position.unwrap_or_else(|| {
            entries.push((key, Node::Null));
            entries.len() - 1
        });
        &mut entries[position].1
    }

    pub fn set(&mut self, key: impl Into<Text>, value: impl Into<Node>) {
        *self.entry(key) = value.into();
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let Node::Map(entries) = self else {
            return None;
        };
        let position = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(position).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Node) -> bool) {
        if let Node::Map(entries) = self {
            entries.retain(|(key, value)| keep(key, value));
        }
    }

    /// Merges `over` into this node. Maps are merged, and anything else is replaced.
    pub fn merge(&mut self, over: &Node) {
        match (&mut *self, over) {
            (Node::Map(entries), Node::Map(additions)) => {
                let mut merged: IndexMap<Text, Node> = entries.drain(..).collect();
                for (key, value) in additions {
                    merged.entry(key.clone()).or_default().merge(value);
                }
                entries.extend(merged);
            }
            _ => *self = over.clone(),
        }
    }

    /// The size of a copy in bytes, and the nesting depth.
    pub fn measure(&self) -> (usize, usize) {
        let mut weight = size_of::<Node>() + self.text().len();
        let mut height = 0;
        let items = self.items().iter().map(|item| (0, item));
        let values =
            self.entries().iter().map(|(key, value)| (size_of::<Text>() + key.len(), value));
        for (key_weight, child) in items.chain(values) {
            let (child_weight, child_height) = child.measure();
            weight += key_weight + child_weight;
            height = height.max(child_height + 1);
        }
        (weight, height)
    }

    /// A hash of the content. The order of keys does not count, nor do keys that `skip` accepts.
    pub fn fingerprint(&self, skip: &impl Fn(&str) -> bool) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        self.hash_into(&mut hasher, skip);
        hasher.finish()
    }

    fn hash_into(&self, hasher: &mut impl Hasher, skip: &impl Fn(&str) -> bool) {
        match self {
            Node::Null => hasher.write_u8(0),
            Node::Str(text) => (1u8, text).hash(hasher),
            Node::Plain(text) => (2u8, text).hash(hasher),
            Node::List(items) => {
                (3u8, items.len()).hash(hasher);
                for item in items.iter() {
                    item.hash_into(hasher, skip);
                }
            }
            Node::Map(entries) => {
                let mut sum = 0u64;
                for (key, value) in entries.iter().filter(|(key, _)| !skip(key)) {
                    let mut entry = FixedState::default().build_hasher();
                    entry.write(key.as_bytes());
                    value.hash_into(&mut entry, skip);
                    sum = sum.wrapping_add(entry.finish());
                }
                (4u8, sum).hash(hasher);
            }
        }
    }
}

/// A missing key returns null, so that lookups can be chained.
impl std::ops::Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Node {
        Node::Str(text.into())
    }
}

impl From<&String> for Node {
    fn from(text: &String) -> Node {
        text.as_str().into()
    }
}

impl From<String> for Node {
    fn from(text: String) -> Node {
        Node::Str(text.into())
    }
}

impl From<bool> for Node {
    fn from(value: bool) -> Node {
        Node::Plain(if value { "true" } else { "false" }.into())
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Node::Null => serializer.serialize_newtype_variant("Node", 0, NULL_TAG, &()),
            Node::Plain(text) => serializer.serialize_newtype_variant("Node", 1, PLAIN_TAG, text),
            Node::Str(text) => serializer.serialize_str(text),
            Node::List(items) => serializer.collect_seq(items),
            Node::Map(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Node {
        match value {
            Value::Null => Node::Null,
            Value::Bool(value) => value.into(),
            Value::Number(number) => Node::Plain(number.to_string().into()),
            Value::String(_) => Node::Str(into_text(value)),
            Value::Sequence(items) => Node::List(items.into_iter().map(Node::from).collect()),
            Value::Mapping(mapping) => {
                let mut entries = Vec::new();
                let present =
                    mapping.into_iter().filter(|(_, value)| !matches!(value, Value::Null));
                for (key, value) in present {
                    entries.push((into_text(key), value.into()));
                }
                Node::Map(entries)
            }
            Value::Tagged(tagged) if tagged.tag == PLAIN_TAG => {
                Node::Plain(into_text(tagged.value))
            }
            Value::Tagged(tagged) => tagged.value.into(),
        }
    }
}

fn into_text(value: Value) -> Text {
    match value {
        Value::String(text) => text.into(),
        other => Node::from(other).text().into(),
    }
}
