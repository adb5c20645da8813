//! The ConfigMap form: dotted keys, unfolded into the tree that `spec` would be.

use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::yaml::Node;

/// Maps whose own keys have dots, so that the rest of a path is one key.
const OPEN_MAPS: [&str; 5] = ["labels", "matchLabels", "annotations", "keys", "settings"];
const MAX_DEPTH: usize = 32;

pub fn unfold(data: &Node, errors: &mut Vec<Diagnostic>) -> Node {
    let mut spec = Node::Map(Vec::new());
    for (key, value) in data.entries() {
        let segments = segments(if key == "cluster" { "cluster.name" } else { key });
        if place(&mut spec, &segments, typed(value, &segments)).is_none() {
            let error = Diagnostic::new(
                Code::INVALID_FIELD,
                "one key sets a field, and another sets that field or a part of it",
                "keep only one of them",
            );
            errors.push(error.at(FieldPath::default().key(segments[0].to_owned())));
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
        if OPEN_MAPS.contains(&segment) || segments.len() == MAX_DEPTH {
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

#[cfg(test)]
mod tests {
    use super::unfold;
    use crate::yaml::parse;

    #[test]
    fn dotted_keys_become_maps_except_in_labels() {
        let data =
            parse("{cluster: a, cluster.labels.example.com/x: b, s.values.count: '2'}").unwrap();
        let spec = "{cluster: {name: a, labels: {example.com/x: b}}, s: {values: {count: 2}}}";
        assert_eq!(unfold(&data, &mut Vec::new()), parse(spec).unwrap());
    }

    #[test]
    fn a_key_cannot_be_both_a_value_and_a_map() {
        let mut errors = Vec::new();
        unfold(&parse("{fleet.url: a, fleet.url.host: b}").unwrap(), &mut errors);
        assert_eq!(errors[0].field.to_string(), "fleet");
    }
}
