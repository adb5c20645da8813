//! Cuts a text by its lines, so that each piece can be read by itself, on any core.
//!
//! A cut may fall inside a quoted string, or between an anchor and its alias. A piece is then
//! invalid, and the caller reads the text as a whole.

use std::sync::LazyLock;

use memchr::memmem;

use super::entry::{Entry, ListStyle, Split, entry_start};
use super::node::Node;
use super::read::Reader;
use super::simple;
use crate::parallel;

const BLOCK: usize = 4096;

pub fn split<'a, T: Send>(
    text: &'a str,
    key: &str,
    summarize: impl Fn(&Node) -> T + Sync,
) -> Option<Split<'a, T>> {
    let opening = format!("\n{key}:\n");
    let start = memmem::find(text.as_bytes(), opening.as_bytes())? + opening.len();
    let column = text[start..].bytes().take_while(|b| *b == b' ').count();
    let (texts, end) = entry_texts(text, start, column)?;

    // With one entry in place of all, this shows that the list is where it seems to be.
    let outer = format!("{}{:column$}- only\n{}", &text[..start], "", &text[end..]);
    let in_full = || {
        let mut reader = Reader::new(&outer);
        reader.only_document(Reader::node).ok()?.filter(|_| !reader.has_anchors())
    };
    let mut rest = simple::read(&outer).or_else(in_full)?;
    if rest.remove(key)? != Node::List(vec!["only".into()]) || text[..start].contains(['%', '\r']) {
        return None;
    }
    let read = |text: &'a str| {
        // A marker or a lone carriage return would end the list, or a line, where no cut is.
        let is_whole = || {
            ["\n---", "\n...", "\n%", "\r"]
                .iter()
                .all(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_none())
        };
        let node = simple::read(text).or_else(|| is_whole().then(|| Reader::alone(text, 1))?)?;
        let [entry] = node.items() else { return None };
        Some(Entry { text, value: summarize(entry), tree: None, anchor_owners: Vec::new() })
    };
    let entries = parallel::map(texts, read).into_iter().collect::<Option<_>>()?;
    Some(Split { rest, style: ListStyle::Block(column), entries })
}

/// The entries of the list at `start`, each with the comments that lead it, and the list's end.
fn entry_texts(text: &str, start: usize, column: usize) -> Option<(Vec<&str>, usize)> {
    let (bytes, dash) = (text.as_bytes(), format!("\n{:column$}- ", ""));
    // Without an early exit, the search for the next top-level key is vectorised.
    let is_key = |(before, first): (&u8, &u8)| (*before == b'\n') & first.is_ascii_lowercase();
    let (befores, firsts) = (&bytes[start - 1..], &bytes[start..]);
    let block = befores
        .chunks(BLOCK)
        .zip(firsts.chunks(BLOCK))
        .position(|(a, b)| a.iter().zip(b).fold(false, |any, pair| any | is_key(pair)));
    let key = block.and_then(|block| {
        Some(block * BLOCK + befores.iter().zip(firsts).skip(block * BLOCK).position(is_key)?)
    });
    let (mut starts, end) = (Vec::new(), key.map_or(text.len(), |at| start + at));
    for line in memmem::find_iter(&bytes[start - 1..end], dash.as_bytes()).map(|at| start + at) {
        starts.push(entry_start(text, line, column, start));
    }

    let ends = starts.iter().skip(1).chain([&end]);
    (starts.first() == Some(&start))
        .then(|| (starts.iter().zip(ends).map(|(from, to)| &text[*from..*to]).collect(), end))
}

/// The documents of a file, if each is in the simple style.
pub fn documents(text: &str) -> Option<Vec<(&str, Node)>> {
    const MARKER: &str = "---\n";
    let (mut found, mut rest) = (Vec::new(), text.strip_prefix(MARKER).unwrap_or(text));
    static NEXT: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new("\n---\n"));
    while let Some(dash) = NEXT.find(rest.as_bytes()).map(|at| at + 1) {
        found.push((&rest[..dash], simple::read(&rest[..dash])?));
        rest = &rest[dash + MARKER.len()..];
    }
    found.push((rest, simple::read(rest)?));
    Some(found)
}
