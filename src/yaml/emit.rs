//! Writes a tree as block YAML, laid out as kpt does, or as JSON.

use serde_yaml::Value;

use super::node::{Node, Text};
use super::scalar::is_json_number;
use super::scalar::{fits_literal_block, is_safe_unquoted, write_quoted};

/// YAML allows a key 1,024 characters unless `?` leads it, and an escape takes up to six.
const LONGEST_IMPLICIT_KEY: usize = 160;

pub fn to_yaml(node: &Node) -> String {
    let mut out = String::new();
    write_here(&mut out, node, 0);
    out
}

/// Writes `node` as one entry of a block list whose dashes are in column `indent`.
pub fn write_entry(out: &mut String, node: &Node, indent: usize) {
    pad(out, indent);
    out.push_str("- ");
    write_here(out, node, indent + 2);
}

fn pad(out: &mut String, indent: usize) {
    out.extend(std::iter::repeat_n(' ', indent));
}

/// Writes `node` and a line end. Its first line goes at the cursor, the others in column `indent`.
fn write_here(out: &mut String, node: &Node, indent: usize) {
    match node {
        Node::Map(entries) if !entries.is_empty() => write_map(out, entries, indent),
        Node::List(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                out.push_str("- ");
                write_here(out, item, indent + 2);
            }
        }
        Node::Map(_) => out.push_str("{}\n"),
        Node::List(_) => out.push_str("[]\n"),
        Node::Null => out.push_str("null\n"),
        Node::Plain(text) => write_line(out, text),
        Node::Str(text) if is_safe_unquoted(text) => write_line(out, text),
        Node::Str(text) if fits_literal_block(text) => write_literal(out, text, indent.max(2)),
        Node::Str(text) => {
            write_quoted(out, text);
            out.push('\n');
        }
    }
}

fn write_map(out: &mut String, entries: &[(Text, Node)], indent: usize) {
    for (position, (key, value)) in entries.iter().enumerate() {
        pad(out, if position == 0 { 0 } else { indent });
        if key.len() > LONGEST_IMPLICIT_KEY {
            out.push_str("? ");
            write_string(out, key);
            out.push('\n');
            pad(out, indent);
        } else {
            write_string(out, key);
        }
        let own_lines = match value {
            Node::Map(entries) if !entries.is_empty() => Some(indent + 2),
            Node::List(items) if !items.is_empty() => Some(indent),
            _ => None,
        };
        if let Some(indent) = own_lines {
            out.push_str(":\n");
            pad(out, indent);
        } else {
            out.push_str(": ");
        }
        write_here(out, value, own_lines.unwrap_or(indent + 2));
    }
}

fn write_string(out: &mut String, text: &str) {
    if is_safe_unquoted(text) {
        out.push_str(text);
    } else {
        write_quoted(out, text);
    }
}

fn write_literal(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        pad(out, if line.is_empty() { 0 } else { indent });
        write_line(out, line);
    }
}

fn write_line(out: &mut String, text: &str) {
    out.push_str(text);
    out.push('\n');
}

pub fn to_json(node: &Node) -> String {
    let mut out = String::new();
    write_json(&mut out, node);
    out
}

fn write_json(out: &mut String, node: &Node) {
    match node {
        Node::Null => out.push_str("null"),
        Node::Str(text) => write_quoted(out, text),
        Node::Plain(text) if is_json_number(text) => out.push_str(text),
        Node::Plain(text) => match serde_yaml::from_str(text) {
            Ok(Value::Bool(value)) => out.push_str(&value.to_string()),
            Ok(Value::Number(number)) if number.is_finite() => out.push_str(&number.to_string()),
            _ => write_quoted(out, text),
        },
        Node::List(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                write_json(out, item);
            }
            out.push(']');
        }
        Node::Map(entries) => {
            out.push('{');
            for (position, (key, value)) in entries.iter().enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                write_quoted(out, key);
                out.push_str(": ");
                write_json(out, value);
            }
            out.push('}');
        }
    }
}
