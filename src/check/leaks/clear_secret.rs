//! No Secret has a secret value in clear: not as a manifest, and not in a List, a patch or an
//! annotation.

use super::leak::{Leak, Remedy};
use super::secret_value::is_secret;
use crate::api::names::is_data_key;
use crate::api::secret_values::{self, COPIES_OF_OBJECT};
use crate::api::sops;
use crate::krm::ObjectExt;
use crate::krm::{Identity, path};
use crate::package::Package;
use crate::yaml::{self, Node};

/// How often a string is read as YAML again, as a patch inside a copy of its object is.
const MAX_NESTING: usize = 3;

/// Whether the text has `kind: Secret` in any spelling. It spares most files from being parsed.
pub fn may_be_in(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "Secret").any(|at| {
        let before = text[..at].trim_end_matches([' ', '\t', '\r', '\n', ':', '"', '\'', '\\']);
        before.ends_with("kind") && !text[at + "Secret".len()..].starts_with(char::is_alphanumeric)
    })
}

/// The objects of a file under any name, since a backup such as `db.yaml.orig` leaks as much. A
/// document that is not YAML does not hide the others.
pub fn documents(file: &str, text: &str) -> Vec<Node> {
    if path::is_documentation(file) {
        return Vec::new();
    }
    let documents = match yaml::documents(text) {
        Ok(documents) => documents,
        Err(_) if path::is_yaml(file) => {
            text.split("\n---").flat_map(yaml::documents).flatten().collect()
        }
        Err(_) => Vec::new(),
    };
    documents.into_iter().map(|(_, object)| object).collect()
}

pub fn find(object: &Node, place: &str, package: &Package<'_>) -> Option<Leak> {
    if !is_secret_object(object) {
        let inner = nested_secret(object, MAX_NESTING)?;
        let remedy = Remedy::Other("give each Secret a file of its own, and encrypt that");
        return Some(Leak::new(
            place,
            format!("{inner} is in clear, inside another object"),
            remedy,
        ));
    }
    let identity = Identity::of(object);
    let Some((section, key)) = clear_value(object) else {
        let annotation = clear_copy(object)?;
        let cause = format!("the annotation `{annotation}` of {identity} has its values in clear");
        let remedy = Remedy::Other("remove it, and change the values if it was committed");
        return Some(Leak::new(place, cause, remedy));
    };
    if object.is_sealed() {
        let remedy = if sops::is_meant_to_be_clear(object, section, key) {
            "decrypt the file, and encrypt it with rules that cover all of `data` and `stringData`"
        } else {
            "remove it, and add it with `sops edit`"
        };
        let key = if is_data_key(key) { format!("`{key}`") } else { "a value".to_owned() };
        let cause = format!("{identity} is sealed, but {key} is in clear");
        return Some(Leak::new(place, cause, Remedy::Other(remedy)));
    }
    // sops refuses to encrypt a file of which a part is encrypted.
    let remedy = if package.in_file(place).any(|(_, item)| item.marks.is_sealed) {
        Remedy::Other("move it to its own file, away from the encrypted document, and encrypt that")
    } else if COPIES_OF_OBJECT.iter().any(|key| annotation(object, key).is_some()) {
        Remedy::Other("remove the annotation that repeats its values, and then encrypt it")
    } else {
        Remedy::SealManifest
    };
    Some(Leak::new(place, format!("{identity} is in clear"), remedy))
}

pub fn has_clear_value(secret: &Node) -> bool {
    clear_value(secret).is_some()
}

/// Whether a patch for a Secret, strategic or JSON 6902, sets a secret value in clear.
pub fn sets_clear_value(patch: &Node) -> bool {
    let is_leak = |operation: &Node| {
        let mut secret = Node::default();
        let mut target = &mut secret;
        for part in operation["path"].text().split('/').skip(1).take(2) {
            target = target.entry(part);
        }
        *target = operation["value"].clone();
        has_clear_value(&secret)
    };
    has_clear_value(patch) || patch.items().iter().any(is_leak)
}

/// A patch may leave out `apiVersion`.
fn is_secret_object(node: &Node) -> bool {
    node.kind() == "Secret" && !node.api_version().contains('/')
}

/// The section and the key of the first secret value in clear.
fn clear_value(secret: &Node) -> Option<(&'static str, &str)> {
    // A misspelt `stringdata` fails on the cluster, but only after it has been committed.
    let section_of = |field: &str| {
        sops::SECTIONS.into_iter().find(|section| section.eq_ignore_ascii_case(field))
    };
    let sections =
        secret.entries().iter().filter_map(|(field, values)| Some((section_of(field)?, values)));
    let mut entries = sections.flat_map(|(section, values)| {
        values.entries().iter().map(move |(key, value)| (section, key.as_str(), value))
    });
    let (section, key, _) = entries.find(|(section, key, value)| {
        let text = value.text();
        let decoded =
            if *section == "data" { secret_values::decode(text.as_bytes()) } else { None };
        match decoded {
            Some(bytes) => is_secret(key, &String::from_utf8_lossy(&bytes)),
            None => is_secret(key, text),
        }
    })?;
    Some((section, key))
}

/// The annotation that repeats a secret value. One that cannot be read, since it is compressed,
/// counts if the Secret is sealed.
fn clear_copy(secret: &Node) -> Option<&'static str> {
    COPIES_OF_OBJECT.into_iter().find(|key| {
        annotation(secret, key).is_some_and(|copy| match yaml::parse(copy) {
            Ok(copy) if copy.is_map() => has_clear_value(&copy),
            _ => secret.is_sealed(),
        })
    })
}

/// Its text, unless that is empty or encrypted.
fn annotation<'n>(object: &'n Node, key: &str) -> Option<&'n str> {
    let value = &object["metadata"]["annotations"][key];
    value.as_str().filter(|text| !text.is_empty() && !sops::is_ciphertext(value))
}

/// Names a Secret in clear anywhere in `node`.
fn nested_secret(node: &Node, nesting: usize) -> Option<String> {
    if is_secret_object(node) && (has_clear_value(node) || clear_copy(node).is_some()) {
        return Some(Identity::of(node).to_string().trim_end().to_owned());
    }
    if node["target"]["kind"].text() == "Secret" {
        let patch = node["patch"].as_str().map_or(Ok(node["patch"].clone()), yaml::parse);
        if patch.is_ok_and(|patch| sets_clear_value(&patch)) {
            return Some("a patch for a Secret".to_owned());
        }
    }
    if nesting > 0 && may_be_in(node.text()) {
        let documents = yaml::documents(node.text()).unwrap_or_default();
        return documents.iter().find_map(|(_, object)| nested_secret(object, nesting - 1));
    }
    let values = node.entries().iter().map(|(_, value)| value);
    values.chain(node.items()).find_map(|child| nested_secret(child, nesting))
}
