//! The document tree.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;
use serde::Serialize;
use serde_yaml::Value;

use super::scalar;

pub type Text = Cow<'static, str>;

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

/// Builds a map and leaves out null values, so an `Option` is an optional field.
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::yaml::Node::sparse([$(($key.into(), $crate::yaml::Node::from($value))),*])
    };
}
pub(crate) use map;

static NULL: Node = Node::Null;

impl Node {
    pub fn sparse<const N: usize>(entries: [(Text, Node); N]) -> Node {
        let mut kept = Vec::with_capacity(entries.iter().filter(|(_, v)| !v.is_null()).count());
        kept.extend(entries.into_iter().filter(|(_, value)| !value.is_null()));
        Node::Map(kept)
    }

    /// The value that `text` has when it stands unquoted.
    pub fn unquoted(text: String) -> Node {
        match text.as_str() {
            "" | "~" | "null" | "Null" | "NULL" => Node::Null,
            token if scalar::may_be_typed(token) => Node::Plain(text.into()),
            _ => Node::Str(text.into()),
        }
    }

    /// A list, or null in place of an empty one.
    pub fn list<T: Into<Node>>(items: impl IntoIterator<Item = T>) -> Node {
        Node::List(items.into_iter().map(Into::into).collect()).or_null()
    }

    /// A map, or null in place of an empty one.
    pub fn pairs<K: ToString, V: Into<Node>>(pairs: impl IntoIterator<Item = (K, V)>) -> Node {
        let entry = |(key, value): (K, V)| (key.to_string().into(), value.into());
        Node::Map(pairs.into_iter().map(entry).collect()).or_null()
    }

    /// The tree of a typed value, without its `None` fields.
    pub fn of(value: &impl Serialize) -> Node {
        serde_yaml::to_value(value).map_or(Node::Null, Node::from)
    }

    pub fn or_null(self) -> Node {
        match &self {
            Node::List(items) if items.is_empty() => Node::Null,
            Node::Map(entries) if entries.is_empty() => Node::Null,
            _ => self,
        }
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

    pub fn items(&self) -> &[Node] {
        match self {
            Node::List(items) => items,
            _ => &[],
        }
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

    /// The value under `key`. It is added if need be, and a node that is no map becomes one.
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

    /// Lays `over` on top: maps merge, and anything else replaces.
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

    /// The bytes that a copy takes, and how deep it nests.
    pub fn measure(&self) -> (usize, usize) {
        let (mut weight, mut height) = (size_of::<Node>() + self.text().len(), 0);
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
        let mut hasher = DefaultHasher::new();
        self.hash_into(&mut hasher, skip);
        hasher.finish()
    }

    fn hash_into(&self, hasher: &mut DefaultHasher, skip: &impl Fn(&str) -> bool) {
        match self {
            Node::Null => hasher.write_u8(0),
            Node::Str(text) => (1u8, text).hash(hasher),
            Node::Plain(text) => (2u8, text).hash(hasher),
            Node::List(items) => {
                (3u8, items.len()).hash(hasher);
                items.iter().for_each(|item| item.hash_into(hasher, skip));
            }
            Node::Map(entries) => {
                let mut sum = 0u64;
                for (key, value) in entries.iter().filter(|(key, _)| !skip(key)) {
                    let mut entry = DefaultHasher::new();
                    key.hash(&mut entry);
                    value.hash_into(&mut entry, skip);
                    sum = sum.wrapping_add(entry.finish());
                }
                (4u8, sum).hash(hasher);
            }
        }
    }
}

/// A missing key gives null, so that lookups chain.
impl std::ops::Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Node {
        Node::Str(text.to_owned().into())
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

impl From<u64> for Node {
    fn from(value: u64) -> Node {
        Node::Plain(value.to_string().into())
    }
}

impl<T: Into<Node>> From<Option<T>> for Node {
    fn from(value: Option<T>) -> Node {
        value.map_or(Node::Null, Into::into)
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Node {
        match value {
            Value::Null => Node::Null,
            Value::Bool(value) => value.into(),
            Value::Number(number) => Node::Plain(number.to_string().into()),
            Value::String(text) => text.into(),
            Value::Sequence(items) => Node::List(items.into_iter().map(Node::from).collect()),
            Value::Mapping(entries) => Node::Map(
                entries
                    .into_iter()
                    .filter(|(_, value)| !value.is_null())
                    .map(|(key, value)| (Node::from(key).text().to_owned().into(), value.into()))
                    .collect(),
            ),
            Value::Tagged(tagged) => tagged.value.into(),
        }
    }
}
