//! How a host wants an item written.

use crate::yaml::{self, ListStyle, Node};

#[derive(Clone, Copy)]
pub enum Format {
    /// An entry of a ResourceList's `items`.
    Entry(ListStyle),
    /// A document of a file.
    Document,
}

impl Format {
    /// What the text of an item with this object parses to.
    pub fn document(self, object: Node) -> Node {
        match self {
            Format::Entry(ListStyle::Block(_)) => Node::List(vec![object]),
            _ => object,
        }
    }

    /// Like [`emit`](Self::emit), below a comment if the format has comments.
    pub fn emit_below(self, comment: &str, object: &Node, file: &str) -> String {
        let text = self.emit(object, file);
        match self {
            _ if file.ends_with(".json") => text,
            Format::Entry(ListStyle::Block(indent)) => {
                text.replacen("- ", &format!("- # {comment}\n{}", " ".repeat(indent + 2)), 1)
            }
            Format::Entry(ListStyle::Flow) => text,
            Format::Document => format!("# {comment}\n{text}"),
        }
    }

    pub fn emit(self, object: &Node, file: &str) -> String {
        match self {
            Format::Entry(ListStyle::Block(indent)) => {
                let mut text = String::new();
                yaml::write_entry(&mut text, object, indent);
                text
            }
            Format::Entry(ListStyle::Flow) => yaml::to_json(object),
            Format::Document if file.ends_with(".json") => yaml::to_json(object) + "\n",
            Format::Document => yaml::to_yaml(object),
        }
    }
}
