//! YAML as JSON values, read without any of the product's code.

use serde::Deserialize;
use serde_json::Value;

/// Every document that is not empty.
#[track_caller]
pub fn documents(text: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(text)
        .map(Value::deserialize)
        .map(|document| document.unwrap_or_else(|error| panic!("{error} in:\n{text}")))
        .filter(|document| !document.is_null())
        .collect()
}

#[track_caller]
pub fn document(text: &str) -> Value {
    let mut all = documents(text);
    assert_eq!(all.len(), 1, "expected one document in:\n{text}");
    all.remove(0)
}

/// A YAML stream of JSON documents, whose strings no YAML version misreads.
pub fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}\n", flow(object))).collect()
}

/// JSON that YAML parsers accept too: they refuse or fold some characters that JSON leaves raw.
fn flow(object: &Value) -> String {
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    object.to_string().chars().map(escape).collect()
}

/// The one object of this kind and name.
#[track_caller]
pub fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    let matching: Vec<_> = objects
        .iter()
        .filter(|object| object["kind"] == kind && object["metadata"]["name"] == name)
        .collect();
    assert_eq!(matching.len(), 1, "expected one {kind} named {name}");
    matching[0]
}

/// The string, or "" for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The elements, or none for anything but a list.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
