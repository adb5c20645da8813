//! Builds trees from parser events, within limits. No other file knows the parser's API.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput, StructureStyle, Tag};

use super::emit::to_json;
use super::node::{Node, Text};

const MAX_NESTING: usize = 128;
/// How much memory the copies behind anchors and aliases may take.
const MAX_ALIAS_MIB: usize = 64;

/// Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl From<&Marker> for Position {
    fn from(marker: &Marker) -> Position {
        Position { line: marker.line() as u32, column: marker.col() as u32 + 1 }
    }
}

/// Why a text is not valid YAML. It never quotes the text, which may be a secret.
#[derive(Debug)]
pub struct ReadError {
    pub position: Position,
    pub cause: String,
    /// How much the reader had copied for aliases before it gave up.
    pub bytes_expanded: usize,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.position.line, self.cause)
    }
}

/// Reads a text of one document. An empty text is null.
pub fn parse(text: &str) -> Result<Node, ReadError> {
    Reader::new(text).only_document(Reader::node).map(Option::unwrap_or_default)
}

/// Whether a scalar has a tag such as `!x`, which is what an unquoted `!x` is to YAML.
pub fn has_local_tag(text: &str) -> bool {
    Parser::new_from_str(text).map_while(Result::ok).any(|(event, _)| {
        matches!(event, Event::Scalar { tag: Some(tag), .. } if tag.core_suffix().is_none() && tag.suffix() != "merge")
    })
}

pub(super) enum Shape {
    DocumentStart,
    Scalar {
        node: Node,
        is_merge_key: bool,
    },
    Alias(usize),
    List {
        flow: bool,
    },
    Map {
        flow: bool,
    },
    /// The end of a list, a map or a document.
    End,
    StreamEnd,
}

pub(super) struct Token {
    pub shape: Shape,
    pub bytes: Range<usize>,
    pub position: Position,
    anchor: usize,
}

struct Anchored {
    node: Node,
    weight: usize,
    height: usize,
    offset: usize,
}

