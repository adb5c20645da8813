//! Changes a document's content, and keeps every line that the change does not touch.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::emit::to_yaml;
use super::node::Node;
use super::outline::{Outline, outlines};
use super::split::documents;

/// By the text of a list's entry, the comment at the end of its line.
pub type Comments<'c> = HashMap<&'c str, &'c str>;

/// `text` with `new` as its document number `index`. `None` if that would take rewriting a
/// top-level value that is not empty, such as one in flow style.
pub fn edit(text: &str, index: usize, new: &Node) -> Option<String> {
    edit_with_comments(text, index, new, &Comments::new())
}

/// Like [`edit`], with `comments` for the entries that it adds to a list.
pub fn edit_with_comments(
    text: &str,
    index: usize,
    new: &Node,
    comments: &Comments<'_>,
) -> Option<String> {
    // The blank lines after a `|+` block are part of its value.
    try_edit(text, index, new, comments, false)
        .or_else(|| try_edit(text, index, new, comments, true))
}

/// The position and the comment of each entry of the list under `key` whose line ends in one.
/// `text` is a map, or the entry of a list that is one.
pub fn entry_comments<'t>(text: &'t str, key: &str) -> Vec<(usize, &'t str)> {
    let documents = outlines(text).unwrap_or_default();
    let map = documents.first().map(|top| top.items.first().unwrap_or(top));
    let Some(list) = map.and_then(|map| map.entries.get(key)).filter(|list| list.is_block) else {
        return Vec::new();
    };
    let lines: Vec<&str> = text.lines().collect();
    let mut comments = Vec::new();
    for (position, entry) in list.items.iter().enumerate() {
        let line = lines.get(entry.position.line as usize - 1);
        if let Some((_, comment)) = line.and_then(|line| line.rsplit_once("# ")) {
            comments.push((position, comment.trim_end()));
        }
    }
    comments
}

