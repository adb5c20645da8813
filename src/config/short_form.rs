//! The ConfigMap form: dotted keys, unfolded into the tree that `spec` would be.

use crate::krm::Finding;
use crate::yaml::Node;

/// Maps whose own keys have dots, so that the rest of a path is one key.
const OPEN_MAPS: [&str; 5] = ["labels", "matchLabels", "annotations", "keys", "settings"];
const DEEPEST_PATH: usize = 32;

pub fn unfold(data: &Node, findings: &mut Vec<Finding>) -> Node {
    let mut spec = Node::Map(Vec::new());
    for (key, value) in data.entries() {
        let segments = segments(if key == "cluster" { "cluster.name" } else { key });
        if place(&mut spec, &segments, typed(value, &segments)).is_none() {
            findings.push(Finding::error(
                segments[0],
                "one key sets a field, and another sets that field or a part of it",
                "keep only one of them",
            ));
        }
    }
    spec
}

fn segments(key: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut rest = key;
    while let Some((segment, tail)) = rest.split_once('.') {
        segments.push(segment);
        rest = tail;
        if OPEN_MAPS.contains(&segment) || segments.len() == DEEPEST_PATH {
            break;
        }
    }
    segments.push(rest);
    segments
}

/// A ConfigMap holds only strings. As with `helm --set`, Helm values get booleans and integers.
fn typed(value: &Node, segments: &[&str]) -> Node {
    let is_integer =
        |text: &str| text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    match value.as_str() {
        Some("{}") => Node::Map(Vec::new()),
        Some("") => Node::Null,
        Some(text)
            if segments.contains(&"values")
                && (is_integer(text) || text.parse::<bool>().is_ok()) =>
        {
            Node::unquoted(text.to_owned())
        }
        _ => value.clone(),
    }
}

fn place(node: &mut Node, segments: &[&str], value: Node) -> Option<()> {
    match segments {
        [] if node.is_null() => *node = value,
        [] if node.is_map() && (value.is_map() || value.is_null()) => {}
        [first, rest @ ..] if node.is_map() || node.is_null() => {
            place(node.entry((*first).to_owned()), rest, value)?;
        }
        _ => return None,
    }
    Some(())
}
