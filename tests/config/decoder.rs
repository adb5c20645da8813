//! Every field of the schema follows the conventions in `src/config/decode`.

use serde_json::{Map, Value, json};

use crate::support::findings::Finding;
use crate::support::fleet::Fleet;
use crate::support::tools::product;
use crate::support::yaml::{elements, text};

/// No field has more alternatives than this.
const CHOICES: usize = 4;

/// The fields of `spec`, but for those that repeat the others for a part of the fleet.
fn sections() -> Map<String, Value> {
    let schema: Value = serde_json::from_str(&product(&["schema"]).succeeds().stdout).unwrap();
    let mut fields = schema["properties"]["spec"]["properties"].as_object().unwrap().clone();
    fields.retain(|name, _| !["clusters", "groups", "generated"].contains(&name.as_str()));
    fields
}

fn pick(alternatives: &Value, choice: usize) -> Option<&Value> {
    elements(alternatives).iter().cycle().nth(choice)
}

/// A value with every field of `schema`. `leaf` gives the value for a path and a scalar's schema.
fn sample(
    schema: &Value,
    path: &str,
    choice: usize,
    leaf: &mut impl FnMut(&str, &Value) -> Value,
) -> Value {
    if let Some(alternative) = pick(&schema["anyOf"], choice) {
        return sample(alternative, path, choice, leaf);
    }
    if let Some(fields) = schema["properties"].as_object() {
        let values = fields
            .iter()
            .map(|(name, field)| (name, sample(field, &format!("{path}.{name}"), choice, leaf)));
        return values.collect();
    }
    match text(&schema["type"]) {
        "array" => json!([sample(&schema["items"], &format!("{path}[0]"), choice, leaf)]),
        "string" | "boolean" | "integer" => leaf(path, schema),
        _ => json!({}),
    }
}

fn errors(section: &str, value: Value) -> Vec<Finding> {
    Fleet::new(json!({section: value})).command().run().errors()
}

#[test]
fn every_field_takes_the_shapes_that_the_schema_gives_it() {
    for (name, schema) in sections() {
        for choice in 0..CHOICES {
            let mut leaf = |_: &str, schema: &Value| match text(&schema["type"]) {
                "string" => pick(&schema["enum"], choice).cloned().unwrap_or(json!("a")),
                "boolean" => json!(true),
                _ => json!(1),
            };
            for error in errors(&name, sample(&schema, "", choice, &mut leaf)) {
                let is_about_the_shape = ["bug", "unknown-field"].contains(&&*error.code)
                    || error.message.starts_with("expected ")
                    || error.message.starts_with("unsupported value");
                assert!(!is_about_the_shape, "{error:?}");
            }
        }
    }
}

#[test]
fn every_scalar_in_the_wrong_shape_is_reported_at_its_own_path() {
    let mut count = 0;
    for (name, schema) in sections() {
        let mut paths = Vec::new();
        let mut leaf = |path: &str, _: &Value| {
            paths.push(path.to_owned());
            json!([["a"]])
        };
        let errors = errors(&name, sample(&schema, &format!("spec.{name}"), 1, &mut leaf));
        for path in &paths {
            assert!(errors.iter().any(|error| error.field.starts_with(path)), "nothing at {path}");
        }
        count += paths.len();
    }
    assert!(count > 200, "the walk found only {count} fields");
}
