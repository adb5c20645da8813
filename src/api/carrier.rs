//! Objects carried in the patches of a Flux Kustomization.
//!
//! A Kustomization cannot hold objects. Its patches can delete everything in a source but one
//! Namespace, and then replace each top-level field of that one.

use serde::Serialize;

use super::kustomize::{Patch, Selector};
use crate::krm::ObjectExt;
use crate::yaml::{self, Node};

const MARK: &str = "\
- op: add
  path: /metadata/labels/carrier
  value: \"true\"
";
const MARKED: &str = "carrier";
const UNMARKED: &str = "!carrier";
const LIST: &str = "List";

#[derive(Serialize)]
struct Operation<'a> {
    op: &'static str,
    path: String,
    value: &'a Node,
}

/// Makes `kustomization` build exactly `objects`. Several travel as a List, which Flux expands.
pub fn pack(kustomization: &mut Node, mut objects: Vec<Node>) {
    let object = match objects.len() {
        1 => objects.remove(0),
        _ => Node::pairs([
            ("apiVersion", "v1".into()),
            ("kind", LIST.into()),
            ("metadata", Node::pairs([("name", "objects")])),
            ("items", Node::List(objects)),
        ]),
    };
    let add = |(key, value)| Operation { op: "add", path: format!("/{key}"), value };
    let fields = object.entries().iter().map(|(key, value)| (key, value));
    let operations = Node::of(&fields.map(add).collect::<Vec<_>>());
    let patches = [
        Patch::Targeted { target: Selector::kind("Namespace"), patch: MARK.to_owned() },
        Patch::delete(Selector::labels(UNMARKED)),
        Patch::Targeted { target: Selector::labels(MARKED), patch: yaml::to_yaml(&operations) },
    ];
    // Its own patches then apply to the objects.
    let own = kustomization["spec"]["patches"].items().iter().cloned();
    let patches = patches.iter().map(Node::of).chain(own).collect();
    kustomization.entry("spec").set("patches", Node::List(patches));
}

/// The objects that a stored Kustomization carries.
pub fn unpack(kustomization: &Node) -> Vec<Node> {
    let mut patches = kustomization["spec"]["patches"].items().iter();
    let Some(patch) = patches.find(|patch| patch["target"]["labelSelector"].text() == MARKED)
    else {
        return Vec::new();
    };
    let operations = yaml::parse(patch["patch"].text()).unwrap_or_default();
    let fields = operations.items().iter().map(|operation| {
        (operation["path"].text().trim_start_matches('/'), operation["value"].clone())
    });
    match Node::pairs(fields) {
        list if list.kind() == LIST => list["items"].items().to_vec(),
        object => vec![object],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_packed_can_be_unpacked() {
        let object = |name: &str| {
            let text = format!(
                "{{kind: ConfigMap, metadata: {{name: {name}}}, data: {{a: \"0123\", b: \"x\\n y\\n\"}}}}"
            );
            yaml::parse(&text).unwrap()
        };
        for objects in [vec![object("a")], vec![object("a"), object("b")]] {
            let mut kustomization = Node::Null;
            pack(&mut kustomization, objects.clone());
            assert_eq!(unpack(&yaml::parse(&yaml::to_yaml(&kustomization)).unwrap()), objects);
        }
    }
}
