//! The config's JSON Schema and CRD, both from its types. `S` has the sections.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::types::{ClusterList, ClusterSpec, Options, PatchSettings, Settings};
use crate::package::{CONFIG_API_VERSION as API_VERSION, CONFIG_KIND as KIND};

const DESCRIPTION: &str = "Takes a cluster from empty to managed by GitOps.";

pub fn json_schema<S: JsonSchema>() -> Value {
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": KIND,
        "description": DESCRIPTION,
        "type": "object",
        "required": ["apiVersion", "kind"],
        "additionalProperties": false,
        "properties": {
            "apiVersion": {"const": API_VERSION},
            "kind": {"const": KIND},
            "metadata": {"type": "object"},
            "spec": spec::<S>(),
        },
    })
}

pub fn crd<S: JsonSchema>() -> Value {
    let (group, version) = API_VERSION.split_once('/').unwrap_or_default();
    let mut spec = spec::<S>();
    visit(&mut spec, &make_structural);
    let schema =
        json!({"type": "object", "description": DESCRIPTION, "properties": {"spec": spec}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("clusterbootstraps.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": KIND, "plural": "clusterbootstraps", "singular": "clusterbootstrap"},
            "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

/// The top-level fields whose maps have a field called `key`.
pub(super) fn parents_of<S: JsonSchema>(key: &str) -> Vec<String> {
    let spec = spec::<S>();
    let fields = spec["properties"].as_object().into_iter().flatten();
    let parents = fields.filter(|(_, schema)| schema["properties"].get(key).is_some());
    parents.map(|(field, _)| field.clone()).collect()
}

fn spec<S: JsonSchema>() -> Value {
    let parts = [
        properties::<ClusterList<ClusterSpec>>(),
        properties::<Options>(),
        properties::<Settings>(),
        properties::<PatchSettings>(),
        properties::<S>(),
    ];
    let properties: Map<String, Value> = parts.into_iter().flatten().collect();
    let mut spec =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    visit(&mut spec, &tidy);
    // `false` is short for `{enabled: false}`.
    spec["properties"]["flux"]["type"] = json!(["object", "boolean"]);
    spec["properties"]["flux"]["not"] = json!({"const": true});
    spec
}

fn properties<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    schema["properties"].as_object().cloned().unwrap_or_default()
}

/// Calls `change` on a schema and then on each schema inside it.
fn visit(schema: &mut Value, change: &impl Fn(&mut Map<String, Value>)) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    change(schema);
    for (keyword, inner) in schema {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => {
                for field in fields.values_mut() {
                    visit(field, change);
                }
            }
            ("anyOf", Value::Array(choices)) => {
                for choice in choices.iter_mut() {
                    visit(choice, change);
                }
            }
            ("items" | "additionalProperties", inner) => visit(inner, change),
            _ => {}
        }
    }
}

/// Removes what only says that a Rust field is an `Option` or starts empty.
fn tidy(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &mut choices[..] {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (keyword, value) in only {
                schema.entry(keyword).or_insert(value);
            }
        }
    }
    if let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_array()) {
        *kind = kind[0].take();
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    schema.retain(|keyword, value| match keyword.as_str() {
        "default" => !(value.is_null() || value.is_array() || value.is_object()),
        "title" | "format" => false,
        _ => true,
    });
}

/// An API server wants one type a field. It gets no defaults either: it would write them into the
/// config, where they would no longer follow our releases.
fn make_structural(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, value| {
        keyword != "default" && !(keyword == "additionalProperties" && value == false)
    });
    let is_open =
        !schema.contains_key("properties") && !schema.contains_key("additionalProperties");
    let has_two_types = schema.shift_remove("not").is_some();
    if has_two_types {
        schema.shift_remove("type");
    }
    if has_two_types
        || schema.shift_remove("anyOf").is_some()
        || (is_open && schema.get("type").is_some_and(|kind| kind == "object"))
    {
        schema.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
    }
}
