//! Reads the simple block style that we, kpt and kubectl write, several times faster than a full
//! parser. That parser reads each unusual value, and any text that is declined here, so it reports
//! every error.

use super::node::{Node, Text};
use super::read::Reader;
use super::scalar::needs_escape;

const MAX_DEPTH: usize = 64;
/// Longer ones are rare, and have rules of their own.
const MAX_KEY_LENGTH: usize = 256;
/// Duplicates are found by comparing each key with the others.
const MAX_ENTRIES: usize = 128;

/// Reads one map or list, without document markers.
pub fn read(text: &str) -> Option<Node> {
    if !text.ends_with('\n') || has_unusual_character(text) {
        return None;
    }
    let mut lines = Lines { rest: text, indent: 0, line: "" };
    lines.advance();
    let node = lines.block(0)?;
    lines.line.is_empty().then_some(node)
}

fn has_unusual_character(text: &str) -> bool {
    // Without an early exit, the loop is vectorised.
    let has_control =
        text.bytes().fold(false, |any, b| any | ((b < b' ') & (b != b'\n')) | (b == 0x7f));
    // The others start with one of these bytes.
    has_control
        || memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes())
            .any(|at| text[at..].starts_with(needs_escape))
}

struct Lines<'t> {
    /// What is left of the current line, which starts in the column `indent`. Empty at the end.
    line: &'t str,
    indent: usize,
    rest: &'t str,
}

/// The indentation, the rest of the first line, and the other lines.
fn first_line(text: &str) -> Option<(usize, &str, &str)> {
    let end = memchr::memchr(b'\n', text.as_bytes())?;
    let indent = text.bytes().take_while(|b| *b == b' ').count();
    Some((indent, &text[indent..end], &text[end + 1..]))
}

impl<'t> Lines<'t> {
    /// Moves to the next line that is not blank or a comment.
    fn advance(&mut self) {
        while let Some((indent, line, rest)) = first_line(self.rest) {
            self.rest = rest;
            if !line.is_empty() && !line.starts_with('#') {
                return (self.indent, self.line) = (indent, line);
            }
        }
        self.line = "";
    }

    fn is_at(&self, indent: usize) -> bool {
        self.indent == indent && !self.line.is_empty()
    }

    fn block(&mut self, depth: usize) -> Option<Node> {
        match self.line.starts_with("- ") {
            _ if depth > MAX_DEPTH || self.line.is_empty() => None,
            true => self.list(depth),
            false => self.map(depth),
        }
    }

    /// The map or list that starts in the current line, or null if that is not deeper than `parent`.
    fn deeper_block(&mut self, parent: usize, depth: usize) -> Option<Node> {
        if self.indent > parent && !self.line.is_empty() {
            self.block(depth + 1)
        } else {
            Some(Node::Null)
        }
    }

    fn list(&mut self, depth: usize) -> Option<Node> {
        let (indent, mut items) = (self.indent, Vec::new());
        while let Some(content) = self.line.strip_prefix("- ").filter(|_| self.indent == indent) {
            items.push(match split_key(content) {
                Some(_) => {
                    (self.line, self.indent) = (content, indent + 2);
                    self.map(depth + 1)?
                }
                // kpt puts the comment at the top of a file here.
                None if content.starts_with('#') => {
                    self.advance();
                    self.deeper_block(indent, depth)?
                }
                None => self.value(content, indent, "-")?,
            });
        }
        Some(Node::List(items))
    }

    fn map(&mut self, depth: usize) -> Option<Node> {
        let (indent, mut entries): (_, Vec<(Text, Node)>) = (self.indent, Vec::with_capacity(8));
        while self.is_at(indent) {
            let (key, content) = split_key(self.line)?;
            if entries.len() == MAX_ENTRIES || entries.iter().any(|(known, _)| known == key) {
                return None;
            }
            let value = if content.is_empty() || content.starts_with('#') {
                self.advance();
                let is_list = self.is_at(indent) && self.line.starts_with("- ");
                if is_list { self.block(depth + 1)? } else { self.deeper_block(indent, depth)? }
            } else {
                self.value(content, indent, "key:")?
            };
            entries.push((key.into(), value));
        }
        Some(Node::Map(entries))
    }

