//! Cuts a text into list entries or documents by byte offset, so that each can pass unchanged.

use super::entry::{Entry, ListStyle, Split, entry_start, line_start};
use super::node::Node;
use super::read::{ReadError, Reader, Shape, Token};

/// Reads a document and cuts up the list under its top-level `key`. An entry's tree is not kept:
/// `summarize` takes from it what is worth keeping.
pub fn split<'a, T>(
    text: &'a str,
    key: &str,
    summarize: impl Fn(&Node) -> T,
) -> Result<Split<'a, T>, ReadError> {
    let mut style = ListStyle::Block(0);
    let mut entries = Vec::new();
    let rest = Reader::new(text).only_document(|reader, root| {
        let Shape::Map { flow: is_json } = root.shape else {
            return reader.node(root);
        };
        style = if is_json { ListStyle::Flow } else { style };
        reader.map(|reader, name, first| {
            let Some(list_style) = (name == key).then(|| style_of(text, &first)).flatten() else {
                return reader.node(first);
            };
            entries = read_list(reader, text, first, list_style, &summarize)?;
            style = if entries.is_empty() { style } else { list_style };
            Ok(Node::Null)
        })
    })?;
    let mut rest = rest.unwrap_or_default();
    if let Node::List(uncut) = &rest[key] {
        entries.extend(uncut.iter().map(|node| Entry {
            text: "",
            value: summarize(node),
            tree: Some(node.clone()),
            anchor_owners: vec![None],
        }));
        rest.remove(key);
    }
    Ok(Split { rest, style, entries })
}

fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    text: &'a str,
    list: Token,
    style: ListStyle,
    summarize: &impl Fn(&Node) -> T,
) -> Result<Vec<Entry<'a, T>>, ReadError> {
    let mut entries: Vec<Entry<'a, T>> = Vec::new();
    let mut starts: Vec<usize> = Vec::new();
    let mut previous_end = match style {
        ListStyle::Flow => list.bytes.end,
        ListStyle::Block(_) => 0,
    };
    let end = reader.each_child(|reader, first| {
        let start = match style {
            ListStyle::Flow => skip_separators(text, previous_end),
            ListStyle::Block(column) => entry_start(text, first.bytes.start, column, previous_end),
        };
        reader.anchors_used.clear();
        reader.saw_tag = false;
        let node = reader.node(first)?;
        previous_end = reader.content_end.max(start);
        let outside = reader.anchors_used.iter().filter(|&&offset| offset < start);
        let owner = |&offset: &usize| starts.partition_point(|&s| s <= offset).checked_sub(1);
        let mut anchor_owners: Vec<Option<usize>> = outside.map(owner).collect();
        anchor_owners.dedup();
        starts.push(start);
        // `[key: value]` holds a map without braces, which means something else outside the list.
        let is_braceless = style == ListStyle::Flow && !text[start..].starts_with('{');
        entries.push(Entry {
            text: &text[start..previous_end],
            value: summarize(&node),
            tree: (reader.saw_tag || is_braceless || !anchor_owners.is_empty()).then_some(node),
            anchor_owners,
        });
        Ok(())
    })?;
    if let ListStyle::Block(_) = style {
        // A block entry runs up to the next, so that comments after it stay with it.
        let list_end = match end.bytes.start {
            at if at >= text.len() => text.len(),
            at => line_start(text, at).max(previous_end),
        };
        let ends = starts.iter().skip(1).copied().chain([list_end]);
        for ((entry, &start), end) in entries.iter_mut().zip(&starts).zip(ends) {
            entry.text = &text[start..end.max(start)];
        }
    }
    Ok(entries)
}

/// `None` for what cannot be cut by lines: an alias, or a list that starts in mid-line.
fn style_of(text: &str, first: &Token) -> Option<ListStyle> {
    match first.shape {
        Shape::List { flow: true } => Some(ListStyle::Flow),
        Shape::List { flow: false } => {
            let line = &text[line_start(text, first.bytes.start)..];
            let content = line.trim_start_matches(' ');
            content.starts_with('-').then(|| ListStyle::Block(line.len() - content.len()))
        }
        _ => None,
    }
}

/// Past the comma, white space and comments between two entries of a flow list.
fn skip_separators(text: &str, from: usize) -> usize {
    let mut rest = &text[from..];
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',']);
        if !rest.starts_with('#') {
            return text.len() - rest.len();
        }
        rest = rest.trim_start_matches(|c: char| c != '\n' && c != '\r');
    }
}

/// The documents of a file that are not empty, each with its text but without `---` or `...`.
pub fn documents(text: &str) -> Result<Vec<(&str, Node)>, ReadError> {
    let mut reader = Reader::new(text);
    let mut found = Vec::new();
    let mut start = 0;
    loop {
        let token = reader.next()?;
        match token.shape {
            Shape::StreamEnd => return Ok(found),
            Shape::DocumentStart if text[token.bytes.clone()].starts_with("---") => {
                let rest = text[token.bytes.end..].trim_start_matches([' ', '\r']);
                start = text.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
            }
            Shape::DocumentStart | Shape::End => {}
            _ => {
                let node = reader.node(token)?;
                let end = reader.next()?.bytes;
                if !node.is_null() {
                    found.push((&text[start..end.start.max(start)], node));
                }
                start = end.end;
            }
        }
    }
}
