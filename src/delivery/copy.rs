//! A Secret that the hub fills in from one of its own, through Flux's variable substitution.

use crate::api::flux::{PostBuild, SubstituteReference};
use crate::api::meta::StringMap;
use crate::api::{core, sops};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::plan::values::{DEFAULT_KEY, TargetPath};
use crate::plan::{KeyEntries, Origin, Secret};
use crate::yaml::{self, Node};

/// The variable that holds a single quote. A literal one would be lost when kustomize rewrites the
/// YAML, which happens before the substitution.
const QUOTE: &str = "sq";
/// The variable with one character that is invalid after a quoted value.
const POISON: &str = "if_key_is_missing";
const AGE_KEY_PREFIX: &str = "AGE-SECRET-KEY-";

pub fn post_build(hub_secret: &str) -> PostBuild {
    PostBuild {
        substitute: [(QUOTE, "'"), (POISON, "]")]
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into(),
        substitute_from: vec![SubstituteReference { kind: "Secret", name: hub_secret.to_owned() }],
    }
}

/// Flux parses the result as YAML again, so a value has to end up in single quotes.
///
/// Before 2.9, Flux substitutes nothing for a missing key, which would erase a working credential.
/// So the poison follows, cut by the value's length: it remains, and fails the build, only if the
/// value is missing or empty.
fn placeholder(variable: &str, is_key_file: bool) -> String {
    let value = if is_key_file {
        // Flux joins the lines of a key file, which would leave the key inside its first comment.
        format!("{AGE_KEY_PREFIX}${{{variable}##*{AGE_KEY_PREFIX}}}")
    } else {
        format!("${{{variable}//'/''}}")
    };
    format!("${{{QUOTE}}}{value}${{{QUOTE}}}${{{POISON}:${{#{variable}}}}}")
}

/// Helm values with a placeholder at each path. Flux leaves the text of a file as it is, so here the
/// quotes are for helm-controller, and so is the poison.
fn values_file(target_paths: &StringMap) -> String {
    let mut values = Node::Null;
    for (path, key) in target_paths {
        if let Some(path) = TargetPath::parse(path) {
            path.set(&mut values, Node::Plain(placeholder(key, false).into()));
        }
    }
    yaml::to_yaml(&values)
}

/// A Secret that is not sealed: its public fields, and a placeholder for each copied value.
pub fn template(secret: &Secret) -> Result<core::Secret, Diagnostic> {
    let mut object = secret.without_values();
    let mut keys = Vec::new();
    if let Origin::Copy { from, keys: pairs, is_encoded } = &secret.origin {
        if let Some((_, key)) =
            pairs.iter().find(|(_, key)| [QUOTE, POISON].contains(&key.as_str()))
        {
            let cause = format!(
                "the hub Secret's key `{key}` is the name of a variable that the copy needs"
            );
            let remedy = "rename it on the hub and map it with `keys: {NEW: OLD}`, or use `seal`";
            return Err(
                Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(secret.field.key("keys"))
            );
        }
        for text in object.metadata.annotations.values_mut() {
            *text = text.replace('$', "$$");
        }
        object.metadata = object.metadata.annotated((annotation::SOURCE, from));
        let section = if *is_encoded { &mut object.data } else { &mut object.string_data };
        let is_key_file = |key: &str| !is_encoded && key.ends_with(KeyEntries::FLUX.ending);
        if secret.target_paths.is_empty() {
            section.extend(
                pairs.iter().map(|(new, old)| (new.clone(), placeholder(old, is_key_file(new)))),
            );
        } else {
            section.insert(DEFAULT_KEY.to_owned(), values_file(&secret.target_paths));
        }
        keys.extend(pairs.iter().map(|(new, _)| new.as_str()));
    }
    for field in secret.public_fields(&keys, |_| false)? {
        let value =
            if keys.is_empty() { field.value.clone() } else { field.value.replace('$', "$$") };
        object.string_data.insert(field.key.to_string(), value);
    }
    Ok(object)
}

/// Whether a stored [`template`] has the placeholder for the key `key` of the hub Secret `from`.
pub fn copies(template: &Node, from: &str, key: &str) -> bool {
    let placeholders = [placeholder(key, false), placeholder(key, true)];
    let has_placeholder =
        |value: &Node| placeholders.iter().any(|each| value.text().contains(each));
    template.annotation(annotation::SOURCE) == Some(from)
        && sops::entries(template).any(|(.., value)| has_placeholder(value))
}
