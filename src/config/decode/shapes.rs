//! Which forms of a node each of serde's shapes accepts.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::context::Stop;
use super::value::{Value, is_private_key};
use crate::config::checked;
use crate::config::rules::Rule;
use crate::config::types::VALUES_TYPE;
use crate::diagnostic::{HIDDEN, did_you_mean};
use crate::yaml::Node;

impl Value<'_> {
    fn visit_list<'de, 'n, V: Visitor<'de>>(
        &self,
        items: impl Iterator<Item = &'n Node>,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let values = items.enumerate().map(|(at, item)| self.with(item, self.field.index(at)));
        visitor.visit_seq(SeqDeserializer::new(values))
    }
}

/// The entries of a map that the short form made from `sources.0.name`, in order.
fn numbered_entries(node: &Node) -> Option<Vec<&Node>> {
    let numbered =
        node.entries().iter().map(|(key, value)| Some((key.parse::<usize>().ok()?, value)));
    let mut numbered: Vec<(usize, &Node)> = numbered.collect::<Option<_>>()?;
    numbered.sort_by_key(|(number, _)| *number);
    (!numbered.is_empty()).then(|| numbered.into_iter().map(|(_, value)| value).collect())
}

impl<'de> IntoDeserializer<'de, Stop> for Value<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Value<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.node {
            Node::Null => visitor.visit_unit(),
            Node::Str(_) => visitor.visit_str(self.text().unwrap_or_default()),
            Node::Plain(text) => visitor.visit_bytes(text.as_bytes()),
            Node::List(items) => self.visit_list(items.iter(), visitor),
            Node::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let word = self.node.text().trim().to_ascii_lowercase();
        let is_true = ["true", "yes", "on"].contains(&word.as_str());
        if !is_true && !["false", "no", "off"].contains(&word.as_str()) {
            self.reject_shape("a boolean", "write `true` or `false`");
        }
        visitor.visit_bool(is_true)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_u32(self.number().unwrap_or(1))
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_i64(self.number().unwrap_or(1))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_str(self.exact_text().unwrap_or_default())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        if name == VALUES_TYPE {
            return self.with(&self.filled_tree(), self.field.clone()).deserialize_map(visitor);
        }
        let rule = checked::rule(name).or_else(|| (self.context.environment.section_rule)(name));
        // The line that age-keygen prints reads as a map.
        if let (Some(Rule::Recipient), [(label, key)]) = (rule, self.node.entries())
            && label.eq_ignore_ascii_case("public key")
        {
            return self.with(key, self.field.clone()).deserialize_newtype_struct(name, visitor);
        }
        match rule.ok_or(Stop::Unsupported)? {
            Rule::Number { max } => {
                let number = self.node.text().trim().parse().ok().filter(|n| (1..=max).contains(n));
                if number.is_none() {
                    self.reject_shape(
                        "a whole number in range",
                        &format!("use one from 1 to {max}"),
                    );
                }
                visitor.visit_newtype_struct(number.unwrap_or(1).into_deserializer())
            }
            rule => {
                let text = self.checked_text(rule).unwrap_or_default();
                visitor.visit_newtype_struct(text.into_deserializer())
            }
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match (self.node, numbered_entries(self.node)) {
            (Node::List(items), _) => self.visit_list(items.iter(), visitor),
            (_, Some(items)) => self.visit_list(items.into_iter(), visitor),
            (Node::Str(text), _) => {
                let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
                self.visit_list(parts.map(Node::from).collect::<Vec<_>>().iter(), visitor)
            }
            (Node::Plain(_), _) => self.visit_list([self.node].into_iter(), visitor),
            _ => {
                self.reject_shape("a list", "start each entry with `- `");
                self.visit_list([].into_iter(), visitor)
            }
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if !self.node.is_map() {
            self.reject_shape("a map", "write it as `key: value` pairs");
        }
        let keys: Vec<Node> =
            self.node.entries().iter().map(|(key, _)| Node::Str(key.clone())).collect();
        let entries = keys.iter().zip(self.node.entries()).map(|(key, (name, value))| {
            let path =
                self.field.key(if is_private_key(name) { HIDDEN.into() } else { name.clone() });
            (self.with(key, path.clone()), self.with(value, path))
        });
        visitor.visit_map(MapDeserializer::new(entries))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        // A bare name is short for `{name: ...}`.
        if self.node.as_str().is_some() && fields.first() == Some(&"name") {
            let named = Node::pairs([("name", self.node.clone())]);
            return self.with(&named, self.field.clone()).deserialize_struct(name, fields, visitor);
        }
        self.check_fields(fields);
        let is_wanted = |field: &&str| {
            !self.node[field].is_null() || self.context.required.contains(&(name, field))
        };
        let wanted = fields.iter().copied().filter(is_wanted);
        let entries =
            wanted.map(|field| (field, self.with(&self.node[field], self.field.key(field))));
        visitor.visit_map(MapDeserializer::new(entries)).map_err(|stop| match stop {
            Stop::Missing { owner: None, field } => Stop::Missing { owner: Some(name), field },
            other => other,
        })
    }

    /// An enum is one of some words, in any case, or else it has variants named after the shapes
    /// that it takes: `Text`, `List` and `Map`.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        if ["Text", "List", "Map"].contains(&variants[0]) {
            let shape = match self.node {
                Node::List(_) => "List",
                Node::Map(_) => "Map",
                _ => "Text",
            };
            let variant = if variants.contains(&shape) { shape } else { variants[0] };
            let tagged = MapDeserializer::new([(variant, self)].into_iter());
            return visitor.visit_enum(MapAccessDeserializer::new(tagged));
        }
        let word = self.text().unwrap_or_default().trim();
        let variant = variants.iter().find(|variant| variant.eq_ignore_ascii_case(word));
        if variant.is_none() {
            self.reject("unsupported value", &did_you_mean(word, variants.iter().copied()));
        }
        visitor.visit_enum(variant.unwrap_or(&variants[0]).into_deserializer())
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u16 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}
