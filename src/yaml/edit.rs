//! Changes a document's content, and keeps every line that the change does not touch.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::emit::to_yaml;
use super::node::Node;
use super::outline::{Outline, outlines};
use super::split::documents;

/// `text` with `new` as its document number `index`. `None` if that would take rewriting a
/// top-level value that is not empty, such as one in flow style.
pub fn edit(text: &str, index: usize, new: &Node) -> Option<String> {
    // The blank lines after a `|+` block are part of its value.
    [false, true]
        .into_iter()
        .find_map(|has_blank_lines| try_edit(text, index, new, has_blank_lines))
}

fn try_edit(text: &str, index: usize, new: &Node, has_blank_lines: bool) -> Option<String> {
    let mut expected = documents(text).ok()?;
    let (own_text, old) = expected.get_mut(index)?;
    let end = own_text.as_ptr().addr() - text.as_ptr().addr() + own_text.len();
    let mut editor = Editor {
        lines: text.split_inclusive('\n').collect(),
        edits: Vec::new(),
        depth: 0,
        has_blank_lines,
    };
    let outline = outlines(text).ok()?.into_iter().nth(index)?;
    editor.update(&outline, old, new, text[..end].lines().count())?;
    old.clone_from(new);
    let edited = editor.finish(if text.contains("\r\n") { "\r\n" } else { "\n" });
    // Anchors and unusual layouts could give the edit another meaning.
    let hashes = |all: &[(&str, Node)]| {
        Vec::from_iter(all.iter().map(|(_, node)| node.fingerprint(&|_| false)))
    };
    (hashes(&documents(&edited).ok()?) == hashes(&expected)).then_some(edited)
}

struct Editor<'t> {
    lines: Vec<&'t str>,
    /// In order, each range of lines with the text that replaces it.
    edits: Vec<(Range<usize>, String)>,
    depth: usize,
    /// Whether the blank lines after an entry are its own.
    has_blank_lines: bool,
}

/// An entry of a block map or list.
struct Entry<'o> {
    key: Option<&'o str>,
    outline: &'o Outline,
    lines: Range<usize>,
    column: usize,
}

impl Editor<'_> {
    /// Edits the entries of a block that ends before the line `end`.
    fn update(&mut self, outline: &Outline, old: &Node, new: &Node, end: usize) -> Option<()> {
        let entries = self.entries(outline, end);
        let last = entries.last().filter(|_| outline.is_block && old.is_map() == new.is_map())?;
        let (old_values, new_values) = (by_key(old), by_key(new));
        for (position, entry) in entries.iter().enumerate() {
            let (old, new) = match entry.key {
                Some(key) => (old_values.get(key).copied(), new_values.get(key).copied()),
                None => (old.items().get(position), new.items().get(position)),
            };
            match (old, new) {
                (Some(old), Some(new)) if old != new => self.replace(entry, old, new)?,
                (Some(_), None) => self.edits.push((entry.lines.clone(), String::new())),
                _ => {}
            }
        }
        let known: HashSet<&str> = old_values.into_keys().collect();
        let pairs = new.entries().iter().filter(|(key, _)| !known.contains(&**key));
        let added = pairs.map(|(key, value)| (Some(&**key), value));
        let added = added.chain(new.items().iter().skip(entries.len()).map(|item| (None, item)));
        let text = added.map(|(key, value)| written(key, value, last.column)).collect();
        self.edits.push((last.lines.end..last.lines.end, text));
        Some(())
    }

    fn replace(&mut self, entry: &Entry<'_>, old: &Node, new: &Node) -> Option<()> {
        let is_filled = |node: &Node| !node.entries().is_empty() || !node.items().is_empty();
        if entry.outline.is_block && is_filled(new) && old.is_map() == new.is_map() {
            self.depth += 1;
            self.update(entry.outline, old, new, entry.lines.end)?;
            self.depth -= 1;
        } else if self.depth == 0 && is_filled(old) && is_filled(new) {
            return None;
        } else {
            // The line may start with the dash of a list that the entry's map is in.
            let start = self.lines[entry.lines.start].get(..entry.column)?;
            let mut text =
                start.to_owned() + &written(entry.key, new, entry.column)[entry.column..];
            // After a value that is empty, `#` can only start a comment.
            let line = self.lines[entry.lines.start].trim_end();
            if let Some(comment) =
                line.find(" #").filter(|_| !is_filled(old) && old.as_str().is_none())
            {
                text = text.replacen('\n', &format!("{}\n", &line[comment..]), 1);
            }
            self.edits.push((entry.lines.clone(), text));
        }
        Some(())
    }

    fn entries<'o>(&self, outline: &'o Outline, end: usize) -> Vec<Entry<'o>> {
        let pairs = outline.entries.iter().map(|(key, value)| (Some(key.as_str()), value));
        let mut children: Vec<_> =
            pairs.chain(outline.items.iter().map(|item| (None, item))).collect();
        children.sort_by_key(|(_, child)| child.position);
        let first_line = |(key, child): &(Option<&str>, &Outline)| {
            let line = child.position.line as usize - 1;
            let has_dash = |at: &usize| {
                self.lines.get(*at).is_some_and(|line| line.trim_start().starts_with('-'))
            };
            if key.is_some() { line } else { (0..=line).rev().find(has_dash).unwrap_or(line) }
        };
        let starts: Vec<usize> = children.iter().map(first_line).chain([end]).collect();
        let entry = |((key, outline), lines): ((Option<&'o str>, &'o Outline), &[usize])| {
            let column = match key {
                Some(_) => outline.position.column as usize - 1,
                None => self.lines.get(lines[0]).map_or(0, |line| indent_of(line)),
            };
            // Comments and blank lines at its end belong to what follows.
            let is_own = |at: &usize| {
                let content = self.lines[*at].trim();
                (!content.is_empty() || self.has_blank_lines)
                    && (!content.starts_with('#') || indent_of(self.lines[*at]) > column)
            };
            let last = (lines[0]..lines[1]).rev().find(is_own).unwrap_or(lines[0]);
            Entry { key, outline, lines: lines[0]..last + 1, column }
        };
        children.into_iter().zip(starts.windows(2)).map(entry).collect()
    }

    fn finish(self, newline: &str) -> String {
        let (mut text, mut next) = (String::new(), 0);
        for (range, replacement) in &self.edits {
            text.extend(self.lines[next..range.start.max(next)].iter().copied());
            text += &replacement.replace('\n', newline);
            next = range.end.max(next);
        }
        text + &self.lines[next..].concat()
    }
}