pub(super) struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    alias_budget: usize,
    depth: usize,
    position: Position,
    /// Where the last token that had any text ended.
    pub content_end: usize,
    /// The offsets of the anchors that aliases have used.
    pub anchors_used: Vec<usize>,
    pub saw_tag: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Reader {
            text,
            parser: Parser::new_from_str(text),
            anchors: HashMap::new(),
            alias_budget: MAX_ALIAS_MIB << 20,
            depth: 0,
            position: Position { line: 1, column: 1 },
            content_end: 0,
            anchors_used: Vec::new(),
            saw_tag: false,
        }
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        let bytes_expanded = (MAX_ALIAS_MIB << 20) - self.alias_budget;
        ReadError { position: self.position, cause: cause.into(), bytes_expanded }
    }

    fn too_deep(&self) -> ReadError {
        self.error(format!("lists and maps nest deeper than the limit of {MAX_NESTING}"))
    }

    pub fn next(&mut self) -> Result<Token, ReadError> {
        let (event, span) = match self.parser.next() {
            Some(Ok(next)) => next,
            Some(Err(error)) => {
                self.position = error.marker().into();
                let mut cause = error.info();
                // Text pasted from a web page has these in its indentation, and they cannot be seen.
                let is_pasted =
                    |line: &str| line.trim_start_matches([' ', '-']).starts_with('\u{a0}');
                if let Some(line) = self.text.lines().position(is_pasted) {
                    cause += &format!(" (line {} is indented with a no-break space)", line + 1);
                }
                // The parser looks ahead, so it may meet its own, higher limit first.
                let is_nesting = matches!(error.kind(), ErrorKind::RecursionLimitExceeded);
                return Err(if is_nesting { self.too_deep() } else { self.error(cause) });
            }
            None => return Err(self.error("unexpected end of input")),
        };
        self.position = (&span.start).into();
        let is_flow = |style: StructureStyle| style == StructureStyle::Flow;
        let (shape, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.saw_tag |= tag.is_some();
                (scalar(value.into(), style, tag.as_deref()), anchor_id)
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                self.saw_tag |= tag.is_some();
                (Shape::Map { flow: is_flow(style) }, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                self.saw_tag |= tag.is_some();
                (Shape::List { flow: is_flow(style) }, anchor_id)
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } | Event::DocumentEnd { .. } => {
                (Shape::End, 0)
            }
            Event::Alias { anchor_id, .. } => (Shape::Alias(anchor_id), 0),
            Event::DocumentStart { .. } => (Shape::DocumentStart, 0),
            Event::StreamEnd { .. } => (Shape::StreamEnd, 0),
            _ => return self.next(),
        };
        let bytes = span.byte_range().unwrap_or_default();
        if !bytes.is_empty() {
            self.content_end = bytes.end;
        }
        Ok(Token { shape, bytes, position: self.position, anchor })
    }

    /// Reads the one document of the text with `read`. Empty documents do not count.
    pub fn only_document<T>(
        &mut self,
        mut read: impl FnMut(&mut Self, Token) -> Result<T, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        let mut document = None;
        loop {
            let token = self.next()?;
            match token.shape {
                Shape::StreamEnd => return Ok(document),
                Shape::DocumentStart | Shape::End | Shape::Scalar { node: Node::Null, .. } => {}
                _ if document.is_some() => {
                    return Err(self.error("expected one document, but found a second"));
                }
                _ => document = Some(read(self, token)?),
            }
        }
    }

    /// Reads the node that starts with `token`.
    pub fn node(&mut self, token: Token) -> Result<Node, ReadError> {
        let node = match token.shape {
            Shape::Scalar { node, .. } => node,
            Shape::Alias(anchor) => self.expand(anchor)?,
            Shape::List { .. } => {
                let mut items = Vec::new();
                self.each_child(|reader, first| reader.node(first).map(|item| items.push(item)))?;
                Node::List(items)
            }
            Shape::Map { .. } => self.map(|reader, _, first| reader.node(first))?,
            _ => return Err(self.error("a value is missing")),
        };
        if token.anchor != 0 {
            let (weight, height) = node.measure();
            self.spend(weight)?;
            let anchored =
                Anchored { node: node.clone(), weight, height, offset: token.bytes.start };
            self.anchors.insert(token.anchor, anchored);
        }
        Ok(node)
    }

    /// Calls `read` with the first token of each child of the open list or map, and returns its end.
    pub fn each_child(
        &mut self,
        mut read: impl FnMut(&mut Self, Token) -> Result<(), ReadError>,
    ) -> Result<Token, ReadError> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.too_deep());
        }
        loop {
            let token = self.next()?;
            if matches!(token.shape, Shape::End) {
                self.depth -= 1;
                return Ok(token);
            }
            read(self, token)?;
        }
    }

    /// Reads the open map, each value with `read`, and resolves merge keys.
    pub fn map(
        &mut self,
        mut read: impl FnMut(&mut Self, &str, Token) -> Result<Node, ReadError>,
    ) -> Result<Node, ReadError> {
        let mut entries = Entries::default();
        let mut merged = Vec::new();
        self.each_child(|reader, token| {
            if matches!(token.shape, Shape::Scalar { is_merge_key: true, .. }) {
                let first = reader.next()?;
                match reader.node(first)? {
                    Node::List(maps) => merged.extend(maps),
                    map => merged.push(map),
                }
                return Ok(());
            }
            let key = match reader.node(token)? {
                Node::Str(text) | Node::Plain(text) => text,
                other => to_json(&other).into(),
            };
            if !entries.is_new(&key) {
                return Err(reader.error("duplicate key"));
            }
            let first = reader.next()?;
            let value = read(reader, &key, first)?;
            entries.list.push((key, value));
            Ok(())
        })?;
        for map in merged {
            let Node::Map(inherited) = map else {
                return Err(self.error("the value of a merge key `<<` must be a map"));
            };
            for (key, value) in inherited {
                if entries.is_new(&key) {
                    entries.list.push((key, value));
                }
            }
        }
        Ok(Node::Map(entries.list))
    }

    fn expand(&mut self, anchor: usize) -> Result<Node, ReadError> {
        let Some(&Anchored { weight, height, offset, .. }) = self.anchors.get(&anchor) else {
            return Err(self.error("an alias refers to the value that contains it"));
        };
        if self.depth + height > MAX_NESTING {
            return Err(self.too_deep());
        }
        self.spend(weight)?;
        self.anchors_used.push(offset);
        Ok(self.anchors[&anchor].node.clone())
    }

    fn spend(&mut self, weight: usize) -> Result<(), ReadError> {
        if weight > self.alias_budget {
            return Err(self.error(format!("aliases expand past the limit of {MAX_ALIAS_MIB} MiB")));
        }
        self.alias_budget -= weight;
        Ok(())
    }
}

fn scalar(text: Text, style: ScalarStyle, tag: Option<&Tag>) -> Shape {
    let is_typed = match tag {
        Some(tag) => {
            matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null"))
                || tag.suffix() == "merge"
        }
        None => matches!(style, ScalarStyle::Plain { .. }),
    };
    let is_omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
    let text = if is_omitted { Text::default() } else { text };
    Shape::Scalar {
        is_merge_key: is_typed && text == "<<",
        node: if is_typed { Node::unquoted(text) } else { Node::Str(text) },
    }
}

/// A map being read. Small maps, which are nearly all, find duplicates without hashing.
#[derive(Default)]
struct Entries {
    list: Vec<(Text, Node)>,
    index: Option<HashSet<Text>>,
}

impl Entries {
    /// Whether `key` is new. If so, the caller adds it to the list.
    fn is_new(&mut self, key: &Text) -> bool {
        if self.list.len() < 32 {
            return self.list.iter().all(|(known, _)| known != key);
        }
        let known = || self.list.iter().map(|(key, _)| key.clone()).collect();
        self.index.get_or_insert_with(known).insert(key.clone())
    }
}
