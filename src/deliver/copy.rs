//! A Secret that the hub fills in from one of its own, by Flux's substitution.

use crate::krm::{Finding, annotation};
use crate::model::{Origin, Secret, Step};
use crate::yaml::{Node, map};

/// The variable that holds a single quote. One written out would be lost when kustomize rewrites
/// the YAML, before the substitution.
const QUOTE: &str = "sq";
const AGE_KEY_PREFIX: &str = "AGE-SECRET-KEY-";

/// The hub Secret that a step reads, if it copies one.
pub fn source_of(step: &Step) -> Option<&str> {
    step.secrets().find_map(|secret| match &secret.origin {
        Origin::Copy { from, .. } => Some(from.as_str()),
        _ => None,
    })
}

pub fn post_build(source: &str) -> Node {
    map! {
        "substitute" => map! {QUOTE => "'"},
        "substituteFrom" => Node::list([map! {"kind" => "Secret", "name" => source}]),
    }
}

/// Flux reads the result as YAML again, so a value has to end up in single quotes.
fn placeholder(new_key: &str, variable: &str) -> String {
    if new_key.ends_with(".agekey") {
        // Flux joins the lines of a key file, which would leave the key in its first comment.
        return format!("{AGE_KEY_PREFIX}${{{variable}##*{AGE_KEY_PREFIX}}}");
    }
    format!("${{{QUOTE}}}${{{variable}//'/''}}${{{QUOTE}}}")
}

pub fn template(secret: &Secret, findings: &mut Vec<Finding>) -> Node {
    let mut object = secret.shell();
    let mut values = Node::Null;
    let mut keys = Vec::new();
    if let Origin::Copy { from, keys: pairs } = &secret.origin {
        annotation::set(&mut object, annotation::SOURCE, from);
        values = Node::pairs(pairs.iter().map(|(new, old)| (new, placeholder(new, old))));
        keys.extend(pairs.iter().map(|(new, _)| new.as_str()));
    }
    match secret.clear_beside(&keys) {
        Ok(fields) if keys.is_empty() => {
            fields.iter().for_each(|field| values.set(field.key, &field.value))
        }
        Ok(fields) => {
            fields.iter().for_each(|field| values.set(field.key, field.value.replace('$', "$$")))
        }
        Err(clash) => findings.push(clash),
    }
    object.set("stringData", values);
    object
}