fn by_key(map: &Node) -> HashMap<&str, &Node> {
    map.entries().iter().map(|(key, value)| (&**key, value)).collect()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// An entry of a map, or of a list if it has no key.
fn written(key: Option<&str>, value: &Node, column: usize) -> String {
    let entry = key
        .map_or_else(|| Node::List(vec![value.clone()]), |key| Node::pairs([(key, value.clone())]));
    let indent =
        |line: &str| format!("{:1$}{line}\n", "", if line.is_empty() { 0 } else { column });
    to_yaml(&entry).lines().map(indent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    fn edited(text: &str, new: &str) -> Option<String> {
        edit(text, 0, &parse(new).unwrap())
    }

    #[test]
    fn only_the_changed_entries_are_written() {
        let text = "# top\nspec:\n    a: 1   # one\n\n    # about b\n    b:\n      - x: 1\n        z: 2 # two\n    c: gone\n# end\n";
        let expected = "# top\nspec:\n    a: 1   # one\n\n    # about b\n    b:\n      - x: 3\n        z: 2 # two\n      - new\n    d:\n      e: f\n# end\n";
        let new = "spec: {a: 1, b: [{x: 3, z: 2}, new], d: {e: f}}";
        assert_eq!(edited(text, new).as_deref(), Some(expected));
        let windows = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(edited(&windows(text), new), Some(windows(expected)));
    }

    #[test]
    fn an_addition_follows_a_literal_block_that_ends_in_a_comment() {
        let text = "spec:\n  a: |\n    # text\n";
        assert_eq!(edited(text, "spec: {a: \"# text\\n\", b: c}"), Some(format!("{text}  b: c\n")));
    }

    #[test]
    fn a_comment_after_an_empty_value_and_the_end_of_a_kept_block_stay() {
        let text = "spec:\n  a: [] # none yet\n  b: |+\n    text\n\n";
        let expected = "spec:\n  a: # none yet\n  - x\n  b: |+\n    text\n\n  c: d\n";
        assert_eq!(
            edited(text, "spec: {a: [x], b: \"text\\n\\n\", c: d}").as_deref(),
            Some(expected)
        );
    }

    #[test]
    fn other_documents_stay() {
        let text = "a: 1\n---\nb: {}\n--- # last\nc: 3\n";
        let expected = "a: 1\n---\nb:\n  x: z\n--- # last\nc: 3\n";
        assert_eq!(edit(text, 1, &parse("b: {x: z}").unwrap()).as_deref(), Some(expected));
    }

    #[test]
    fn flow_style_and_shared_anchors_are_refused() {
        assert_eq!(edited("spec: {a: 1}\n", "spec: {a: 1, b: 2}"), None);
        assert_eq!(edited("{\"a\": 1}\n", "{a: 2}"), None);
        assert_eq!(edited("a: &x\n  b: 1\nc: *x\n", "{a: {b: 2}, c: {b: 1}}"), None);
    }
}
