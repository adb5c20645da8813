//! docs/messages.md lists exactly the codes that the source declares, each under its level.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::support::files::{self, Snapshot};
use crate::support::tools::checkout;

fn matches(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_code_is_explained() {
    let source = Snapshot::of(&checkout("src")).0.into_values().flatten().collect();
    let source = String::from_utf8(source).unwrap();
    let page = files::read(&checkout("docs/messages.md"));
    let (errors, warnings) = page.split_once("## Warnings").unwrap();
    for (level, table) in [("error", errors), ("warning", warnings)] {
        let declared = matches(&format!(r#"Code::{level}\("([a-z-]+)"\)"#), &source);
        assert!(declared.len() > 10);
        assert_eq!(matches(r"(?m)^\| `([a-z-]+)` \|", table), declared);
    }
}
