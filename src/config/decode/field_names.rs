//! Asks serde for the fields of a struct.

use serde::de::{DeserializeOwned, Deserializer, Visitor};

use super::context::Stop;
use crate::yaml::Node;

pub fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names: &[&str] = &[];
    _ = T::deserialize(Probe(&mut names));
    names
}

/// The fields of `spec` that belong to `T`.
pub fn fields_of<T: DeserializeOwned>(spec: &Node) -> Node {
    let names = field_names::<T>();
    Node::Map(spec.entries().iter().filter(|(key, _)| names.contains(&&**key)).cloned().collect())
}

struct Probe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        Err(Stop::Unsupported)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
