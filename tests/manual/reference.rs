//! The tables of docs/reference.md: the fields from `bootstrap-cluster schema`, and the codes.

use std::env;

use serde_json::{Map, Value, json};

use crate::manual::codes;
use crate::support::files;
use crate::support::tools::{checkout, product};
use crate::support::yaml::{elements, text};

const PAGE: &str = "docs/reference.md";
const MARKER: &str = "<!-- Generated from here on: RENEW=1 cargo test --test suite reference -->\n";

/// The fields of a map, of a list's entries, or of the choice that has some.
fn fields(schema: &Value) -> Option<(&Map<String, Value>, &Value)> {
    let own = schema["properties"].as_object().map(|fields| (fields, &schema["required"]));
    own.or_else(|| fields(schema.get("items")?))
        .or_else(|| elements(&schema["anyOf"]).iter().find_map(fields))
}

fn is_list(schema: &Value) -> bool {
    schema["type"] == "array" || elements(&schema["anyOf"]).iter().any(is_list)
}

fn is_secret_source(schema: &Value) -> bool {
    fields(schema).is_some_and(|(fields, _)| {
        ["seal", "encoding", "values"].iter().all(|key| fields.contains_key(*key))
    })
}

fn kind(schema: &Value) -> String {
    let words = elements(&schema["enum"]).iter().map(|word| format!("`{}`", text(word)));
    let choices: Vec<_> = words.chain(elements(&schema["anyOf"]).iter().map(kind)).collect();
    match text(&schema["type"]) {
        _ if !choices.is_empty() => choices.join(", "),
        _ if schema["type"] == json!(["object", "boolean"]) => "map, `false`".to_owned(),
        _ if is_secret_source(schema) => "[secret source](#secret-sources)".to_owned(),
        "array" if schema["items"]["type"] == "object" => "list of maps".to_owned(),
        "array" => format!("list of {}", kind(&schema["items"])),
        "object" => "map".to_owned(),
        "string" => "text".to_owned(),
        other => other.to_owned(),
    }
}

fn row(path: &str, schema: &Value, is_required: bool, note: &str) -> String {
    let description = text(&schema["description"]).replace('\n', " ").replace('|', "\\|");
    assert!(!description.is_empty(), "{path} has no description");
    let default = match &schema["default"] {
        Value::Null if is_required => " Required.".to_owned(),
        Value::Null => String::new(),
        value => format!(" Default: `{}`.", value.to_string().trim_matches('"')),
    };
    format!("| `{path}` | {} | {description}{default}{note} |\n", kind(schema))
}

/// Lists a group of fields once, and refers to that place afterwards.
#[derive(Default)]
struct Tables<'s> {
    markdown: String,
    groups: Vec<(&'s Map<String, Value>, String)>,
}

impl<'s> Tables<'s> {
    fn start(&mut self, title: &str) {
        self.markdown += &format!("\n### {title}\n\n| Field | Type | Meaning |\n|---|---|---|\n");
    }

    fn add(&mut self, path: &str, schema: &'s Value, is_required: bool) {
        let inner = fields(schema).filter(|_| !is_secret_source(schema));
        let earlier = self.groups.iter().find(|(group, _)| Some(*group) == inner.map(|one| one.0));
        let note = earlier.map(|(_, path)| format!(" Its fields are those of `{path}`."));
        self.markdown += &row(path, schema, is_required, note.as_deref().unwrap_or_default());
        let (Some((inner, required)), None) = (inner, note) else { return };
        let path = if is_list(schema) { format!("{path}[]") } else { path.to_owned() };
        for (name, field) in inner {
            let is_required = elements(required).iter().any(|one| one == name);
            self.add(&format!("{path}.{name}"), field, is_required);
        }
        self.groups.push((inner, path));
    }
}

fn tables(schema: &Value) -> String {
    let (spec, _) = fields(&schema["properties"]["spec"]).unwrap();
    let mut tables = Tables::default();
    tables.start("Secret sources");
    for (name, field) in fields(&spec["fleet"]["properties"]["auth"]).unwrap().0 {
        tables.add(name, field, false);
    }
    for (name, field) in spec {
        tables.start(&format!("`{name}`"));
        tables.add(name, field, false);
    }
    tables.markdown
}

#[test]
fn the_reference_has_the_fields_of_the_schema_and_the_codes_of_the_source() {
    let schema = serde_json::from_str(&product(&["schema"]).succeeds().stdout);
    let page = files::read(&checkout(PAGE));
    let (written, _) = page.split_once(MARKER).expect("the marker is gone");
    let expected = format!("{written}{MARKER}{}{}", tables(&schema.unwrap()), codes::tables());
    if env::var_os("RENEW").is_some() {
        files::write(&checkout(PAGE), &expected);
    }
    let is_current = files::read(&checkout(PAGE)) == expected;
    assert!(is_current, "{PAGE} is stale: run `RENEW=1 cargo test --test suite reference`");
}
