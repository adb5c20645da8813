//! Finds the line and column of a field in a YAML document.

use std::sync::{Arc, OnceLock};

use super::field::Segment;
use crate::yaml::{self, Outline, Position};

/// The text is parsed only when a position is asked for, which most runs never do.
#[derive(Clone)]
pub struct SourceMap {
    text: Arc<str>,
    document: usize,
    outline: OnceLock<Option<Outline>>,
}

impl SourceMap {
    /// `document` counts the documents of `text` that are not empty.
    pub fn new(text: Arc<str>, document: usize) -> SourceMap {
        SourceMap { text, document, outline: OnceLock::new() }
    }

    pub fn document(&self) -> usize {
        self.document
    }

    /// The position of the field, or of its nearest parent if the field is not written there.
    pub fn position_of(&self, field: &[Segment]) -> Option<Position> {
        let read = || yaml::outlines(&self.text).ok()?.into_iter().nth(self.document);
        let mut node = self.outline.get_or_init(read).as_ref()?;
        let mut rest = field;
        while let Some((child, used)) = descend(node, rest) {
            node = child;
            rest = &rest[used..];
        }
        Some(node.position)
    }
}

/// The child that `field` leads to, and how many segments that takes. A key such as `a.0.b`, as in
/// a ConfigMap's data, takes several.
fn descend<'o>(node: &'o Outline, field: &[Segment]) -> Option<(&'o Outline, usize)> {
    if let (Segment::Index(index), false) = (field.first()?, node.items.is_empty()) {
        return Some((node.items.get(*index)?, 1));
    }
    (1..=field.len()).rev().find_map(|used| {
        let words = field[..used].iter().map(|segment| match segment {
            Segment::Key(key) => key.to_string(),
            Segment::Index(index) => index.to_string(),
        });
        Some((node.entries.get(&words.collect::<Vec<_>>().join("."))?, used))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::FieldPath;

    const TEXT: &str = "\
a: 1
---
---
spec:
  list:
  - {name: é, path: b}
  - name: c
data:
  list.0.name: d
";

    fn position(field: FieldPath) -> (u32, u32) {
        let position = SourceMap::new(TEXT.into(), 1).position_of(&field).unwrap();
        (position.line, position.column)
    }

    #[test]
    fn a_field_is_found_by_line_and_character() {
        assert_eq!(position("spec.list".into()), (5, 3));
        assert_eq!(position(FieldPath::from("spec.list").index(0).key("path")), (6, 15));
        assert_eq!(position(FieldPath::from("data.list").index(0).key("name")), (9, 3));
    }

    #[test]
    fn a_missing_field_is_reported_at_its_parent() {
        assert_eq!(position(FieldPath::from("spec.list").index(1).key("path")), (7, 5));
        assert_eq!(position("spec.fleet.url".into()), (4, 1));
    }
}
