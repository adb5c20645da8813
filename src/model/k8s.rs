//! Kubernetes objects and names.

use sha2::{Digest, Sha256};

use crate::yaml::{Node, map};

/// A Kustomization's name becomes a label value.
const LONGEST_NAME: usize = 63;

/// A name made of other names. One that is too long is cut and ends in a hash of the whole.
pub fn derived_name(name: String) -> String {
    cut_to(LONGEST_NAME, name)
}

pub fn cut_to(longest: usize, name: String) -> String {
    if name.len() <= longest {
        return name;
    }
    let hash = hex::encode(&Sha256::digest(&name)[..4]);
    let head: String = name.chars().take(longest - 1 - hash.len()).collect();
    format!("{}-{hash}", head.trim_end_matches(['-', '.']))
}

/// The file for an object called `name`, which must not pass for the folder's kustomization.
pub fn file_for(name: &str) -> String {
    match name {
        "kustomization" => "kustomization_.yaml".to_owned(),
        _ => derived_name(name.to_owned()) + ".yaml",
    }
}

pub fn meta(name: &str, namespace: &str) -> Node {
    map! {"name" => name, "namespace" => namespace}
}

/// An object whose content is under `spec`.
pub fn object(api_version: &str, kind: &str, metadata: Node, spec: Node) -> Node {
    map! {"apiVersion" => api_version, "kind" => kind, "metadata" => metadata, "spec" => spec}
}

pub fn config_map(metadata: Node, data: Node) -> Node {
    map! {"apiVersion" => "v1", "kind" => "ConfigMap", "metadata" => metadata, "data" => data}
}

/// What names an object in a health check.
pub fn reference(api_version: &str, kind: &str, name: &str, namespace: &str) -> Node {
    map! {"apiVersion" => api_version, "kind" => kind, "name" => name, "namespace" => namespace}
}

pub fn is_builtin_namespace(namespace: &str) -> bool {
    ["default", "kube-system", "kube-public", "kube-node-lease"].contains(&namespace)
}

/// Free text as a piece of a name.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
