//! `seal` with `keys`. Ciphertext is bound to its key, so these values are sealed anew.

use crate::api::meta::ObjectMeta;
use crate::config::types::Keys;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::plan::{Built, Input, Origin, Plaintext, Recipe, RequiredKeys, Secret};

pub fn secret(
    source: &str,
    keys: &Keys,
    required: RequiredKeys,
    metadata: ObjectMeta,
    field: FieldPath,
) -> Result<Secret, Diagnostic> {
    let pairs = keys.pairs();
    if !required.are_in(&Vec::from_iter(pairs.iter().map(|(new, _)| new.as_str()))) {
        let cause = format!("the Secret needs {required}");
        let remedy = "map the secret source's keys with `keys: {NEW: OLD}`";
        return Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field.key("keys")));
    }
    let input = Input {
        secret: source.to_owned(),
        field: field.key("seal"),
        values: pairs.iter().map(|(_, old)| vec![old.clone()]).collect(),
    };
    let seal_field = input.field.clone();
    let recipe = Recipe {
        // A digest of this text is stored, so changing its form would seal every such Secret again.
        settings: pairs.iter().map(|(new, old)| format!("{new}={old}\n")).collect(),
        keys: pairs.into_iter().map(|(new, _)| new).collect(),
        inputs: vec![input],
        is_guessable: true,
        derived_annotation: None,
        build: Box::new(move |values| copy(values).map_err(|error| vec![error.at(&seal_field)])),
    };
    Ok(Secret::new(metadata, Origin::Build(recipe), field))
}

fn copy(values: &[&Plaintext]) -> Result<Built, Diagnostic> {
    let is_text = |value: &&Plaintext| {
        str::from_utf8(value.expose()).is_ok_and(|text| !text.trim().is_empty())
    };
    if !values.iter().all(is_text) {
        let cause = "one of the values that `keys` names is empty, or is not text";
        return Err(Diagnostic::new(Code::INVALID_SECRET, cause, "write the Secret again"));
    }
    let values = values.iter().map(|value| Plaintext::new(value.expose())).collect();
    Ok(Built { values, annotation: String::new() })
}
