//! Maps whose content is not ours to know, such as Helm values.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::yaml::{self, Node};

#[derive(Clone)]
pub struct FreeMap(pub Node);

impl<'de> Deserialize<'de> for FreeMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(AnyNode).map(FreeMap)
    }
}

impl Serialize for FreeMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value: serde_json::Result<serde_json::Value> =
            serde_json::from_str(&yaml::to_json(&self.0));
        value.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl JsonSchema for FreeMap {
    fn schema_name() -> Cow<'static, str> {
        "FreeMap".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}

/// Rebuilds the tree that the config's decoder walks.
struct AnyNode;

impl<'de> de::DeserializeSeed<'de> for AnyNode {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(text.into())
    }

    /// The decoder hands over an unquoted number or boolean as bytes, to keep it as typed.
    fn visit_bytes<E>(self, text: &[u8]) -> Result<Node, E> {
        Ok(Node::unquoted(String::from_utf8_lossy(text).into_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(AnyNode)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key::<String>()? {
            entries.push((key.into(), access.next_value_seed(AnyNode)?));
        }
        Ok(Node::Map(entries))
    }
}
