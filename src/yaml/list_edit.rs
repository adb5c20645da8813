//! Adds and removes entries of a top-level block list, and keeps every other line as it is.

use std::collections::BTreeMap;

use super::emit::to_yaml;
use super::node::Node;
use super::split::parse;

/// A list of strings in the text of a map, or of a block list's entry that is a map.
pub struct BlockList<'t> {
    before: &'t str,
    /// The key's line, without any `[]`.
    key_line: (&'t str, &'t str),
    /// Each line after it, with its value if it is an entry.
    lines: Vec<(&'t str, Option<String>)>,
    after: &'t str,
    dash_column: usize,
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

impl<'t> BlockList<'t> {
    /// `None` unless each entry is a string on a line of its own.
    pub fn find(text: &'t str, key: &str) -> Option<BlockList<'t>> {
        let column_of = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
        let mut lines = text.split_inclusive('\n');
        let column = column_of(lines.clone().find(|line| is_content(line) && line.trim() != "-")?);
        let (opening, mut start) = (format!("{key}:"), 0);
        let key_line = lines.find(|line| {
            let is_key = column_of(line) == column && line[column..].starts_with(&opening);
            start += if is_key { 0 } else { line.len() };
            is_key
        })?;
        let (head, tail) = key_line.split_at(column + opening.len());
        let tail = tail.trim_start_matches(' ').strip_prefix("[]").unwrap_or(tail);
        let is_inside = |line: &&str| {
            !is_content(line)
                || indent_of(line) > column
                || (indent_of(line) == column && line[column..].starts_with('-'))
        };
        let mut list = BlockList {
            before: &text[..start],
            key_line: (head, tail),
            lines: Vec::new(),
            after: "",
            dash_column: column,
        };
        let mut end = start + key_line.len();
        for line in lines.take_while(is_inside) {
            end += line.len();
            let mut value = None;
            if is_content(line) {
                list.dash_column = indent_of(line);
                value = Some(parse(line).ok()?.items().first()?.as_str()?.to_owned());
            }
            list.lines.push((line, value));
        }
        list.after = &text[end..];
        (!is_content(tail)).then_some(list)
    }

    /// The values of the entries whose line ends with this comment.
    pub fn entries_with_comment(&self, comment: &str) -> impl Iterator<Item = &str> {
        let ending = format!("# {comment}");
        let marked = self.lines.iter().filter(move |(line, _)| line.trim_end().ends_with(&ending));
        marked.filter_map(|(_, value)| value.as_deref())
    }

    /// The whole text after the edit. `added` has an optional comment for each new value, and each
    /// goes before the first entry that sorts after it.
    pub fn edit(
        &self,
        keep: impl Fn(&str) -> bool,
        added: &BTreeMap<&str, Option<&str>>,
    ) -> String {
        let newline = if self.key_line.1.ends_with("\r\n") { "\r\n" } else { "\n" };
        let new_line = |(value, comment): (&&str, &Option<&str>)| {
            let comment = comment.map(|text| format!(" # {text}")).unwrap_or_default();
            format!(
                "{:1$}- {2}{comment}{newline}",
                "",
                self.dash_column,
                to_yaml(&Node::from(*value)).trim_end()
            )
        };
        let (mut body, mut comments, mut added) =
            (String::new(), String::new(), added.iter().peekable());
        for (line, value) in &self.lines {
            // A comment stays with the entry below it.
            let Some(value) = value else {
                comments += line;
                continue;
            };
            body.extend(
                std::iter::from_fn(|| added.next_if(|(new, _)| **new < value.as_str()))
                    .map(new_line),
            );
            body += &std::mem::take(&mut comments);
            body += if keep(value) { line } else { "" };
        }
        body.extend(added.map(new_line));
        let empty = if body.lines().any(is_content) { "" } else { " []" };
        [self.before, self.key_line.0, empty, self.key_line.1, &body, &comments, self.after]
            .concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, removed: &str, added: &[&str]) -> String {
        let added = added.iter().map(|value| (*value, None)).collect();
        BlockList::find(text, "list").unwrap().edit(|value| value != removed, &added)
    }

    #[test]
    fn comments_order_and_line_ends_survive() {
        let text = "# top\r\nlist: # why\r\n  - a\r\n  # about z\r\n  - 'z' # ticket\r\n  - c\r\n# - off\r\nnext: 1\r\n";
        assert_eq!(edit(text, "a", &["b"]), text.replace("- a", "- b"));
    }

    #[test]
    fn a_list_can_start_and_end_empty() {
        let (empty, full) =
            ("- x:\n    list: 1\n  list: []\n", "- x:\n    list: 1\n  list:\n  - \"1\"\n");
        assert_eq!(edit(empty, "", &["1"]), full);
        assert_eq!(edit(full, "1", &[]), empty);
    }

    #[test]
    fn other_forms_are_not_edited() {
        for text in
            ["list: [a]\n", "{\"list\": []}\n", "list:\n- a: b\n", "list:\n-\n  a\n", "other: 1\n"]
        {
            assert!(BlockList::find(text, "list").is_none(), "{text}");
        }
    }
}
