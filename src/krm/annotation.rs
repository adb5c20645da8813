//! The annotations that hosts put on items.

use crate::yaml::Node;

pub const PATH: &str = "internal.config.kubernetes.io/path";
pub const LEGACY_PATH: &str = "config.kubernetes.io/path";
pub const INDEX: &str = "internal.config.kubernetes.io/index";
pub const LEGACY_INDEX: &str = "config.kubernetes.io/index";
pub const PACKAGE_PATH: &str = "internal.config.kubernetes.io/package-path";
/// kpt restores the old key order and comments of an item that keeps these.
pub const HOST_IDS: [&str; 2] = ["internal.config.kubernetes.io/id", "config.k8s.io/id"];
/// kpt sets one of these, by its version, only when selectors decide which items a function gets.
pub const SELECTED: [&str; 2] =
    ["internal.config.k8s.io/kpt-resource-id", "internal.config.kubernetes.io/kpt-resource-id"];
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
/// Marks an item whose `spec` Porch replaces. Porch sets the second once it has.
pub const INJECTION: &str = "kpt.dev/config-injection";
pub const INJECTED: &str = "kpt.dev/injected-resource";
pub const FUNCTION: &str = "config.kubernetes.io/function";

/// Whether the annotation is the host's own, and so not part of the item's content.
pub fn is_internal(key: &str) -> bool {
    const OTHERS: [&str; 5] =
        [LEGACY_PATH, LEGACY_INDEX, HOST_IDS[1], SELECTED[0], "kustomize.config.k8s.io/id"];
    key.starts_with("internal.config.kubernetes.io/")
        || key.starts_with("internal.kpt.dev/")
        || OTHERS.contains(&key)
}

pub fn all_mut(object: &mut Node) -> &mut Node {
    object.entry("metadata").entry("annotations")
}

pub fn set(object: &mut Node, key: &'static str, value: impl Into<Node>) {
    all_mut(object).set(key, value);
}

/// Removes what the host has added to an item.
pub fn remove_internal(object: &mut Node) {
    all_mut(object).retain(|key, _| !is_internal(key));
    object
        .entry("metadata")
        .retain(|key, value| key != "annotations" || !value.entries().is_empty());
}
