//! The entries of a list, and where in the text each starts.

use super::node::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum ListStyle {
    /// Dashes in the given column.
    Block(usize),
    /// Brackets and commas, as in JSON.
    Flow,
}

pub struct Split<'a, T> {
    /// The document without the list.
    pub rest: Node,
    pub style: ListStyle,
    pub entries: Vec<Entry<'a, T>>,
}

pub struct Entry<'a, T> {
    /// With its dash and the comments that lead it. Empty if the list could not be cut.
    pub text: &'a str,
    pub value: T,
    /// The tree, kept only where `text` cannot be read on its own.
    pub tree: Option<Node>,
    /// The entries whose anchors this one uses; `None` means an anchor outside the list.
    pub anchor_owners: Vec<Option<usize>>,
}

pub fn line_start(text: &str, at: usize) -> usize {
    let is_break = |b: &u8| matches!(b, b'\n' | b'\r');
    text.as_bytes()[..at].iter().rposition(is_break).map_or(0, |found| found + 1)
}

/// The start of the line with the entry's dash, or of the comments right above it.
pub fn entry_start(text: &str, content: usize, column: usize, floor: usize) -> usize {
    let leads_with = |line: usize, mark: u8| {
        let mut head = text.as_bytes()[line..].iter().take(column + 1);
        head.find(|&&b| b != b' ') == Some(&mark)
    };
    let line_above = |line: usize| {
        let line_break = if text[..line].ends_with("\r\n") { 2 } else { 1 };
        Some(line_start(text, line.checked_sub(line_break)?)).filter(|&above| above >= floor)
    };
    let mut line = line_start(text, content);
    while !leads_with(line, b'-')
        && let Some(above) = line_above(line)
    {
        line = above;
    }
    while let Some(above) = line_above(line).filter(|&above| leads_with(above, b'#')) {
        line = above;
    }
    line
}
