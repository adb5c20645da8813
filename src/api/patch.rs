//! Applies a JSON 6902 patch or a merge patch to a tree. The crates for this work on JSON values,
//! which do not keep a number as it was typed.

use crate::yaml::Node;

const DIRECTIVE: &str = "$patch";

/// Each `copy` can double an object, and no API server takes one of this size.
pub const MAX_BYTES_COPIED: usize = 16 << 20;
/// What the next run can read.
const MAX_NESTING: usize = 128;

#[cfg_attr(test, derive(Debug, PartialEq))]
pub enum Failure {
    /// Why an operation does not apply.
    Operation(String),
    TooLarge,
}

/// A list is a JSON 6902 patch. Returns how many bytes its operations have copied or moved.
pub fn apply(object: &mut Node, patch: &Node) -> Result<usize, Failure> {
    let Node::List(operations) = patch else {
        merge(object, patch);
        return Ok(0);
    };
    let mut copied = 0;
    for (number, operation) in (1..).zip(operations) {
        let op = operation["op"].text();
        let path = operation["path"].text();
        let source = pointer(&operation["from"]).and_then(|from| find(object, &from));
        let (bytes, height) = source.map_or((0, 0), |source| source.measure());
        copied += bytes;
        let depth = path.matches('/').count() + height.max(operation["value"].measure().1);
        if copied > MAX_BYTES_COPIED || depth > MAX_NESTING {
            return Err(Failure::TooLarge);
        }
        if operate(object, operation).is_none() {
            return Err(Failure::Operation(format!("operation {number}, `{op} {path}`, fails")));
        }
    }
    Ok(copied)
}

/// As kustomize patches a custom resource: maps merge, lists replace, and null removes.
fn merge(node: &mut Node, patch: &Node) {
    if !patch.is_map() {
        return node.clone_from(patch);
    }
    if !node.is_map() || patch[DIRECTIVE].text() == "replace" {
        *node = Node::Map(Vec::new());
    }
    for (key, value) in patch.entries().iter().filter(|(key, _)| key != DIRECTIVE) {
        if value.is_null() || is_deletion(value) {
            node.remove(key);
        } else {
            merge(node.entry(key.clone()), value)
        }
    }
}

pub fn is_deletion(patch: &Node) -> bool {
    patch[DIRECTIVE].text() == "delete"
}

fn operate(object: &mut Node, operation: &Node) -> Option<()> {
    let path = pointer(&operation["path"])?;
    let from = || pointer(&operation["from"]);
    let value = || operation.get("value").cloned();
    let value = match operation["op"].text() {
        "add" => value()?,
        "replace" => return find(object, &path).zip(value()).map(|(old, new)| *old = new),
        "remove" => return remove(object, &path).map(drop),
        "test" => return (*find(object, &path)? == value()?).then_some(()),
        "copy" => find(object, &from()?)?.clone(),
        "move" => remove(object, &from()?)?,
        _ => return None,
    };
    let (last, parent) = path.split_last()?;
    match find(object, parent)? {
        Node::List(items) if last == "-" => items.push(value),
        Node::List(items) => {
            items.insert(last.parse().ok().filter(|at| *at <= items.len())?, value)
        }
        map @ Node::Map(_) => map.set(last.clone(), value),
        _ => return None,
    }
    Some(())
}

fn pointer(text: &Node) -> Option<Vec<String>> {
    let segments = text.as_str()?.strip_prefix('/')?.split('/');
    Some(segments.map(|segment| segment.replace("~1", "/").replace("~0", "~")).collect())
}

fn find<'n>(node: &'n mut Node, path: &[String]) -> Option<&'n mut Node> {
    path.iter().try_fold(node, |node, segment| match node {
        Node::List(items) => items.get_mut(segment.parse::<usize>().ok()?),
        Node::Map(entries) => {
            entries.iter_mut().find(|(key, _)| key == segment).map(|(_, value)| value)
        }
        _ => None,
    })
}

fn remove(node: &mut Node, path: &[String]) -> Option<Node> {
    let (last, parent) = path.split_last()?;
    match find(node, parent)? {
        Node::List(items) => Some(items.remove(last.parse().ok().filter(|at| *at < items.len())?)),
        map => map.remove(last),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    fn patched(patch: &str) -> Result<Node, Failure> {
        let mut object = parse("{a: {b/c: 1.10, d: [x, z]}}").unwrap();
        apply(&mut object, &parse(patch).unwrap()).map(|_| object)
    }

    #[test]
    fn each_form_and_operation_applies() {
        for (patch, expected) in [
            ("{a: {d: [w], e: {f: 1, g: null}}}", "{a: {b/c: 1.10, d: [w], e: {f: 1}}}"),
            ("{a: {b/c: null, d: {$patch: delete}}}", "{a: {}}"),
            ("{a: {$patch: replace, e: 1}}", "{a: {e: 1}}"),
            (
                "[{op: add, path: /a/d/1, value: m}, {op: add, path: /a/d/-, value: e}, {op: remove, path: /a/b~1c}]",
                "{a: {d: [x, m, z, e]}}",
            ),
            (
                "[{op: test, path: /a/d/0, value: x}, {op: move, from: /a/d, path: /e}, {op: copy, from: /e/1, path: /f}, {op: replace, path: /a, value: 1}]",
                "{a: 1, e: [x, z], f: z}",
            ),
        ] {
            assert_eq!(patched(patch), Ok(parse(expected).unwrap()), "{patch}");
        }
    }

    #[test]
    fn an_operation_on_a_missing_path_fails() {
        for operation in [
            "op: remove, path: /b",
            "op: add, path: /b/c, value: 1",
            "op: add, path: /a/d/3, value: 1",
            "op: ad, path: /a",
        ] {
            assert!(patched(&format!("[{{{operation}}}]")).is_err(), "{operation}");
        }
    }
}