    /// A value that starts in the current line. `parent` is the indentation of its map or list, and
    /// `opening` stands for its key or dash.
    fn value(&mut self, content: &'t str, parent: usize, opening: &str) -> Option<Node> {
        let following = self.rest;
        let usual = self.usual_scalar(content, parent);
        self.advance();
        // A deeper line would continue the scalar.
        if let Some(node) = usual.filter(|_| self.indent <= parent || self.line.is_empty()) {
            return Some(node);
        }
        self.rest = following;
        while let Some((.., rest)) =
            first_line(self.rest).filter(|(indent, line, _)| *indent > parent || line.is_empty())
        {
            self.rest = rest;
        }
        let entry = format!(
            "{:parent$}{opening} {content}\n{}",
            "",
            &following[..following.len() - self.rest.len()]
        );
        self.advance();
        match Reader::alone(&entry, MAX_DEPTH + 4)? {
            Node::Map(mut entries) if entries.len() == 1 => entries.pop().map(|(_, node)| node),
            Node::List(mut items) if items.len() == 1 => items.pop(),
            _ => None,
        }
    }

    fn usual_scalar(&mut self, content: &'t str, parent: usize) -> Option<Node> {
        Some(match content.as_bytes() {
            b"{}" => Node::Map(Vec::new()),
            b"[]" => Node::List(Vec::new()),
            b"|" => self.literal(parent)?.into(),
            b"|-" => self.literal(parent)?.strip_suffix('\n')?.into(),
            [quote @ (b'"' | b'\''), inner @ .., last]
                if last == quote && memchr::memchr2(*quote, b'\\', inner).is_none() =>
            {
                content[1..=inner.len()].into()
            }
            _ => Node::unquoted(plain(content)?),
        })
    }

    fn literal(&mut self, parent: usize) -> Option<String> {
        let (column, ..) = first_line(self.rest)
            .filter(|(indent, line, _)| *indent > parent && !line.is_empty())?;
        let (mut text, mut blank_lines) = (String::new(), 0);
        while let Some((indent, line, rest)) = first_line(self.rest) {
            match line {
                "" if indent > 0 => return None,
                "" => blank_lines += 1,
                _ if indent <= parent => break,
                _ if indent < column => return None,
                _ => {
                    text.extend(std::iter::repeat_n('\n', std::mem::take(&mut blank_lines)));
                    text.push_str(&self.rest[column..self.rest.len() - rest.len()]);
                }
            }
            self.rest = rest;
        }
        Some(text)
    }
}

/// A key without quotes or spaces, and what follows its colon.
fn split_key(line: &str) -> Option<(&str, &str)> {
    // For texts this short, a loop is faster than `memchr`.
    let end = line.bytes().position(|b| matches!(b, b':' | b' '))?;
    let (key, rest) = (&line[..end], line[end..].strip_prefix(':')?);
    let is_key = key.starts_with(|c: char| c.is_ascii_alphanumeric())
        && end < MAX_KEY_LENGTH
        && !key.eq_ignore_ascii_case("null");
    (is_key && (rest.is_empty() || rest.starts_with(' '))).then(|| (key, rest.trim_ascii_start()))
}

/// An unquoted scalar, without any comment after it.
fn plain(content: &str) -> Option<&str> {
    let bytes = content.as_bytes();
    if !matches!(bytes, [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'.' | b'/' | b'$' | b'^' | b'(', ..] | [b'-', b'!'..=b'~', ..])
    {
        return None;
    }
    for at in memchr::memchr2_iter(b':', b'#', bytes) {
        match bytes[at] {
            b':' if bytes.get(at + 1).is_none_or(|next| *next == b' ') => return None,
            b'#' if bytes[at - 1] == b' ' => return Some(content[..at].trim_ascii_end()),
            _ => {}
        }
    }
    Some(content.trim_ascii_end())
}
