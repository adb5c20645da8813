//! The expected objects, and a way to compare them that ignores differences between runs and hosts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::support::files::Snapshot;
use crate::support::tools::checkout;
use crate::support::yaml::{self, text};

pub type Files = BTreeMap<String, Vec<Value>>;

/// The objects that the example's config must generate, by file.
pub fn expected() -> Files {
    generated(&Snapshot::of(&checkout("tests/hosts/expected")))
}

/// The expected objects of the files below `folder`, as one stream.
pub fn expected_in(folder: &str) -> Vec<Value> {
    let files = expected().into_iter().filter(|(path, _)| path.starts_with(folder));
    sorted(files.flat_map(|(_, objects)| objects).collect())
}

/// All files of a package but its Kptfile and config.
pub fn generated(package: &Snapshot) -> Files {
    let is_input = |path: &str| ["Kptfile", "bootstrap.yaml"].contains(&path);
    let files = package.0.iter().filter(|(path, _)| !is_input(path));
    files.map(|(path, bytes)| (path.clone(), comparable(str::from_utf8(bytes).unwrap()))).collect()
}

pub fn comparable(stream: &str) -> Vec<Value> {
    sorted(yaml::documents(stream).into_iter().map(plain).collect())
}

pub fn names(objects: &[Value]) -> Vec<String> {
    objects.iter().map(name).collect()
}

fn name(object: &Value) -> String {
    format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]))
}

fn sorted(mut objects: Vec<Value>) -> Vec<Value> {
    objects.sort_by_key(name);
    objects
}

fn plain(mut object: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    fields.remove("sops");
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !key.starts_with("bootstrap.fn.kpt.dev/"));
        }
        metadata.retain(|_, value| !is_empty_map(value));
    }
    fields.retain(|_, value| !is_empty_map(value));
    mask(&mut object);
    object
}

fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_some_and(|map| map.is_empty())
}

pub static RECIPIENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"age1\w+").unwrap());

fn mask(value: &mut Value) {
    match value {
        Value::String(text) if text.starts_with("ENC[") => *text = "CIPHERTEXT".into(),
        // It names the keys that the run knows. tests/controllers shows what it does.
        Value::String(text) if text.starts_with("!(metadata.") => *text = "OTHER KEYS".into(),
        Value::String(text) => *text = RECIPIENT.replace_all(text, "RECIPIENT").into_owned(),
        Value::Array(list) => list.iter_mut().for_each(mask),
        Value::Object(map) => map.values_mut().for_each(mask),
        _ => {}
    }
}
