//! What must hold for any text, with serde_yaml as the second opinion. The fuzzer and the seeded
//! tests share it.

use serde_yaml::Value;

use super::node::Text;
use super::{ListStyle, Node, documents, parse, split, to_json, to_yaml, write_entry};

fn second_opinion(text: &str) -> Option<Value> {
    serde_yaml::from_str(text).ok()
}

/// Whether serde_yaml read the same tree. It has resolved what we keep as typed.
pub fn agree(node: &Node, value: &Value) -> bool {
    match (node, value) {
        (Node::Null, Value::Null) | (Node::Plain(_), Value::Bool(_) | Value::Number(_)) => true,
        (Node::Str(text) | Node::Plain(text), Value::String(other)) => text == other,
        (Node::List(items), Value::Sequence(others)) => {
            items.len() == others.len() && items.iter().zip(others).all(|(a, b)| agree(a, b))
        }
        (Node::Map(entries), Value::Mapping(others)) => {
            let has = |(key, node): &(Text, Node)| {
                others.get(key.as_str()).is_some_and(|v| agree(node, v))
            };
            entries.len() == others.len() && entries.iter().all(has)
        }
        _ => false,
    }
}

/// Whatever we write, both readers read back.
pub fn check_emitter(node: &Node) {
    let mut entry = String::new();
    write_entry(&mut entry, node, 2);
    for (text, expected) in [(to_yaml(node), node), (entry, &Node::List(vec![node.clone()]))] {
        assert!(parse(&text).is_ok_and(|read| read == *expected), "we misread:\n{text}");
        // serde_yaml refuses integers that do not fit its types.
        match serde_yaml::from_str::<Value>(&text) {
            Ok(value) => assert!(agree(expected, &value), "serde_yaml misreads:\n{text}"),
            Err(error) => assert!(error.to_string().contains("128"), "{error}:\n{text}"),
        }
    }
    let json = to_json(node);
    assert!(serde_json::from_str::<serde_json::Value>(&json).is_ok(), "invalid JSON:\n{json}");
}

/// The pieces of a list mean, alone and put together again, what they meant in place.
pub fn check_splitter(text: &str) {
    let Ok(list) = split(text, "items", Node::clone) else {
        return;
    };
    // Anything else is refused as not being a resource.
    if !list.entries.iter().all(|entry| entry.value["kind"].as_str().is_some()) {
        return;
    }
    let mut pieces = Vec::new();
    for entry in &list.entries {
        if entry.tree.is_none() {
            let alone =
                parse(entry.text).unwrap_or_else(|error| panic!("{error}:\n{}", entry.text));
            assert!(*alone.items().first().unwrap_or(&alone) == entry.value, "{}", entry.text);
        }
        if entry.anchor_owners.contains(&None) {
            return;
        }
        pieces.push(entry.text);
    }
    let joined = match list.style {
        ListStyle::Block(_) => format!("items:\n{}end: here\n", pieces.concat()),
        ListStyle::Flow => format!("{{\"items\": [\n{}\n]}}\n", pieces.join(",\n")),
    };
    let expected: Vec<Node> = list.entries.iter().map(|entry| entry.value.clone()).collect();
    let again = parse(&joined).unwrap_or_else(|error| panic!("{error}:\n{joined}"));
    assert!(again["items"].items() == expected, "the items changed:\n{joined}");

    let before = second_opinion(text).map(|value| value["items"].clone());
    if !expected.is_empty()
        && before.as_ref().is_some_and(|items| agree(&Node::List(expected), items))
    {
        let after = second_opinion(&joined).map(|value| value["items"].clone());
        assert!(
            after.is_some_and(|items| agree(&again["items"], &items)),
            "serde_yaml differs:\n{joined}"
        );
    }
}

/// Each document's text is that document.
pub fn check_documents(text: &str) {
    for (own, node) in documents(text).unwrap_or_default() {
        if node["kind"].as_str().is_some() {
            assert!(parse(own).is_ok_and(|alone| alone == node), "{own}");
        }
    }
}
