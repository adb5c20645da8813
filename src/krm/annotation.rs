//! The annotations that hosts and this function put on items.

use crate::yaml::Node;

pub const PATH: &str = "internal.config.kubernetes.io/path";
pub const LEGACY_PATH: &str = "config.kubernetes.io/path";
pub const INDEX: &str = "internal.config.kubernetes.io/index";
pub const LEGACY_INDEX: &str = "config.kubernetes.io/index";
pub const PACKAGE_PATH: &str = "internal.config.kubernetes.io/package-path";
/// kpt gives an item that keeps these its old key order and comments back.
pub const HOST_IDS: [&str; 2] = ["internal.config.kubernetes.io/id", "config.k8s.io/id"];
/// kpt sets this only when selectors decide which items a function gets.
pub const SELECTED: &str = "internal.config.k8s.io/kpt-resource-id";
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
pub const FUNCTION: &str = "config.kubernetes.io/function";
pub const NEPHIO_CLUSTER: &str = "nephio.org/cluster-name";

pub const PREFIX: &str = "bootstrap.fn.kpt.dev/";
/// The cluster that owns a generated item.
pub const CLUSTER: &str = "bootstrap.fn.kpt.dev/cluster";
/// What a generated item is, whatever another function calls it.
pub const ID: &str = "bootstrap.fn.kpt.dev/id";
/// The id of the package's `kustomization.yaml`, which belongs to no one cluster.
pub const LISTING_ID: &str = "listing";
/// On items that rely on a generated key: the proof that the cluster had one.
pub const KEY: &str = "bootstrap.fn.kpt.dev/key";
/// The public half of a generated key. Later generations add their number.
pub const RECIPIENT: &str = "bootstrap.fn.kpt.dev/recipient";
/// The Secret that a delivered one comes from.
pub const SOURCE: &str = "bootstrap.fn.kpt.dev/source";
/// On a user's Secret that we sealed, and so may seal again.
pub const SEALED: &str = "bootstrap.fn.kpt.dev/sealed";
/// Digests of what a built Secret was made from.
pub const INPUTS: &str = "bootstrap.fn.kpt.dev/inputs";

/// Whether a host keeps its books in this annotation, so that it is no part of the content.
pub fn is_bookkeeping(key: &str) -> bool {
    key.starts_with("internal.config.kubernetes.io/")
        || key.starts_with("internal.kpt.dev/")
        || [LEGACY_PATH, LEGACY_INDEX, HOST_IDS[1], SELECTED, "kustomize.config.k8s.io/id"]
            .contains(&key)
}

pub fn get<'n>(object: &'n Node, key: &str) -> Option<&'n str> {
    object["metadata"]["annotations"][key].as_str()
}

pub fn all_mut(object: &mut Node) -> &mut Node {
    object.entry("metadata").entry("annotations")
}

pub fn set(object: &mut Node, key: &'static str, value: impl Into<Node>) {
    all_mut(object).set(key, value);
}
