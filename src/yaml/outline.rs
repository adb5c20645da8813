//! The positions of a document's keys and list items, without its values.

use std::collections::HashMap;

use super::node::Node;
use super::read::{Position, ReadError, Reader, Shape, Token};

#[derive(Clone)]
pub struct Outline {
    /// For the value of a map entry, the position of its key.
    pub position: Position,
    /// Whether it is a map or a list in block style.
    pub is_block: bool,
    pub entries: HashMap<String, Outline>,
    pub items: Vec<Outline>,
}

/// One outline for each document that is not empty.
pub fn outlines(text: &str) -> Result<Vec<Outline>, ReadError> {
    let mut reader = Reader::new(text);
    let mut documents = Vec::new();
    loop {
        let token = reader.next()?;
        match token.shape {
            Shape::StreamEnd => return Ok(documents),
            Shape::DocumentStart | Shape::End | Shape::Scalar { node: Node::Null, .. } => {}
            _ => documents.push(outline(&mut reader, token)?),
        }
    }
}

fn outline(reader: &mut Reader<'_>, token: Token) -> Result<Outline, ReadError> {
    let mut entries = HashMap::new();
    let mut items = Vec::new();
    let is_block = matches!(token.shape, Shape::List { flow: false } | Shape::Map { flow: false });
    match token.shape {
        Shape::List { .. } => {
            reader
                .each_child(|reader, first| outline(reader, first).map(|item| items.push(item)))?;
        }
        Shape::Map { .. } => {
            reader.each_child(|reader, key| {
                let name = match &key.shape {
                    Shape::Scalar { node, .. } => node.text().to_owned(),
                    _ => String::new(),
                };
                let position = outline(reader, key)?.position;
                let first = reader.next()?;
                entries.insert(name, Outline { position, ..outline(reader, first)? });
                Ok(())
            })?;
        }
        _ => {}
    }
    Ok(Outline { position: token.position, is_block, entries, items })
}
