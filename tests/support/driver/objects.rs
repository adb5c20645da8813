//! The identity of an object, and the switches that Flux reads from its metadata.

use serde_json::Value;

use crate::support::yaml::text;

pub const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

pub fn group(object: &Value) -> &str {
    text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group)
}

/// `Kind.group/namespace/name`, without the parts that it does not have.
pub fn id(object: &Value) -> String {
    let kind = format!("{}.{}", text(&object["kind"]), group(object));
    let metadata = &object["metadata"];
    let parts = [kind.trim_end_matches('.'), text(&metadata["namespace"]), text(&metadata["name"])];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

pub fn is_among(object: &Value, others: &[Value]) -> bool {
    let wanted = id(object);
    others.iter().any(|other| id(other) == wanted)
}

pub fn is_kustomization(object: &Value) -> bool {
    object["kind"] == "Kustomization" && group(object) == FLUX_GROUP
}

pub fn is_secret(object: &Value) -> bool {
    object["kind"] == "Secret" && object["apiVersion"] == "v1"
}

pub fn flux_key(name: &str) -> String {
    format!("{FLUX_GROUP}/{name}")
}

/// A switch may be a label or an annotation.
pub fn has_switch(object: &Value, name: &str, value: &str) -> bool {
    ["labels", "annotations"]
        .iter()
        .any(|place| text(&object["metadata"][place][flux_key(name)]).eq_ignore_ascii_case(value))
}

pub fn is_ignored(object: &Value) -> bool {
    has_switch(object, "ssa", "Ignore") || has_switch(object, "reconcile", "disabled")
}

pub fn is_create_only(object: &Value) -> bool {
    has_switch(object, "ssa", "IfNotPresent")
}

/// Whether Flux overwrites the live object on every pass.
pub fn is_enforced(object: &Value) -> bool {
    !is_ignored(object) && !is_create_only(object)
}
