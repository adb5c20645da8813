//! The quick, seeded version of the fuzzer, and single cases.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use super::oracle::{agree, check_documents, check_emitter, check_splitter};
use super::{Node, parse, split};

const SEEDS: [&str; 3] = [
    include_str!("../../fuzz/seeds/block.txt"),
    include_str!("../../fuzz/seeds/flow.txt"),
    include_str!("../../fuzz/seeds/marked.txt"),
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "a", "no", "Y", "null", "~", "1", ".10", "e3", "0x", "_", "m", "./", "-", "?", ":", ": ",
        " #", " ", "\n", "\r", "\t", "'", "\"", "\\", "*", "&", "!", "|", ">", "%", "@", "`", ",",
        "[", "}", "<<", "=", "---", "...", "é", "\u{85}", "\u{2028}", "\u{feff}", "\u{7f}", "😀",
    ]);
    prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat())
}

fn tree() -> impl Strategy<Value = Node> {
    let leaf = prop_oneof![text().prop_map(Node::from), text().prop_map(Node::unquoted)];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Node::List),
            prop::collection::btree_map(text(), inner, 0..4).prop_map(Node::pairs),
        ]
    })
}

fn runner() -> TestRunner {
    let rng_seed = RngSeed::Fixed(7);
    TestRunner::new(Config {
        cases: 2000,
        rng_seed,
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn any_tree_reads_back_as_itself() {
    let check = |node: Node| {
        check_emitter(&node);
        Ok(())
    };
    runner().run(&tree(), check).unwrap();
}

#[test]
fn what_serde_yaml_writes_splits_into_the_same_items() {
    let check = |values: Vec<String>| {
        // YAML 1.1 takes these two for line breaks, so the readers rightly differ on them.
        let values = values.iter().map(|value| value.replace(['\u{85}', '\u{2028}'], ""));
        let items: Vec<_> = values.map(|value| json!({"kind": "A", "v": [value]})).collect();
        let written = serde_yaml::to_string(&json!({"items": items})).unwrap();
        let entries = split(&written, "items", Node::clone).unwrap().entries;
        let read = Node::List(entries.into_iter().map(|entry| entry.value).collect());
        let expected: serde_yaml::Value = serde_yaml::from_str(&written).unwrap();
        prop_assert!(agree(&read, &expected["items"]), "{written}");
        check_splitter(&written);
        Ok(())
    };
    runner().run(&prop::collection::vec(text(), 1..4), check).unwrap();
}

#[test]
fn a_damaged_list_is_refused_or_keeps_its_meaning() {
    let check = |(seed, edits): (usize, Vec<(usize, usize, String)>)| {
        let mut chars: Vec<char> = SEEDS[seed].chars().collect();
        for (at, removed, inserted) in edits {
            let at = at % chars.len();
            chars.splice(at..chars.len().min(at + removed), inserted.chars());
        }
        let damaged = String::from_iter(chars) + "\n";
        check_splitter(&damaged);
        check_documents(&damaged);
        Ok(())
    };
    let edits = prop::collection::vec((0..200usize, 0..3usize, text()), 0..3);
    runner().run(&(0..SEEDS.len(), edits), check).unwrap();
}

#[test]
fn numbers_stay_as_typed() {
    let text = "mode: 0755\nsize: 1e3\nversion: 1.10\nflag: yes\nword: \"yes\"\n";
    assert_eq!(super::to_yaml(&parse(text).unwrap()), text);
}

#[test]
fn a_tree_inside_a_typed_value_keeps_its_numbers_and_nulls() {
    #[derive(serde::Serialize)]
    struct Release {
        timeout: Option<String>,
        values: Node,
    }
    let text = "values:\n  mode: 0755\n  tag: 1.10\n  word: \"1.10\"\n  gone: null\n";
    let values = parse(text).unwrap()["values"].clone();
    assert_eq!(super::to_yaml(&Node::of(&Release { timeout: None, values })), text);
}

#[test]
fn comments_go_with_the_item_that_they_lead() {
    let text = "items:\n# first\n- kind: A\n  # inside\n# second\n- # third\n  kind: B\nend: x\n";
    let entries = split(text, "items", |_| ()).unwrap().entries;
    let texts: Vec<_> = entries.iter().map(|entry| entry.text).collect();
    assert_eq!(texts, ["# first\n- kind: A\n  # inside\n", "# second\n- # third\n  kind: B\n"]);
}

#[test]
fn a_list_that_starts_in_mid_line_is_read_but_not_cut() {
    let entries = split("a: b\n? items\n: - kind: A\n", "items", Node::clone).unwrap().entries;
    assert_eq!((entries[0].text, entries[0].value["kind"].text()), ("", "A"));
    assert_eq!(entries[0].anchor_owners, [None]);
}

#[test]
fn a_map_without_braces_keeps_the_meaning_that_it_has_in_its_flow_list() {
    let text = "{items: [kind: B\nC]}\n";
    check_splitter(text);
    let entries = split(text, "items", |_| ()).unwrap().entries;
    assert_eq!(entries[0].tree.as_ref().unwrap()["kind"].text(), "B C");
}
