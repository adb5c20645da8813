//! The kinds of object whose removal from the hub is a disaster.

use crate::krm::ObjectExt;
use crate::yaml::{Node, Text};

/// Those of Cluster API, Kamaji, Crossplane and its providers, Porch, and AKS through its operator.
const GROUPS: [&str; 6] = [
    "cluster.x-k8s.io",
    "kamaji.clastix.io",
    "crossplane.io",
    "upbound.io",
    "porch.kpt.dev",
    "containerservice.azure.com",
];
/// A Crossplane claim or composite resource has a group that the user chose.
const COMPOSITION_FIELDS: [&str; 5] = [
    "compositionRef",
    "compositionSelector",
    "compositionUpdatePolicy",
    "writeConnectionSecretToRef",
    "crossplane",
];

/// For a List, whether any of its entries does.
pub fn declares_infrastructure(object: &Node) -> bool {
    let (group, _) = object.api_version().split_once('/').unwrap_or_default();
    let is_in = |known: &&str| {
        group.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let is_composition = |(key, value): &(Text, Node)| {
        COMPOSITION_FIELDS.contains(&key.as_str()) && !value.is_null()
    };
    GROUPS.iter().any(is_in)
        || object["spec"].entries().iter().any(is_composition)
        || object["items"].items().iter().any(declares_infrastructure)
}