fn try_edit(
    text: &str,
    index: usize,
    new: &Node,
    comments: &Comments<'_>,
    has_blank_lines: bool,
) -> Option<String> {
    let mut expected = documents(text).ok()?;
    let (own_text, old) = expected.get_mut(index)?;
    let end = own_text.as_ptr().addr() - text.as_ptr().addr() + own_text.len();
    let mut editor = Editor {
        lines: text.split_inclusive('\n').collect(),
        edits: Vec::new(),
        depth: 0,
        comments,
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
    comments: &'t Comments<'t>,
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
        if !outline.is_block || old.is_map() != new.is_map() {
            return None;
        }
        let last = entries.last()?;
        if is_list_of_scalars(old) && is_list_of_scalars(new) {
            self.update_scalars(&entries, old.items(), new.items());
            return Some(());
        }
        let old_values = by_key(old);
        let new_values = by_key(new);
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
        let text = added.map(|(key, value)| self.written(key, value, last.column)).collect();
        self.edits.push((last.lines.end..last.lines.end, text));
        Some(())
    }

    fn replace(&mut self, entry: &Entry<'_>, old: &Node, new: &Node) -> Option<()> {
        let is_filled = |node: &Node| !node.entries().is_empty() || !node.items().is_empty();
        if entry.outline.is_block && is_filled(new) && old.is_map() == new.is_map() {
            self.depth += 1;
            self.update(entry.outline, old, new, entry.lines.end)?;
            self.depth -= 1;
            return Some(());
        }
        if self.depth == 0 && is_filled(old) && is_filled(new) {
            return None;
        }
        // The line may start with the dash of a list that the entry's map is in.
        let line = self.lines[entry.lines.start].trim_end();
        let mut text = line.get(..entry.column)?.to_owned();
        text += &self.written(entry.key, new, entry.column)[entry.column..];

        // Where the line has no scalar, `#` can only start a comment.
        let has_scalar = old.as_str().is_some()
            || (is_filled(old) && (!entry.outline.is_block || entry.key.is_none()));
        if !has_scalar && let Some(comment) = line.find(" #") {
            text = text.replacen('\n', &format!("{}\n", &line[comment..]), 1);
        }
        if is_list_of_scalars(old) && entry.outline.is_block && entry.key.is_some() {
            let inside = &self.lines[entry.lines.start + 1..entry.lines.end];
            for comment in inside.iter().filter(|line| line.trim_start().starts_with('#')) {
                text += &format!("{}\n", comment.trim_end());
            }
        }
        self.edits.push((entry.lines.clone(), text));
        Some(())
    }

    /// Matches the entries by their values, so that each keeps its own comments.
    fn update_scalars(&mut self, entries: &[Entry<'_>], old: &[Node], new: &[Node]) {
        let known: HashSet<&str> = old.iter().map(Node::text).collect();
        let mut remaining = new.iter().peekable();
        let mut next_line = entries[0].lines.start;
        while next_line > 0 && self.lines[next_line - 1].trim_start().starts_with('#') {
            next_line -= 1;
        }
        for (entry, value) in entries.iter().zip(old) {
            while let Some(added) = remaining.next_if(|next| !known.contains(next.text())) {
                self.edits.push((next_line..next_line, self.written(None, added, entry.column)));
            }
            if remaining.next_if_eq(&value).is_none() {
                self.edits.push((entry.lines.clone(), String::new()));
            }
            next_line = entry.lines.end;
        }
        for added in remaining {
            self.edits.push((next_line..next_line, self.written(None, added, entries[0].column)));
        }
    }

    /// An entry of a map, or of a list if it has no key.
    fn written(&self, key: Option<&str>, value: &Node, column: usize) -> String {
        let text = match key {
            Some(key) if is_list_of_scalars(value) => {
                let mut text = to_yaml(&key.into()).trim_end().to_owned() + ":\n";
                text.extend(value.items().iter().map(|item| self.written(None, item, 0)));
                text
            }
            Some(key) => to_yaml(&Node::pairs([(key, value.clone())])),
            None => {
                let line = to_yaml(&Node::List(vec![value.clone()]));
                match self.comments.get(value.text()) {
                    Some(comment) => line.replacen('\n', &format!(" # {comment}\n"), 1),
                    None => line,
                }
            }
        };
        let indent =
            |line: &str| format!("{:1$}{line}\n", "", if line.is_empty() { 0 } else { column });
        text.lines().map(indent).collect()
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
        let mut text = String::new();
        let mut next = 0;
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

fn is_list_of_scalars(node: &Node) -> bool {
    !node.items().is_empty() && node.items().iter().all(|item| item.as_str().is_some())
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
    fn the_entries_of_a_list_keep_their_comments() {
        let text = "list: # why\r\n  - a\r\n  # about z\r\n  - 'z' # ticket\r\n  - c\r\n# - off\r\nnext: 1\r\n";
        assert_eq!(edited(text, "{list: [b, z, c], next: 1}"), Some(text.replace("- a", "- b")));
        assert_eq!(edited(text, "{list: [z, c], next: 1}"), Some(text.replace("  - a\r\n", "")));
        assert_eq!(entry_comments(text, "list"), [(1, "ticket")]);
        let first = edited("list:\n# about z\n- z\n", "list: [a, z]");
        assert_eq!(first.as_deref(), Some("list:\n- a\n# about z\n- z\n"));
    }

    #[test]
    fn a_list_can_start_and_end_empty() {
        let empty = "- list: []\n  x: 1\n";
        let full = "- list:\n  - a # ours\n  x: 1\n";
        let comments = Comments::from([("a", "ours")]);
        let filled = edit_with_comments(empty, 0, &parse(full).unwrap(), &comments);
        assert_eq!(filled.as_deref(), Some(full));
        assert_eq!(entry_comments(full, "list"), [(0, "ours")]);
        assert_eq!(edited(full, empty).as_deref(), Some(empty));
        let emptied = edited("list: # why\n# note\n- a\n", "list: []");
        assert_eq!(emptied.as_deref(), Some("list: [] # why\n# note\n"));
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
