//! Writes a Kustomization's objects to its target, and deletes those that it has dropped.

use std::slice;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::kustomization::{Key, Kustomization};
use super::objects::{self, has_switch, is_among, is_create_only, is_ignored};
use crate::support::servers::client::Client;

const FIELD_MANAGER: &str = "kustomize-controller";

pub fn apply(client: &Client, kustomization: &Kustomization, wanted: &[Value]) -> Result<()> {
    let create_only: Vec<_> =
        wanted.iter().filter(|object| is_create_only(object)).cloned().collect();
    let present = client.get(&create_only)?;
    let due: Vec<_> = wanted
        .iter()
        .filter(|object| !is_ignored(object) && !is_among(object, &present))
        .map(without_string_data)
        .collect();
    match client.apply(&due, FIELD_MANAGER) {
        Err(error) if is_about_immutable_field(&error) => {
            due.iter().try_for_each(|object| apply_or_recreate(client, kustomization, object))
        }
        outcome => outcome,
    }
}

fn apply_or_recreate(client: &Client, kustomization: &Kustomization, object: &Value) -> Result<()> {
    let forced = kustomization.is("force") || has_switch(object, "force", "enabled");
    let object = slice::from_ref(object);
    match client.apply(object, FIELD_MANAGER) {
        Err(error) if forced && is_about_immutable_field(&error) => {
            client.delete(object)?;
            client.apply(object, FIELD_MANAGER)
        }
        outcome => outcome,
    }
}

fn is_about_immutable_field(error: &anyhow::Error) -> bool {
    error.to_string().contains("immutable")
}

/// Flux sends a Secret's values as `data`, so that a key which is dropped leaves the server too.
fn without_string_data(object: &Value) -> Value {
    let mut object = object.clone();
    // Anything but strings stays, for the server to refuse.
    let only_strings =
        object["stringData"].as_object().is_some_and(|map| map.values().all(Value::is_string));
    if objects::is_secret(&object) && only_strings {
        let entries = object.as_object_mut().unwrap().remove("stringData").unwrap();
        for (key, value) in entries.as_object().unwrap() {
            object["data"][key] = BASE64_STANDARD.encode(value.as_str().unwrap()).into();
        }
    }
    object
}

/// Skips objects that disable pruning, or that another Kustomization has taken over.
/// Returns the ids of what it deleted.
pub fn prune(client: &Client, owner: &Key, stale: &[Value]) -> Result<Vec<String>> {
    let mut doomed = client.get(stale)?;
    doomed.retain(|live| {
        Key::owner_of(owner.server, live) == *owner
            && !has_switch(live, "prune", "disabled")
            && !is_ignored(live)
    });
    client.delete(&doomed)?;
    Ok(doomed.iter().map(objects::id).collect())
}
